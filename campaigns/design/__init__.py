"""What a lead sets up before a campaign opens."""
