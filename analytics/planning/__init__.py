"""How large a campaign must be, and stopping it when the answer is known."""
