"""How the committed finder and graded samples are made. Importing the finder's modules imports torch."""
