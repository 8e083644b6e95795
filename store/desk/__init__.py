"""Queries that only the review desk needs."""
