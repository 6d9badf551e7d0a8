"""The stages that build and check a table, each run as dask graphs."""
