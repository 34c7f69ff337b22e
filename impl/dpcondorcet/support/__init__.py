"""Errors, limits, exact numbers, escaping, atomic writes and progress reporting."""
