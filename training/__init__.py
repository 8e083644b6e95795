"""Makes the shipped weights. It is not installed: run `make weights` in a checkout."""
