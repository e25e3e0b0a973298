"""A reader for each format: `read(file, request) -> Stored`."""
