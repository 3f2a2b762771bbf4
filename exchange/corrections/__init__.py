"""Putting a stored set right, until a campaign opens on it: its languages, and what its columns hold."""
