# The boxed game for two. With no `output`, the table goes in farkle's own folder.
players: 2
rules: standard
