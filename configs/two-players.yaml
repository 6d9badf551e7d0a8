# The boxed game for two. With no `output`, the table goes where `farkle advise` looks for it.
players: 2
rules: standard
