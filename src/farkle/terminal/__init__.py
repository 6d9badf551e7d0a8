"""What a terminal shows: answers, progress and the game."""
