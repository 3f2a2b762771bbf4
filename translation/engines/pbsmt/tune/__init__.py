"""Tuning the weights on the dev set."""
