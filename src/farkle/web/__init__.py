"""The game and the advisor in a browser."""
