"""Ownership stamps: finding them on pages, lifting their ink, and matching it against a catalogue."""
