"""Makes the weights that split bundles."""
