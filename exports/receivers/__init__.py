"""What each receiving system needs, and how it wants a package laid out."""
