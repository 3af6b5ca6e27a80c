"""The messages about an advance of game time: its card, the replies to rolls, and the pings."""
