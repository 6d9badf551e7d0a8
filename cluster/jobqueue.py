"""Import dask-jobqueue without its side effects."""

import signal
from functools import cache
from typing import Any
from unittest.mock import patch


@cache
def slurm_job_class() -> Any:
    """Give dask-jobqueue's `SLURMJob`.

    The import would leave a config file in the user's home, and replace the handler of Ctrl-C with one that exits in
    silence, with status 0. Both are held off for the length of the import alone.
    """
    with patch("dask.config.ensure_file"), patch.object(signal, "signal"):
        from dask_jobqueue.slurm import SLURMJob
    return SLURMJob
