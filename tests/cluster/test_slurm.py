"""Runs through a real SLURM of one node, whose daemons these tests start on a private network."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support.clusters import LONG_GAME, ending, eventually, last_error, private_host, read_until
from support.commands import SMALL_THREE, require, solved_bytes, write_config

from farkle.cluster.settings import SlurmSettings
from farkle.kernels.errors import FarkleError

pytestmark = pytest.mark.servers

CONTROLLER_PORT, NODE_PORT = 6817, 6818
SLURM_CONF = """\
ClusterName=test
SlurmctldHost={hostname}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=16 RealMemory=16384
PartitionName=main Nodes=node Default=YES State=UP
PartitionName=secret Nodes=node Hidden=YES State=UP
"""


@pytest.fixture(scope="module")
def folder():
    """The daemons' folder. Unlike pytest's own, any user can enter it."""
    with TemporaryDirectory(prefix="farkle-slurm-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def slurm(folder):
    require(all(map(shutil.which, ("munged", "slurmctld", "slurmd", "sbatch"))), "needs slurm-wlm and munge")
    require(find_spec("dask_jobqueue"), "needs the test-clusters extra")
    (folder / "spool").mkdir()
    (folder / "munge.key").touch(mode=0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "slurm.conf").write_text(
        SLURM_CONF.format(
            folder=folder,
            hostname=socket.gethostname().partition(".")[0],
            controller_port=CONTROLLER_PORT,
            node_port=NODE_PORT,
        )
    )
    with private_host() as host, (folder / "daemons.log").open("w") as log:
        host.environment["SLURM_CONF"] = str(folder / "slurm.conf")
        logged = {"stdout": log, "stderr": subprocess.STDOUT}
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        # Without --force, munged refuses a folder under /tmp, which every user can write to.
        host.start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files, **logged)
        eventually((folder / "munge.socket").exists)
        host.start("slurmctld", "-D", **logged)
        host.start("slurmd", "-D", "-N", "node", **logged)
        eventually(lambda: CONTROLLER_PORT in host.ports_beyond_loopback())
        eventually(lambda: host.output("sinfo", "--noheader", "--format=%t").strip() == "idle", seconds=30)
        yield host


@pytest.fixture
def jobs(slurm, tmp_path):
    """The folder for logs and keys, with a name that a shell would trip on. No job or key may outlive a run."""
    folder = tmp_path / "Ann's jobs #1; $(false)"
    yield folder
    assert slurm.output("squeue", "--all", "--noheader", "--states=PENDING,RUNNING") == ""
    assert all(file.suffix == ".log" and "PRIVATE KEY" not in file.read_text() for file in folder.iterdir())


def solve(slurm, jobs, game, *arguments, **keys):
    cluster = {"kind": "slurm", "workers": 1, "memory": "2GiB", "walltime": "0:10:00", "folder": str(jobs), **keys}
    return slurm.farkle("solve", write_config(jobs.parent, **game, cluster=cluster), *arguments)


def test_a_solve_gives_the_local_bytes(slurm, jobs, solved):
    local = solved_bytes(solved(**SMALL_THREE).location.folder)
    ending(solve(slurm, jobs, SMALL_THREE, "--workers", 2, cores=1, queue="main", interface="near"), 0)
    assert local
    assert solved_bytes(jobs.parent / "table.zarr") == local
    assert len(list(jobs.glob("*.log"))) == 2


def test_only_tls_is_beyond_loopback_and_sigterm_cancels(slurm, jobs):
    run = solve(slurm, jobs, LONG_GAME)
    assert read_until(run, "Dashboard: ") == "Dashboard: http://127.0.0.1:8787/status"
    (keys,) = jobs.glob("*-keys")
    assert {path.stat().st_mode & 0o777 for path in (keys, *keys.iterdir())} == {0o700, 0o600}
    ports = slurm.ports_beyond_loopback() - {CONTROLLER_PORT, NODE_PORT}
    assert len(ports) == 3  # the scheduler, the worker and its nanny
    for port in ports:
        slurm.assert_needs_keys(port, keys)
    run.send_signal(signal.SIGTERM)
    assert "Resume with" in ending(run, 143)


def test_ctrl_c_cancels_jobs_that_are_still_queued(slurm, jobs):
    run = solve(slurm, jobs, SMALL_THREE, options=["--hold"])
    read_until(run, "Submitted")
    assert slurm.output("squeue", "--noheader", "--states=PENDING")
    run.send_signal(signal.SIGINT)
    assert "Resume with" in ending(run, 130)


def _wrap(slurm, monkeypatch, folder, **scripts):
    """Put shell scripts in front of SLURM's commands. `$real` is the command itself."""
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/bash\nreal={shutil.which(name)}\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setitem(slurm.environment, "PATH", f"{folder}:{os.environ['PATH']}")


