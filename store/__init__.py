"""The database and the derived files."""
