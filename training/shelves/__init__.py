"""Makes the weights that find and grade labels."""
