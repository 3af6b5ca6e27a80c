"""Looking back: undo, Redo and the log."""
