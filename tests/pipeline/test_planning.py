"""`plan` and `benchmark`. Their times are not judged here."""

import itertools
import json
import os
import sys
import time
from pathlib import Path

import pytest
from support.commands import SMALL_THREE, farkle, refusal, require, write_config

from farkle.pipeline.changes import read_changes
from farkle.pipeline.config import load_config
from farkle.pipeline.planning.calibration import Costs, PairCosts, to_go
from farkle.pipeline.planning.defaults import SORT_BYTES_PER_POSITION, layout_for
from farkle.pipeline.planning.forecast import forecast, makespan, smaller_blocks
from farkle.pipeline.stages.sort import batches_of


def test_plan_writes_nothing_and_sizes_the_table(solved, tmp_path, monkeypatch):
    table = solved(**SMALL_THREE)
    config = write_config(tmp_path, **SMALL_THREE)
    monkeypatch.setenv("FARKLE_CACHE", str(tmp_path / "cache"))
    plan = farkle("plan", config, "--json").json
    assert list(tmp_path.iterdir()) == [config]
    chunks = [path for part in ("win", "final_round") for path in (table.location.folder / part).rglob("*")]
    assert plan["bytes"] == pytest.approx(sum(path.stat().st_size for path in chunks if path.is_file()), rel=0.02)
    assert 1 <= plan["files"] / len(list(table.location.folder.rglob("*"))) < 1.3  # the sort's runs are gone by now
    assert (plan["positions"], plan["depths"]) == (31**3, 12)
    assert plan["wall_seconds"]["512"] <= plan["wall_seconds"]["2"] < plan["cpu_seconds"]


