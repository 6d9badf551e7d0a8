# The boxed game for five, which is a job for a cluster. Run `farkle plan` on it first: it takes about 6 TB.
players: 5
rules: standard
precision: single
output: runs/five-players.zarr
