"""The stages that build a table, each a dask graph over the store."""
