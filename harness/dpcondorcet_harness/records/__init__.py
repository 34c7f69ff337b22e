"""Typed records, and the files that store them."""
