"""Questions about a game in progress, answered from a solved table."""
