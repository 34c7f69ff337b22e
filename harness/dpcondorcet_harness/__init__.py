"""Sets a sampler against the reference: the gate, certificates and reports.

pytest imports this package at start-up, so it imports nothing itself.
"""
