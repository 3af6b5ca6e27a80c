"""`/export` and `/import`, which write a whole campaign to a file and read it back."""
