"""Perfect play for the dice game Farkle."""
