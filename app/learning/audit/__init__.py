"""Audits: a random sample of the unlabelled rows, and what its answers say of the export."""
