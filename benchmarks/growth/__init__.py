"""What the site costs at its limits: many systems, files that must be refused, and 100,000 listings."""
