"""The synthetic sample collection, which the demo, the tests and training use."""
