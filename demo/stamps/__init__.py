"""Invented stamps, and a book that carries them."""
