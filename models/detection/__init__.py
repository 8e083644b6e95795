"""What the box finders share: a heat map of centres, and from each cell the distances to its box's edges."""
