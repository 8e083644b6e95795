"""Frozen results of each analysis, apart from the models that make them."""
