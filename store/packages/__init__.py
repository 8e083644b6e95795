"""What packages carry beyond the analyses: catalogue records, identifiers, and their places in a calendar."""
