"""Makes the weights and word lists that read text."""
