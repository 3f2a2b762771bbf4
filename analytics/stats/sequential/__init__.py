"""Stopping when the answer is known."""
