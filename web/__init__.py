"""What all requests share, whoever makes them: forms, paging, limits and outages."""
