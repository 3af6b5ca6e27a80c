"""What the database and exports hold, and how earlier versions of it are read."""
