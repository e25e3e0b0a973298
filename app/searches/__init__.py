"""Searches: their labels, rounds, undo, audits and matches."""
