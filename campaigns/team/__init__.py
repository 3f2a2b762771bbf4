"""A campaign's annotators: their links, crowds, status and time worked."""
