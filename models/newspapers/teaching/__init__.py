"""Training and measuring on issues that are already split."""
