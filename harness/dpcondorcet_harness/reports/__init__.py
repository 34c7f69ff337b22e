"""The HTML report of a run, and its comparison with a baseline."""
