"""The slash commands and buttons. Each reads its input, calls one service and names a view."""
