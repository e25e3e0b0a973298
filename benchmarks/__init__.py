"""Measurements, each beside a baseline from the same run. Run one with `python -m`."""
