"""Which annotators a lead should look at, and why. Start at `assess`."""
