"""Win chances and ranked moves, worked out from a table."""
