"""Keywords in XMP sidecars: written, taken back and undone, with all else left as it is."""
