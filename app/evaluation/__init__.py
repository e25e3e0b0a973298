"""Simulated users, metrics and published experiments."""
