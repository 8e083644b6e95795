"""Trains the network that finds what lies on a page."""
