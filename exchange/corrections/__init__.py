"""Putting a stored set right: its languages, what its columns hold, and listings added by mistake."""
