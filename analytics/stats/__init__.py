"""Statistics: arrays and frames in, named results out. Nothing here knows of Django."""
