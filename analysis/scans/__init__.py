"""Checks scans: how each lies, what is wrong with it, and which page it is."""
