"""What was read on each page, and full-text search over it."""
