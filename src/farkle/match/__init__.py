"""A game between named players: its history, its file and its review."""
