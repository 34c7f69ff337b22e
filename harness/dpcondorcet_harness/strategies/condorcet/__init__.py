"""Families of Condorcet problems."""
