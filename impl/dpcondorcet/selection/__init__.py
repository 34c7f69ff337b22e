"""From a Tally or a score vector to a result: parameters, preconditions, outcomes, planning."""
