"""What was seen in each scan, the verdict on it, and what people have said."""
