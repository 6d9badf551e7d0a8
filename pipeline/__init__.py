"""From a run config to a table on disk."""
