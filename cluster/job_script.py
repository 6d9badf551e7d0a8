"""Write the SLURM job script: one array, each of whose jobs runs workers."""

import re
import shlex
import signal
import sys
from pathlib import Path

import dask

from farkle.cluster.keys import tls_options
from farkle.cluster.local import split_cores
from farkle.cluster.settings import SlurmSettings
from farkle.kernels.errors import FarkleError

# Importing dask-jobqueue would otherwise leave a config file in the user's home, and replace the
# handler of Ctrl-C with one that exits in silence, with status 0.
_originals = dask.config.ensure_file, signal.signal
dask.config.ensure_file = signal.signal = lambda *_, **__: None  # type: ignore[assignment]
try:
    from dask_jobqueue.slurm import SLURMJob
finally:
    dask.config.ensure_file, signal.signal = _originals


def jobs_folder(settings: SlurmSettings) -> Path:
    folder = Path(settings.folder).expanduser().absolute()
    if not str(folder).isprintable() or re.search(r'["%\\]', str(folder)):
        raise FarkleError(f'cluster.folder: SLURM cannot take ", %, \\ or a control character in {folder}')
    return folder


def keys_folder(settings: SlurmSettings, name: str) -> Path:
    return jobs_folder(settings) / f"{name}-keys"


def job_script(settings: SlurmSettings, name: str, scheduler: str) -> str:
    worker_options = [
        *tls_options(str(keys_folder(settings, name))),
        *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),  # a worker serves HTTP even with no dashboard
        *("--memory-limit", "0"),  # SLURM holds the limit; dask would pause near it, with nothing to spill
    ]
    job = SLURMJob(
        scheduler=shlex.quote(scheduler),
        name="job-$SLURM_ARRAY_TASK_ID",
        job_name=name,
        cores=settings.cores_each,
        processes=split_cores(settings.cores_each)[0],
        memory=int(settings.memory),
        queue=settings.queue,
        account=settings.account,
        walltime=settings.walltime,
        python=shlex.quote(sys.executable),
        job_extra_directives=[
            *settings.options,
            f"--array=1-{settings.count}",
            f'--output="{jobs_folder(settings) / name}-%a.log"',
        ],
        worker_extra_args=[shlex.quote(option) for option in worker_options],
    )
    return str(job.job_script())
