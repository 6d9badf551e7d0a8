# Four players on 256 cores, as 16 jobs. Run it on a login node, from a folder that the nodes share.
players: 4
rules: standard
precision: single
output: runs/four-players.zarr
cluster:
  kind: slurm
  workers: 256
  cores: 16
  memory: 8GiB
  walltime: "2:00:00"
  queue: compute
  account: my-project
