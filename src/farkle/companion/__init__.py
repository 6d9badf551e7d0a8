"""The page that keeps score and advises at a table with real dice, and that needs no server."""
