"""Runs across network namespaces, and disks that are full or not shared."""

import errno
import shutil
import signal

import pytest
from dask_cluster import Cluster
from game import Game, error_of, identities, succeeds
from hosts import OwnDisk, network, small_disk
from support.commands import copy_of, refusal
from tripwire import MID_SWEEP, Tripwire

pytestmark = pytest.mark.servers


@pytest.fixture
def hosts():
    with network(4) as made:
        yield made


def test_a_solve_across_network_namespaces(hosts, processes, game):
    driver_host, scheduler_host, *worker_hosts = hosts
    cluster = Cluster(processes, scheduler_host.address, [scheduler_host])
    workers = [
        cluster.add_worker(host, Tripwire("write", "work/cycles/c/"), host=host.address) for host in worker_hosts
    ]
    driver = cluster.solve(game.config, setups=[driver_host])
    for worker in [worker.stalled() for worker in workers]:  # so each has a share of the work
        worker.signal(signal.SIGCONT)
    succeeds(driver)
    game.assert_solved()


def test_a_worker_cut_off(hosts, processes, game):
    driver_host, scheduler_host, cut, spare = hosts
    cluster = Cluster(processes, scheduler_host.address, [scheduler_host], worker_ttl="1s")
    worker = cluster.add_worker(cut, MID_SWEEP, host=cut.address)
    driver = cluster.solve(game.config, setups=[driver_host])
    worker.stalled()
    cut.ip("link set eth0 down")
    worker.signal(signal.SIGCONT)  # it still has the store, and goes on with its tasks
    cluster.add_worker(spare, host=spare.address)
    succeeds(driver)
    assert "failed to heartbeat" in cluster.scheduler.err
    game.assert_solved()


@pytest.mark.parametrize("late", [False, True], ids=["present", "late"])
def test_a_worker_with_its_own_disk_is_an_error(processes, game, late):
    driver = Cluster(processes).solve_and_add_worker(game, OwnDisk(game.folder), late)
    assert f"does not see the driver's {game.table}" in error_of(driver)
    assert not game.header["enumerated"]
    game.assert_resumes()


def test_verify_refuses_a_worker_with_its_own_disk(processes, game):
    copy_of(game.unbroken, game.folder)
    cluster = Cluster(processes)
    cluster.add_worker(OwnDisk(game.folder))
    assert "does not see" in error_of(processes.farkle("verify", game.table, "--scheduler", cluster.address))


def _fill(path):
    with pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):
        path.write_bytes(bytes(2 * shutil.disk_usage(path.parent).total))


@pytest.mark.parametrize(
    "wire",
    [Tripwire("write", "work/runs/c/"), MID_SWEEP, Tripwire("write", "checkpoints/4/")],
    ids=["sort", "sweep", "checkpoint"],
)
def test_a_disk_that_fills_during_the_run(processes, game, wire):
    with small_disk(game.folder, "4m"):
        game = Game(game.folder, game.unbroken)
        driver = processes.farkle("solve", game.config, setups=[wire]).stalled()
        finished = game.finished_files()
        _fill(game.folder / "ballast")
        driver.signal(signal.SIGCONT)
        assert f"the disk of {game.table} is full" in error_of(driver)
        assert "disk of" in refusal("solve", game.config)
        (game.folder / "ballast").unlink()
        game.assert_resumes()
        assert finished.items() <= identities(game.table).items()


def test_a_run_that_cannot_fit_is_refused_before_it_writes(game):
    with small_disk(game.folder, "200k"):
        game = Game(game.folder, game.unbroken)
        assert "it would fit with" in refusal("solve", game.config)
        assert not game.table.exists()
