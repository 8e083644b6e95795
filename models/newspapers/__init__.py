"""Splitting newspaper bundles into issues, and dating them."""
