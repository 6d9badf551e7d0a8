"""Find out what a given way of playing leads to, exactly or by throwing dice."""
