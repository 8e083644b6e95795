"""What a stack manager takes to the shelves: lists, and new labels to print."""
