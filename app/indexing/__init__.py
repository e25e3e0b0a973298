"""Keeping a collection in step with its folder, and importing one."""
