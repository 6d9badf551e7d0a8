"""The game engine: legal moves, and what each one does."""
