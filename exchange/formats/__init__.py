"""Readers and writers of users' files. Nothing here imports Django."""
