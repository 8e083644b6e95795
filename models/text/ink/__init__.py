"""What a page's ink shows without any network: the size and direction of its print, and where its lines lie."""
