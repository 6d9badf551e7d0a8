"""The table on disk: its format, writer and reader. Nothing here imports dask."""
