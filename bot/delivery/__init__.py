"""Gets messages to Discord: replies to interactions, and stored reminders when they are due."""
