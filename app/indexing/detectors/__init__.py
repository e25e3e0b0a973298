"""Taking in a detector's boxes."""
