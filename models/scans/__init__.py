"""What is wrong with a scan, and which page it shows."""
