# The boxed game for three. With no `output`, the table goes in farkle's own folder.
players: 3
rules: standard
