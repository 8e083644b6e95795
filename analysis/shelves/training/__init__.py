"""What `folioline train label-…` runs. Importing the finder's modules imports torch."""
