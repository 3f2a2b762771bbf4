"""From aligned sentences to the phrase table."""
