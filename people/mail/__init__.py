"""E-mail: what is sent, when, and how it leaves."""
