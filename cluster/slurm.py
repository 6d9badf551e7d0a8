"""Run workers as SLURM jobs, around a scheduler in the driver's process.

dask-jobqueue writes the script. Its `SLURMCluster` is not used, since it submits in the background,
where a refusal is only logged, and never learns that its jobs have died.
"""

import logging
import re
import shutil
import subprocess
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import dask
from distributed import Client, Scheduler, Security, SpecCluster
from distributed.utils import silence_logging_cmgr

from farkle.cluster.job_script import job_script, jobs_folder, keys_folder
from farkle.cluster.keys import key_files
from farkle.cluster.settings import SlurmSettings
from farkle.cluster.supervision import supervised
from farkle.kernels.errors import FarkleError


def _call(*command: str, text: str = "") -> subprocess.CompletedProcess[str]:
    # In its own session, so that a second Ctrl-C does not reach scancel.
    return subprocess.run(command, input=text, capture_output=True, text=True, start_new_session=True)


@contextmanager
def _shared_keys(folder: Path, security: Security) -> Iterator[None]:
    folder.mkdir(mode=0o700, parents=True)
    try:
        for name, content in key_files(security).items():
            (folder / name).touch(mode=0o600)
            (folder / name).write_text(content)
        yield
    finally:
        shutil.rmtree(folder)


@contextmanager
def _scheduler(settings: SlurmSettings, security: Security) -> Iterator[SpecCluster]:
    options = {
        "protocol": "tls://",
        "security": security,
        "interface": settings.interface,
        "dashboard": True,
        "dashboard_address": settings.dashboard,
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Port .* in use")  # the link has the port that was free
        try:
            cluster = SpecCluster(
                scheduler={"cls": Scheduler, "options": options}, security=security, silence_logs=logging.CRITICAL
            )
        except RuntimeError as error:
            raise FarkleError(f"cannot start the scheduler: {error.__cause__}") from None
    with cluster, dask.config.set({"distributed.dashboard.link": "{scheme}://127.0.0.1:{port}/status"}):
        yield cluster


def _cancel(name: str, say: Callable[[str], None]) -> None:
    if _call("scancel", f"--name={name}").returncode:
        say(f"SLURM did not confirm that the jobs are cancelled. Run: scancel --name={name}")


def _require_jobs(name: str, folder: Path) -> None:
    queued = _call("squeue", "--noheader", "--format=%i", f"--name={name}")
    if queued.returncode or queued.stdout.strip():  # a controller that is too busy to answer proves nothing
        return
    log = min(folder.glob(f"{name}-*.log"), default=None)
    if not log:
        raise FarkleError(f"every SLURM job has ended and none left a log; do the nodes share {folder}?")
    lines = log.read_text(errors="replace").strip().splitlines() or ["(nothing)"]
    # SLURM's own word, on a time limit for one, comes before the worker's last lines.
    cause = next((line for line in lines if re.search(r"slurmstepd.*error|\*\*\* JOB", line)), lines[-1])
    raise FarkleError(f"every SLURM job has ended; the same command resumes the run. {log} says: {cause[:300]}")


@contextmanager
def slurm_client(settings: SlurmSettings, name: str, say: Callable[[str], None]) -> Iterator[Client]:
    if not shutil.which("sbatch"):
        raise FarkleError("sbatch is not on PATH; run this on a machine that can submit SLURM jobs")
    folder, security = jobs_folder(settings), Security.temporary()
    with ExitStack() as stack:
        stack.enter_context(_shared_keys(keys_folder(settings, name), security))
        # A worker that calls while the scheduler closes would otherwise put a traceback on the screen.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL, root="tornado.application"))
        cluster = stack.enter_context(_scheduler(settings, security))
        client = stack.enter_context(Client(cluster, security=security, set_as_default=False))
        stack.callback(_cancel, name, say)  # first, for a signal may come while sbatch runs
        # The name is on the command line too, where SBATCH_JOB_NAME cannot replace it.
        script = job_script(settings, name, cluster.scheduler_address)
        submitted = _call("sbatch", "--parsable", f"--job-name={name}", text=script)
        if submitted.returncode:
            raise FarkleError(f"SLURM refused the jobs: {submitted.stderr}")
        say(f"Submitted SLURM job array {submitted.stdout.strip()} ({name}), logs in {folder}. Waiting for workers.")
        with supervised(client, partial(_require_jobs, name, folder)):
            yield client
