"""Judgments in and out of campaigns."""
