"""The Results and Export tabs, and the report."""
