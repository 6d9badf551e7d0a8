"""Playing: positions and advice, the game, its computer players, its record and its review."""
