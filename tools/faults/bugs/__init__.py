"""The bugs that `--planted` patches into the bot's process, one for each row to catch."""
