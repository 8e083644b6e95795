"""Stored results in the formats that libraries ingest."""
