"""The game and the companion in a browser."""
