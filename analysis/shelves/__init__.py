"""Shelf photos and passes, analysed with what the library has taught: grades, cameras and holdings."""
