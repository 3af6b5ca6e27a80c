"""Alembic migrations, which the bot applies at start."""

# Every revision, oldest first, so that a start can check the schema without loading Alembic.
REVISIONS = ("0001", "0002", "0003", "0004")
