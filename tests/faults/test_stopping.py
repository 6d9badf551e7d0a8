"""Stopping a run on purpose, watching it, and starting a second one beside it."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from dask_cluster import Cluster
from game import Game, error_of, identities, other_lines, succeeds
from processes import wait_until
from support.commands import attempt, farkle, refusal
from tripwire import MID_SWEEP, Tripwire

STOPPED = "Stopped at the last checkpoint. Resume with: "


def resume_command(err):
    (line,) = other_lines(err)
    assert line.startswith(STOPPED)
    return line.removeprefix(STOPPED)


def test_the_printed_command_resumes_in_a_shell(processes, game):
    odd = Game(game.folder / 'it\'s a "$HOME" *; é', game.unbroken)
    driver = processes.farkle("solve", game.config, "--output", odd.table, "--json", setups=[MID_SWEEP]).stalled()
    driver.signal(signal.SIGTERM)
    driver.signal(signal.SIGCONT)
    assert driver.wait() == 128 + signal.SIGTERM
    finished = odd.finished_files()
    assert not odd.header["complete"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    resumed = subprocess.run(
        resume_command(driver.err), shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
    )
    assert (resumed.returncode, other_lines(resumed.stderr)) == (0, [])
    assert '"complete": true' in resumed.stdout
    assert finished.items() <= identities(odd.table).items()
    odd.assert_solved()


def test_ctrl_c_stops_a_run(processes, game):
    driver = processes.farkle("solve", game.config, setups=[MID_SWEEP]).stalled()
    os.killpg(driver.pid, signal.SIGINT)
    driver.signal(signal.SIGCONT)
    assert driver.wait() == 128 + signal.SIGINT
    assert resume_command(driver.err) == f"farkle solve {game.config}"
    assert not game.header["complete"]
    game.assert_resumes()


@pytest.mark.servers
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_driver_and_its_worker_processes(processes, game, number):
    commit = Tripwire("write", "checkpoints/1/")
    driver = processes.farkle("solve", game.config, "--workers", 6, setups=[commit]).stalled()
    os.killpg(driver.pid, number)
    driver.signal(signal.SIGCONT)
    assert driver.wait() == 128 + number
    assert resume_command(driver.err).endswith("--workers 6")
    game.assert_resumes()


def _signal_in_a_finalizer():
    class Doomed:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    def hook(event, arguments):
        if event == "os.rename" and str(arguments[1]).endswith("work/run"):
            Doomed()

    sys.addaudithook(hook)
    os.kill = lambda _pid, number: os._exit(number)  # as on Windows, where no handler runs


def test_a_signal_that_lands_in_a_finalizer_is_not_lost(processes, game):
    driver = Cluster(processes).solve(game.config, setups=[_signal_in_a_finalizer])
    assert driver.wait() == 128 + signal.SIGTERM
    assert resume_command(driver.err)


def test_each_run_reaches_one_checkpoint_however_short_its_time(game):
    reached = []
    for _ in range(4):
        result = attempt("solve", game.config, "--max-time", "0s")
        assert result.status == 75
        assert resume_command(result.err) == f"farkle solve {game.config} --max-time 0s"
        reached.append([game.header[key] for key in ("enumerated", "sorted", "depths_done")])
    assert reached == [[True, False, 0], [True, True, 0], [True, True, 1], [True, True, 2]]
    game.assert_resumes("--max-time", "1:00:00")


def test_max_time_ends_a_wait_for_workers(processes, game):
    driver = Cluster(processes).solve(game.config, "--max-time", "0s")
    assert driver.wait() == 75
    assert "--scheduler tcp://" in resume_command(driver.err)
    address = re.search(r"tcp://\S+", resume_command(driver.err))[0]
    assert farkle("status", game.table, "--json").json["resume"] == f"farkle solve {game.table} --scheduler {address}"


@pytest.mark.parametrize("text", ["", "soon", "-5s", "3 weeks", "1:30", "1:99:00", "nan"])
def test_a_max_time_that_is_no_time(game, text):
    assert "is no time" in refusal("solve", game.config, f"--max-time={text}")
    assert not game.table.exists()


def test_during_a_run_status_answers_and_a_second_driver_is_refused(processes, game):
    driver = processes.farkle("solve", game.config, setups=[MID_SWEEP]).stalled()
    before = identities(game.table)
    status = farkle("status", game.table, "--json").json
    assert (status["complete"], status["running"], status["resume"]) == (False, True, None)
    assert 0 < status["depths_done"] < status["depths"]
    assert "is unfinished" in refusal("odds", "--table", game.table, "--scores", "0,0,0")
    for command in ("solve", "checkpoint"):
        assert "another farkle is writing" in refusal(command, game.config)
    assert identities(game.table) == before
    driver.signal(signal.SIGCONT)
    succeeds(driver)
    game.assert_solved()


def test_status_says_that_a_killed_run_has_stopped(processes, game):
    late = Tripwire("write", f"checkpoints/{game.unbroken.layout.depths - 2}/")
    driver = processes.farkle("solve", game.config, setups=[late]).stalled()
    assert farkle("status", game.table, "--json").json["seconds_left"] >= 0
    driver.kill()
    status, said = farkle("status", game.table, "--json").json, farkle("status", game.table).out
    assert (status["running"], status["resume"]) == (False, f"farkle solve {game.table}")
    assert "seconds_left" not in status
    assert "unfinished and stopped" in said
    assert status["resume"] in said
    assert "Pace" not in said
    assert farkle(*status["resume"].split()[1:], "--json").json["resume"] is None
    game.assert_solved()


def test_the_dashboard_says_that_a_killed_run_has_stopped(processes, game):
    cluster = Cluster(processes)
    cluster.add_worker()
    port = re.search(r"dashboard at:.*:(\d+)", cluster.scheduler.err)[1]

    def page():
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/farkle") as response:
            return response.read().decode()

    driver = cluster.solve(game.config, setups=[Tripwire("write", "checkpoints/3/")]).stalled()
    assert "Time left" in page()
    driver.kill()
    wait_until(lambda: "Stopped" in page())
    assert f"farkle solve {game.table} --scheduler {cluster.address}" in page()
    assert "Time left" not in page()
    succeeds(cluster.solve(game.config))
    assert "Stopped" not in page()


def test_a_driver_whose_table_was_replaced_commits_nothing(processes, game):
    last = Tripwire("write", f"checkpoints/{game.unbroken.layout.depths - 1}/")
    driver = processes.farkle("solve", game.config, setups=[last]).stalled()
    partials = {path: path.read_bytes() for path in game.table.rglob("*.partial")}
    shutil.rmtree(game.table)
    farkle("enumerate", game.config)
    (game.table / last.key).mkdir()
    for path, content in partials.items():  # so that the write under way goes through, and the commit is next
        path.write_bytes(content)
    driver.signal(signal.SIGCONT)
    assert "taken over by another run" in error_of(driver)
    assert game.header["depths_done"] == 0
    game.assert_resumes()
