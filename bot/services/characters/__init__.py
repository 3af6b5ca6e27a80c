"""Characters: joining, changing, sleeping, and how they stand."""
