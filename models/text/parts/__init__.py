"""The engine `parts`: a tree of part templates for each character, learnt from font files."""
