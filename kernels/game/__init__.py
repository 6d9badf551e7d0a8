"""One description of a game: its rules, hands, positions and ending."""
