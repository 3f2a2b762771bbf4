"""Limits that several packages hold to. Those of files are in `exchange.formats.limits`."""

# Systems' runs in a set or a campaign. The cost of comparing them grows with the square of this.
MOST_RUNS = 100