def test_work_shorter_than_a_tick_of_the_cpu_clock_is_planned(monkeypatch):
    # The clock ticks every 15.6 ms on Windows. Here it ticks only when it is read many times in a row.
    readings = itertools.count()
    monkeypatch.setattr(time, "process_time", lambda: next(readings) // 10_000 / 64)
    assert farkle("plan", "minimal", "--set", "target=500", "--json").json["cpu_seconds"] > 0


@pytest.mark.parametrize(
    "game", [{"players": 4, "rules": "facebook", "block_size": 10}, {"players": 5, "rules": "kcd"}]
)
def test_a_game_too_large_for_any_disk_is_refused(game, tmp_path):
    config = write_config(tmp_path, **game)
    assert "would fit with" in refusal("solve", config)
    assert list(tmp_path.iterdir()) == [config]


def test_a_disk_without_the_inodes_is_refused_and_plan_says_so(tmp_path, monkeypatch):
    require(hasattr(os, "statvfs"), "only POSIX systems count inodes")
    config, real = write_config(tmp_path, rules={"preset": "minimal", "target": 500}), os.statvfs(tmp_path)
    assert farkle("plan", config, "--json").json["refusal"] is None
    monkeypatch.setattr(os, "statvfs", lambda _: os.statvfs_result((*real[:5], 1000, 10, 10, *real[8:])))
    assert "has inodes for 10" in refusal("solve", config)
    assert "has inodes for 10" in farkle("plan", config).out


@pytest.mark.slow
def test_the_full_game_of_five_is_planned_though_it_would_not_fit(tmp_path):
    plan = farkle("plan", "five-players", "--output", tmp_path / "table.zarr", "--json").json
    assert (plan["positions"], "would fit with" in plan["refusal"]) == (191**5, True)
    assert 1 < plan["bytes"] / (191**5 * 5 * 4) < 1.2
    assert plan["files"] > 16**5
    assert plan["memory_per_worker"] < 4 << 30  # the default for a job or pod
    assert plan["wall_seconds"]["64"] > 10 * plan["wall_seconds"]["4096"] > 10 * plan["cpu_seconds"] / 4096


def test_the_default_sort_memory_grows_with_the_sorts_index():
    four, five = (layout_for(load_config(name)) for name in ("four-players", "five-players"))
    assert four.positions_per_chunk * SORT_BYTES_PER_POSITION == 64 << 20
    assert 2 * five.cuts_bytes <= five.positions_per_chunk * SORT_BYTES_PER_POSITION <= 1 << 30


@pytest.mark.parametrize("ending", ["final-round", "equal-turns"])
@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_the_counts_of_tasks_are_those_of_the_lists(players, ending):
    layout = layout_for(load_config("standard", {"target": 1000, "ending": ending}, players=players, block_size=3))
    pieces = [layout.pieces(depth) for depth in range(layout.depths)]
    assert [layout.piece_count(depth) for depth in range(layout.depths)] == list(map(len, pieces))
    assert sum(layout.positions_of(piece) for depth in pieces for piece in depth) == layout.lattice.positions
    assert layout.merges == len(batches_of(layout))


def test_tasks_too_large_for_memory_are_refused(tmp_path):
    config = write_config(tmp_path, players=4, rules={"preset": "standard", "target": 3600}, block_size=36)
    assert "of memory" in refusal("solve", config, "--workers", 1024)


def test_makespan_follows_the_graph():
    graph = [(1, []), (2, [0]), (3, [0]), (1, [1, 2])]
    assert [makespan(graph, cores) for cores in (1, 2, 64)] == [7, 5, 5]


@pytest.mark.slow
def test_the_benchmark_reports_ratios_to_the_yardstick(tmp_path):
    require(sys.platform == "linux", "the benchmark needs Linux")
    report = farkle("benchmark", write_config(tmp_path, rules={"preset": "minimal", "target": 500}), "--json").json
    assert list(report["runs"]) == ["solve, compiling", "solve", "advise", "advise for eight"]
    for run in report["runs"].values():
        assert run["yardsticks"] == pytest.approx(run["cpu_seconds"] / (1e-6 * report["yardstick_microseconds"]))
        assert run["per_position"] == pytest.approx(run["yardsticks"] / report["positions"])
        assert run["yardsticks"] > 1
    assert not (tmp_path / "table.zarr").exists()
    farkle("solve", tmp_path / "run.yaml", "--workers", 1)
    stored = sum(file.stat().st_size for file in (tmp_path / "table.zarr").rglob("*") if file.is_file())
    assert report["runs"]["solve"]["disk"] == pytest.approx(stored, rel=0.02)
    assert report["positions"] == 10**2


def test_plan_names_the_block_size_that_more_workers_could_help_with(tmp_path):
    game = {"rules": {"preset": "minimal", "target": 2400}}
    said = farkle("plan", write_config(tmp_path, **game)).out
    assert "at most 1 can help; 2 could with `block_size: 23` in the config" in said
    assert farkle("plan", write_config(tmp_path, **game, block_size=23), "--json").json["most_useful_workers"] == 2
    assert smaller_blocks(load_config("three-players"), workers=200).most_useful_workers >= 200
    assert smaller_blocks(load_config(str(write_config(tmp_path, **game, block_size=4)))) is None


@pytest.mark.parametrize(("rules", "blocks_timed"), [("standard", 6), ("secure-straight", 6), ("kcd", 3)])
def test_the_costs_of_a_long_game_follow_from_those_of_its_end(rules, blocks_timed):
    solves = json.loads(Path(__file__).with_name("task-times.json").read_text())  # see test_pace.py
    (solve,) = (solve for solve in solves if (solve["rules"], solve["players"]) == (rules, 2))
    layout = layout_for(load_config(rules, read_changes(solve["set"])))
    blocks = [block for depth in layout.lattice.blocks_by_depth for block in depth]
    taken = dict(zip(blocks, solve["milliseconds"][-len(blocks) :], strict=True))
    near = [block for block in blocks if to_go(layout, block)[-1] < blocks_timed]
    pairs = PairCosts({tuple(to_go(layout, block)): taken[block] / layout.positions_of(block) for block in near})
    assert sum(Costs(pairs, [1] * 3, 0, 0).of(layout, block) for block in blocks) == pytest.approx(
        sum(taken.values()), 0.3
    )


def test_the_forecast_adds_up_the_work_and_allows_for_windows(monkeypatch):
    config, costs = load_config("three-players"), Costs(PairCosts({(0, 0): 1e-3}), [1] * 4, 0, 0)
    whole = forecast(config, costs, (1, 4))
    assert whole.cpu_seconds == pytest.approx(1e-3 * 191**3, rel=0.01)
    monkeypatch.setattr("farkle.pipeline.stages.sweep.WINDOW_TASKS", 1)  # every core then waits after each depth
    cut = forecast(config, costs, (1, 4))
    assert cut.wall_seconds[1] == pytest.approx(whole.wall_seconds[1])
    assert cut.wall_seconds[4] > 1.01 * whole.wall_seconds[4]
