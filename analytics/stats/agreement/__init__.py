"""How far annotators agree. Start at `summary`."""
