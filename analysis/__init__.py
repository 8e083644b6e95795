"""Models joined to what the library has taught them."""
