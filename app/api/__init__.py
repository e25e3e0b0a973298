"""The public Python API: `morelike.open()`, and what it returns."""