def test_slurm_gets_what_the_config_and_the_site_ask_for(slurm, jobs, tmp_path, monkeypatch):
    path = tmp_path / "run.yaml"
    cluster = f"""
      kind: slurm
      workers: 1
      walltime: 10
      queue: main
      account: 0123
      options: [--hold, --mem-per-cpu=2G]
      folder: {json.dumps(str(jobs))}
    """
    path.write_text(f"rules: standard\noutput: {tmp_path}/table.zarr\ncluster:{cluster}")
    with monkeypatch.context() as patch:
        for name, value in {
            "DASK_JOBQUEUE__SLURM__JOB_EXTRA_DIRECTIVES": "['--comment=site', '--mem=1G', '-t 99']",
            "SBATCH_ACCOUNT": "another",
            "SBATCH_PARTITION": "secret",
        }.items():
            patch.setitem(slurm.environment, name, value)
        err = ending(slurm.farkle("solve", path, "--max-time", "0s"), 75)
    (array,) = re.findall(r"Submitted SLURM job array (\d+)", err)
    job = set(slurm.output("scontrol", "show", "job", array).split())
    assert {"Account=0123", "Partition=main", "TimeLimit=00:10:00", "MinMemoryCPU=2G", "Comment=site"} <= job


def test_a_queued_job_that_squeue_would_hide_is_waited_for_until_max_time(slurm, jobs, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        # Nothing is hidden from root.
        _wrap(slurm, patch, tmp_path, squeue='exec setpriv --reuid=65534 --regid=65534 --clear-groups $real "$@"')
        patch.setitem(slurm.environment, "SQUEUE_PARTITION", "main")
        patch.setitem(slurm.environment, "SCANCEL_PARTITION", "main")
        run = solve(slurm, jobs, SMALL_THREE, "--max-time", "0s", queue="secret", options=["--hold"])
        assert "Resume with" in ending(run, 75)


def test_jobs_on_another_cluster_are_sought_and_cancelled_there(slurm, jobs, tmp_path, monkeypatch):
    """SLURM takes --clusters only with an accounting database, so here the scripts take it in its place."""
    there = '[[ " $* " != *" --clusters=far "* ]] || exec $real "${@:1:$#-1}"'
    sbatch = 'echo "$(grep -v clusters= | $real $(printf "%s\\n" "$@" | grep -v clusters=));far"'
    with monkeypatch.context() as patch:
        _wrap(slurm, patch, tmp_path, sbatch=sbatch, squeue=there, scancel=there)
        run = solve(slurm, jobs, SMALL_THREE, "--max-time", "0s", options=["--hold", "--clusters=near,far"])
        assert "Resume with" in ending(run, 75)


def test_a_controller_that_stays_silent_ends_the_wait(slurm, monkeypatch):
    from farkle.cluster import slurm as launcher

    monkeypatch.setattr(launcher, "_call", lambda *command: subprocess.CompletedProcess(command, 1, "", "no contact"))
    jobs = launcher._Jobs(SlurmSettings(workers=1, walltime="10"), "farkle-run")
    jobs.raise_if_ended()
    monkeypatch.setattr(launcher, "SILENT_SECONDS", 0)
    with pytest.raises(FarkleError, match="squeue keeps failing: no contact"):
        jobs.raise_if_ended()


def test_a_refused_submission(slurm, jobs):
    assert "invalid partition specified: absent" in last_error(solve(slurm, jobs, SMALL_THREE, queue="absent"))


def test_an_unknown_interface(slurm, jobs):
    assert "'ib9' is not a valid network interface" in last_error(solve(slurm, jobs, SMALL_THREE, interface="ib9"))


def test_jobs_that_die_before_connecting(slurm, jobs):
    line = last_error(solve(slurm, jobs, SMALL_THREE, options=["--export=ALL,PYTHONHASHSEED=wrong"]))
    assert "every SLURM job has ended" in line
    assert "-1.log says" in line


def test_jobs_that_end_during_the_run(slurm, jobs):
    run = solve(slurm, jobs, LONG_GAME)
    array = read_until(run, "Submitted").split()[4]
    read_until(run, "Enumerated")
    slurm.output("scancel", array)
    line = last_error(run)
    assert "every SLURM job has ended" in line
    assert "CANCELLED" in line
