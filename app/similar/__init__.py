"""Telling whether two images show the same thing."""
