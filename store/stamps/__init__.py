"""The stamp catalogue, the impressions found on pages, and what people have settled about them."""
