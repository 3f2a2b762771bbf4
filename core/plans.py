"""What handing out work and the statistics of a plan must agree on."""

# A sequential plan looks at the judgments this many times.
LOOKS = 5
# With one annotator per listing, one listing in so many gets a second, to measure agreement.
OVERLAP_EVERY = 7
