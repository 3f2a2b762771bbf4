"""How large a campaign must be."""
