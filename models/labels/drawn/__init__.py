"""Shelves drawn from nothing, with their truth: for training, the demo and benchmarks."""
