"""Sorting images into classes. docs/sorting.md gives the method.

A class is a column: one for each name, and a last one, `NONE`, for "none of these".
"""
