"""`longwatch check`: tries the bot against Discord before any player depends on it."""
