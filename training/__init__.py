"""Training, keeping and using models on the site. The engines themselves are in `translation.engines`."""
