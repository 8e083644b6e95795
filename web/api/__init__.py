"""The JSON API. The pages are drawn from the same functions, and act through the same addresses."""
