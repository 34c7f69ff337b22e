"""Certificates for one election's table."""
