"""Slash commands and buttons. Each parses, calls one service and shows the result."""
