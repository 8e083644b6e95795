"""Makes the weights that find and match stamps."""
