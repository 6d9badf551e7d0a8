"""Run workers as SLURM jobs, around a scheduler in the driver's process.

dask-jobqueue writes the script. Its `SLURMCluster` is not used, since it submits in the background,
where a refusal is only logged, and never learns that its jobs have died.
"""

import logging
import os
import re
import shlex
import shutil
import subprocess
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask
from distributed import Client, Scheduler, Security, SpecCluster
from distributed.utils import silence_logging_cmgr

from farkle.cluster.dask_settings import unless_changed
from farkle.cluster.job_script import JobArray, job_array, jobs_folder, keys_folder, site_setting
from farkle.cluster.keys import key_files
from farkle.cluster.settings import SlurmSettings
from farkle.cluster.supervision import RUN_DECIDES_THE_END, SILENT_SECONDS, Supervisor
from farkle.kernels.errors import FarkleError


def _call(*command: str, text: str = "") -> subprocess.CompletedProcess[str]:
    # Such variables are filters for the user's own look at the queue, and would hide our jobs.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    try:
        return subprocess.run(
            command,
            input=text,
            capture_output=True,
            text=True,
            env=environment,
            timeout=SILENT_SECONDS,
            start_new_session=True,  # so that a second Ctrl-C does not reach scancel
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", f"{command[0]} gave no answer")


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
        **site_setting("scheduler-options"),
        **({"interface": settings.interface} if settings.interface else {}),
        "protocol": "tls://",
        "security": security,
        "dashboard": True,
        "dashboard_address": settings.dashboard,
    }
    link = unless_changed({"distributed.dashboard.link": "{scheme}://127.0.0.1:{port}/status"})
    with warnings.catch_warnings(), dask.config.set(RUN_DECIDES_THE_END):
        warnings.filterwarnings("ignore", "Port .* in use")  # the link has the port that was free
        cluster = SpecCluster(
            scheduler={"cls": Scheduler, "options": options}, security=security, silence_logs=logging.CRITICAL
        )
    with cluster, dask.config.set(link):
        yield cluster


class _Jobs:
    """One run's jobs, which are found by their name."""

    def __init__(self, settings: SlurmSettings, name: str) -> None:
        self._name, self._folder = name, jobs_folder(settings)
        self._clusters = [option for option in settings.options if option.startswith("--clusters=")]
        self._silent_since: float | None = None

    def submit(self, array: JobArray) -> str:
        """Submit the jobs, and return their array's number."""
        submitted = _call("sbatch", "--parsable", *array.arguments, text=array.script)
        if submitted.returncode:
            raise FarkleError(f"SLURM refused the jobs: {submitted.stderr}")
        number, _, cluster = submitted.stdout.strip().partition(";")
        if cluster:  # sbatch names it only if it was asked for one, be it by the site's settings
            self._clusters = [f"--clusters={cluster}"]
        return number

    def cancel(self, say: Callable[[str], None]) -> None:
        command = ["scancel", f"--name={self._name}", *self._clusters]
        if _call(*command).returncode:
            say(f"SLURM did not confirm that the jobs are cancelled. Run: {shlex.join(command)}")

    def raise_if_ended(self) -> None:
        queued = _call("squeue", "--all", "--noheader", "--format=%j", f"--name={self._name}", *self._clusters)
        if queued.returncode:  # a controller that is too busy to answer proves nothing, for a while
            self._silent_since = self._silent_since or time.monotonic()
            if time.monotonic() - self._silent_since >= SILENT_SECONDS:
                raise FarkleError(f"there are no workers, and squeue keeps failing: {queued.stderr}")
            return
        self._silent_since = None
        if self._name not in queued.stdout.split():
            raise FarkleError(self._why_ended())

    def _why_ended(self) -> str:
        log = min(self._folder.glob(f"{self._name}-*.log"), default=None)
        if not log:
            return f"every SLURM job has ended and none left a log in {self._folder}; do the nodes share it?"
        lines = log.read_text(errors="replace").strip().splitlines() or ["(nothing)"]
        # SLURM's own word, on a time limit for one, comes before the worker's last lines.
        cause = next((line for line in lines if re.search(r"slurmstepd.*error|\*\*\* JOB", line)), lines[-1])
        return f"every SLURM job has ended; the same command resumes the run. {log} says: {cause[:300]}"


@contextmanager
def slurm_client(
    settings: SlurmSettings, name: str, say: Callable[[str], None], deadline: float | None
) -> Iterator[Client]:
    if not shutil.which("sbatch"):
        raise FarkleError("sbatch is not on PATH; run this on a machine that can submit SLURM jobs")
    jobs, security = _Jobs(settings, name), Security.temporary()
    with ExitStack() as stack:
        stack.enter_context(_shared_keys(keys_folder(settings, name), security))
        # A worker that calls while the scheduler closes would otherwise put a traceback on the screen.
        stack.enter_context(silence_logging_cmgr(logging.CRITICAL, root="tornado.application"))
        cluster = stack.enter_context(_scheduler(settings, security))
        client = stack.enter_context(Client(cluster, security=security, set_as_default=False))
        address = dask.config.get("distributed.scheduler.contact-address") or cluster.scheduler_address
        array = job_array(settings, name, address)
        stack.callback(jobs.cancel, say)  # first, for a signal may come while sbatch runs
        number = jobs.submit(array)
        say(f"Submitted SLURM job array {number} ({name}), logs in {jobs_folder(settings)}. Waiting for workers.")
        supervisor = Supervisor(client, jobs.raise_if_ended)
        supervisor.wait_for_a_worker(deadline)
        with supervisor.watching():
            yield client
