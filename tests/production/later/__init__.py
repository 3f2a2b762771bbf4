"""Stands for a later release, whose migration changes a table and its rows."""
