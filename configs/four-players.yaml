# The boxed game for four. Run `farkle plan` on it first: it takes tens of gigabytes.
players: 4
rules: standard
precision: single
output: runs/four-players.zarr
