"""Arrays in, row numbers out."""
