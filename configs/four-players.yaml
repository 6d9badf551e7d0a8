# The boxed game for four. Run `farkle plan` on it first: it takes 25 GB, and 45 minutes on two cores.
players: 4
rules: standard
precision: single
output: runs/four-players.zarr
