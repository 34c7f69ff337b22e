"""The stated limits. Input past one is refused with an error that names it."""

MAX_CANDIDATES = 2_000
MAX_PRECISION = 100_000
MAX_NUMBER_BITS = 10**6
MAX_DRAWS = 10**10
# ε is at least 2^-MIN_EPSILON_BITS. Each halving of ε adds one bit to every cell.
MIN_EPSILON_BITS = 100_000
MAX_SCORES = 10**6
# Candidates times seats, for an ordered outcome.
MAX_ORDERED_SIZE = 10**5
# Entries times the bits of one entry.
MAX_TABLE_BITS = 2 * 10**9
# Up to this many outcomes, many draws use one table entry for each outcome. Beyond it they are made
# one at a time, and this is also the limit on their number.
MAX_BULK_OUTCOMES = 10**5

MAX_LINE_CHARACTERS = 10**7
MAX_JSON_CHARACTERS = 5 * 10**7
MAX_COLUMNS = 16_384
MAX_WORKBOOK_BYTES = 4 * 10**8
# The text of all cells, with each shared string counted once for each cell that uses it.
MAX_WORKBOOK_TEXT_BYTES = 2 * 10**8
MAX_WORKBOOK_CELLS = 10**7
# Candidates squared, times the bits of one margin over the common denominator.
MAX_TALLY_BITS = 10**10
MAX_PIPED_PARQUET_BYTES = 10**9
