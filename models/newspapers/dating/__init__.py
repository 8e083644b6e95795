"""Dates and numbers: read from each front, then checked against the rest of the bundle."""
