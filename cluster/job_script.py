"""Write the SLURM job script: one array, each of whose jobs runs workers.

Its sbatch options come from four places, of which each replaces those before it: our defaults, the site's
`jobqueue.slurm` section of dask's config, the keys of the run config, and its `options`.
"""

import re
import shlex
import signal
import sys
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import dask

from farkle.cluster.keys import tls_options
from farkle.cluster.local import split_cores
from farkle.cluster.settings import SlurmSettings
from farkle.kernels.errors import FarkleError

# Left to itself, this import would leave a config file in the user's home, and replace the handler of Ctrl-C with one
# that exits in silence, with status 0.
with patch("dask.config.ensure_file"), patch.object(signal, "signal"):
    from dask_jobqueue.slurm import SLURMJob

_DIRECTIVE = "#SBATCH "
_SAME_AS = {
    "-A": "--account",
    "-a": "--array",
    "-c": "--cpus-per-task",
    "-J": "--job-name",
    "-n": "--ntasks",
    "-o": "--output",
    "-p": "--partition",
    "-t": "--time",
    "--mem-per-cpu": "--mem",  # sbatch refuses any two of these three
    "--mem-per-gpu": "--mem",
}
_KEY_OF_OPTION = {
    "--account": "account",
    "--cpus-per-task": "cores",
    "--mem": "memory",
    "--partition": "queue",
    "--time": "walltime",
}


class JobArray(NamedTuple):
    script: str
    arguments: list[str]  # the run's own options again, since SBATCH_ variables replace those in a script


def site_setting(name: str) -> Any:
    return dask.config.get(f"jobqueue.slurm.{name}")


def jobs_folder(settings: SlurmSettings) -> Path:
    folder = Path(settings.folder).expanduser().absolute()
    if not str(folder).isprintable() or re.search(r'["%\\]', str(folder)):
        raise FarkleError(f'cluster.folder: SLURM cannot take ", %, \\ or a control character in {folder}')
    return folder


def keys_folder(settings: SlurmSettings, name: str) -> Path:
    return jobs_folder(settings) / f"{name}-keys"


def _subject(option: str) -> str:
    """Name what an sbatch option sets, however it is spelt."""
    name = re.split("[= ]", option)[0] if option.startswith("--") else option[:2]
    return _SAME_AS.get(name, name)


def _layered(*layers: list[str]) -> list[str]:
    """Join lists of sbatch options. An option replaces those of earlier lists that set the same thing."""
    options: list[str] = []
    for layer in layers:
        replaced = set(map(_subject, layer))
        options = [option for option in options if _subject(option) not in replaced] + layer
    return options


def _slurm_size(size: int) -> str:
    """Write a size to the MiB. dask-jobqueue would round it up to whole GiB."""
    return f"{size >> 30}G" if size % (1 << 30) == 0 else f"{-(-size >> 20)}M"


def _job(settings: SlurmSettings, name: str, scheduler: str) -> Any:
    given = settings.model_fields_set
    worker_options = [
        *tls_options(str(keys_folder(settings, name))),
        *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),  # a worker serves HTTP even with no dashboard
        *("--memory-limit", "0"),  # SLURM holds the limit; dask would pause near it, with nothing to spill
    ]
    return SLURMJob(
        scheduler=shlex.quote(scheduler),
        name="job-$SLURM_ARRAY_TASK_ID",
        job_name=name,
        cores=settings.cores_each,
        job_cpu=settings.cores_each if "cores" in given else None,  # None leaves it to the site
        processes=split_cores(settings.cores_each)[0],
        memory=int(settings.memory),
        job_mem=_slurm_size(settings.memory) if "memory" in given else None,
        queue=settings.queue,
        account=settings.account,
        walltime=settings.walltime,
        python=site_setting("python") or shlex.quote(sys.executable),
        worker_extra_args=[*(site_setting("worker-extra-args") or ()), *map(shlex.quote, worker_options)],
    )


def job_array(settings: SlurmSettings, name: str, scheduler: str) -> JobArray:
    job = _job(settings, name, scheduler)
    # dask-jobqueue's header has the options that follow from its arguments, and then the site's own.
    header = [line.removeprefix(_DIRECTIVE).strip() for line in str(job.job_header).splitlines()]
    usual_count = len(header) - len(job.job_extra_directives)
    usual, site = header[:usual_count], header[usual_count:]
    given = settings.model_dump(exclude_unset=True, exclude_none=True)
    keys = [option for option in usual if _KEY_OF_OPTION.get(_subject(option)) in given]
    own = _layered(keys, list(settings.options), [f"--job-name={name}", f"--array=1-{settings.count}"])
    logs = [f'--output="{jobs_folder(settings) / name}-%a.log"']
    job.job_header = "\n".join(_DIRECTIVE + option for option in _layered(logs, usual, site, own))
    return JobArray(job.job_script(), [word for option in own for word in option.split()])
