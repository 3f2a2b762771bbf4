"""Who gets which listings, and on which screens."""
