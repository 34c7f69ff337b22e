"""From weights to a table of 2^K words, and from a word to an index."""
