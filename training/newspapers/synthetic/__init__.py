"""Invented periodicals, drawn at random, from which the masthead network learns what a front looks like."""
