"""The pages of a lead."""
