# Four players on 256 cores, as 64 pods. The Secret holds AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
players: 4
rules: standard
precision: single
output: s3://my-bucket/four-players.zarr
cluster:
  kind: kubernetes
  workers: 256
  cores: 4
  memory: 2GiB
  image: registry.example.org/farkle:0.4.0
  namespace: games
  secrets: [bucket-credentials]
