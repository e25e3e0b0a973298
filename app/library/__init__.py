"""A folder as a collection: scanning, decoding, the catalog and the vectors."""
