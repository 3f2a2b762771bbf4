"""The few definitions that every package shares."""
