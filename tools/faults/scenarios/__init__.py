"""What each row does to the bot, and what it then expects."""
