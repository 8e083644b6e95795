"""Synthetic shelves, with their truth."""
