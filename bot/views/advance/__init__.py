"""An advance on Discord: its card, the replies around it, and the pings for it."""
