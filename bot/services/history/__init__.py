"""A campaign's history: `/undo`, Redo and `/log`."""
