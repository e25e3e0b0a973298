"""Walking and watching a folder."""
