# The boxed game for three. With no `output`, the table goes where `farkle advise` looks for it.
players: 3
rules: standard
