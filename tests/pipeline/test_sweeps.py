"""The repeated sweeps of a penalty game."""

import time

import pytest
from support.commands import SMALL_PENALTY, copy_of, farkle, solved_bytes, spawn, write_config

from farkle.pipeline.stages.sweep_tasks import solve_piece
from farkle.pipeline.store.errors import DamagedTableError
from farkle.pipeline.store.header import Header
from farkle.pipeline.store.layout import Sweep
from farkle.pipeline.store.location import Location
from farkle.pipeline.store.reader import StoredTable


@pytest.fixture
def unbroken(solved):
    return solved_bytes(solved(**SMALL_PENALTY).location.folder)


def killed_in_a_later_sweep(folder):
    config, location = write_config(folder, **SMALL_PENALTY), Location.of(folder / "table.zarr")
    with spawn("solve", config, "--workers", 1) as driver:
        while driver.poll() is None and (location.read_attributes("") or {}).get("sweep", 0) < 3:
            time.sleep(0.002)
        driver.kill()
    header = Header.read(location)
    assert header.sweep.number >= 3
    assert not header.complete
    return config, StoredTable(location, header.layout), header


def test_sweeps_repeat_until_the_residual_is_met(solved):
    table = solved(**SMALL_PENALTY)
    status = farkle("status", table.location, "--json").json
    assert status["sweep"] > 3
    assert 0 < status["residual"] <= 1e-9
    assert (status["stalled"], status["exact"]) == (False, True)
    assert 0 < status["error_bound"] <= 1e-6
    assert farkle("verify", table.location, "--json").json["residual"] <= status["residual"]
    last = table.location.read_attributes(f"checkpoints/{status['depths'] - 1}")
    assert (last["sweep"], last["depth"]) == (status["sweep"], status["depths"] - 1)
    assert table.location.names("work/sweeps") == []


def test_a_kill_in_a_later_sweep_resumes_there_whatever_late_tasks_do(unbroken, tmp_path):
    config, table, header = killed_in_a_later_sweep(tmp_path)
    for depth in range(table.layout.final_depths, table.layout.depths):
        for block in table.layout.pieces(depth):
            solve_piece(table, Sweep(1, last=False), block)
    assert f"of sweep {header.sweep.number}" in farkle("solve", config).err
    assert solved_bytes(table.location.folder) == unbroken
    with pytest.raises(DamagedTableError):  # its inputs are gone, so it writes nothing
        solve_piece(table, header.sweep, block)
    assert solved_bytes(table.location.folder) == unbroken


def test_a_damaged_table_is_repaired_from_the_first_sweep(solved, unbroken, tmp_path):
    folder = copy_of(solved(**SMALL_PENALTY), tmp_path)
    (folder / "win/c/0/0/1/0/0").unlink()
    assert "first sweep" in farkle("solve", write_config(tmp_path, **SMALL_PENALTY)).err
    assert solved_bytes(folder) == unbroken


@pytest.mark.slow
def test_a_hopeless_players_chance_keeps_its_digits(solved):
    """Two players take the other's chance as 1 minus the mover's, which would leave these with three digits."""
    rules = {"target": 5000, "ending": "immediate", "dice": 5, "scoring": {"one": 50, "five": 50}}
    table = solved(rules=rules | {"penalty": {"farkles": 1, "points": 50, "floor": 0}})
    chances = table.chances(0, (slice(None),) * 2)
    assert 0 < chances.min() < 1e-12
    assert farkle("verify", table.location, "--json").json["relative_regret"] < 1e-6
