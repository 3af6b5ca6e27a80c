"""The use cases that add, edit and show characters, and that tell them when to sleep."""
