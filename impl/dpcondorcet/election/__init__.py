"""From rank matrices to a Tally: candidates, pairwise counting and provenance."""
