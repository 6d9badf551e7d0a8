"""Play one turn perfectly, given the values of the positions that it can lead to."""
