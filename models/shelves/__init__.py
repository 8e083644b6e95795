"""Call-number labels on shelf photos: found, graded, read and checked for order."""
