"""Making a collection from vectors that were computed elsewhere, and a list of their paths."""
