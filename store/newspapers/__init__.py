"""Page evidence, splits and issues, and what people decided about them."""
