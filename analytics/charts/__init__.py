"""The charts of a campaign's results."""
