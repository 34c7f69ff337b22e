"""The definitions that an auditor compares with the paper. Read the files in this order:

bounds, exp, intervals    exact rationals, bounds on e^-x, and interval arithmetic
election, recount         ballots to margins
scores                    the exponential mechanism and permute-and-flip on integer losses
mechanisms/               margins to probabilities; one file per mechanism
outcomes                  sets and sequences of seats, grouped by score
problem, selection        the parameters, and the calibration from ε to β
distribution              a problem's probabilities as rational bounds
table, distance, privacy  what is claimed of an integer table
"""
