"""Which annotators a lead should look at, and what a lead can do about them."""
