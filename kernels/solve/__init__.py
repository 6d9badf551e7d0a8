"""Solve blocks of positions and the final round, and certify the result."""
