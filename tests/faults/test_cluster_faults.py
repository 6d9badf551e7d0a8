"""Workers and schedulers that die, stall or are not what the driver needs."""

import shutil
import signal
import sys
from dataclasses import replace
from functools import partial

import dask
import pytest
from dask_cluster import Cluster
from distributed import Client
from game import error_of, identities, succeeds
from support.commands import attempt, farkle
from tripwire import MID_SWEEP, Tripwire

from farkle.cluster import supervision
from farkle.pipeline.planning import defaults


def test_a_killed_worker_is_waited_for_and_replaced(processes, game):
    cluster = Cluster(processes)
    doomed = cluster.add_worker(replace(MID_SWEEP, number=signal.SIGKILL))
    driver = cluster.solve(game.config).having_said("The cluster has no workers")
    assert doomed.wait() == -signal.SIGKILL
    finished = game.finished_files()
    cluster.add_worker()
    succeeds(driver)
    assert finished.items() <= identities(game.table).items()
    game.assert_solved()


@pytest.mark.servers
def test_a_task_that_kills_every_worker_is_an_error(processes, game):
    cluster = Cluster(processes)
    driver = cluster.solve(game.config)
    for _ in range(4):
        assert cluster.add_worker(Tripwire("write", "win/c/0/0/0/", number=signal.SIGKILL)).wait() == -signal.SIGKILL
    assert "workers in a row died on one sweep task" in error_of(driver)
    game.assert_resumes()


@pytest.mark.servers
def test_a_stalled_worker_let_go_after_its_task_was_rerun(processes, game):
    cluster = Cluster(processes, worker_ttl="1s")
    stalling = cluster.add_worker(MID_SWEEP)
    last = Tripwire("write", f"checkpoints/{game.unbroken.layout.depths - 1}/")
    driver = cluster.solve(game.config, setups=[last])
    stalling.stalled()
    cluster.add_worker()
    driver.stalled()
    before = game.finished_files()
    stalling.signal(signal.SIGCONT)
    stalling.wait()
    assert game.finished_files() != before, "the late write did not happen, so this tests nothing"
    driver.signal(signal.SIGCONT)
    succeeds(driver)
    game.assert_solved()


def test_a_task_that_outlives_its_run_cannot_write_to_a_later_table(processes, game):
    cluster = Cluster(processes)
    stalling = cluster.add_worker(Tripwire("read", "work/lists/c/"))
    driver = cluster.solve(game.config)
    stalling.stalled()
    driver.kill()
    shutil.rmtree(game.table)
    game.assert_resumes()
    before = identities(game.table)
    stalling.signal(signal.SIGCONT)
    with Client(cluster.address, set_as_default=False) as client:
        client.submit(int).result()  # the worker's one thread has then finished the old task
    assert identities(game.table) == before


@pytest.mark.parametrize("number", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.servers)])
def test_a_scheduler_that_ends(processes, game, number):
    cluster = Cluster(processes)
    worker = cluster.add_worker(MID_SWEEP)
    driver = cluster.solve(game.config)
    worker.stalled()
    cluster.scheduler.signal(number)
    assert "the connection to the scheduler was lost" in error_of(driver)
    worker.kill()
    assert game.header["depths_done"]
    game.assert_resumes()


def _impatient():
    supervision.SILENT_SECONDS = 2
    dask.config.set({"distributed.comm.timeouts.connect": "2s"})


@pytest.mark.servers
def test_a_scheduler_that_freezes(processes, game):
    cluster = Cluster(processes)
    worker = cluster.add_worker(MID_SWEEP)
    driver = cluster.solve(game.config, setups=[_impatient])
    worker.stalled()
    cluster.scheduler.signal(signal.SIGSTOP)
    assert "the scheduler has not answered for 2 s" in error_of(driver)


def test_the_lanes_follow_the_workers_cpu(game, monkeypatch):
    lanes = game.unbroken.layout.lanes
    monkeypatch.setattr(defaults, "native_lanes", lambda *_: 2 * lanes)  # the driver's
    for stage in ("enumerate", "sort"):
        farkle(stage, game.config)
    assert game.header["lanes"] == 2 * lanes
    assert attempt("sweep", game.config, "--max-time", "0s").status == 75
    assert game.header["lanes"] == lanes
    game.assert_resumes()


def _uninstall():
    for name in [name for name in sys.modules if name.startswith("farkle.")]:
        del sys.modules[name]
    sys.modules["farkle"] = None


def _install_another_version(folder):
    (folder / "farkle_solver-99.dist-info").mkdir()
    (folder / "farkle_solver-99.dist-info/METADATA").write_text("Name: farkle-solver\nVersion: 99\n")
    sys.path.insert(0, str(folder))


@pytest.mark.parametrize("late", [False, True], ids=["present", "late"])
@pytest.mark.parametrize("fault", ["has farkle-solver 99", "lacks a package"])
def test_a_worker_with_the_wrong_software_is_an_error(processes, game, fault, late):
    setup = _uninstall if fault == "lacks a package" else partial(_install_another_version, game.folder)
    cluster = Cluster(processes)
    driver = cluster.solve_and_add_worker(game, setup, late)
    assert fault in error_of(driver)
    assert not (game.table / "work/cycles/c").exists()


def test_a_scheduler_without_the_package_is_an_error(processes, game):
    driver = Cluster(processes, setups=[_uninstall]).solve(game.config)
    assert "the scheduler lacks a package" in error_of(driver)
    game.assert_resumes()
