"""Splitting and dating bundles, with what the library has confirmed and trained."""
