"""The computer players, and the registry of their names."""
