"""The four stages, alone and together."""

import time
import tracemalloc
from itertools import product

import numpy as np
import pytest
from support.commands import SMALL_THREE, farkle, refusal, solved_bytes, write_config

from farkle.kernels.solve.records import record_range
from farkle.pipeline.config import load_config
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.stages.sort import batches_of, merge_batch, sort_run
from farkle.pipeline.stages.sweep import sweep_graph, windows
from farkle.pipeline.stages.sweep_tasks import solve_piece, sweep_piece
from farkle.pipeline.store.header import Header
from farkle.pipeline.store.layout import LAST_SWEEP, FinalRoundPiece
from farkle.pipeline.store.location import Location
from farkle.pipeline.store.reader import StoredTable


def unfinished_table(folder):
    location = Location.of(folder / "table.zarr")
    return StoredTable(location, Header.read(location).layout)


def listed_cycles(table):
    """Every work list's positions, as indices, in the order that the sweep takes them."""
    lattice = table.layout.lattice
    for block in (block for blocks in lattice.blocks_by_depth for block in blocks):
        cells = np.unravel_index(table.read_records(table.layout.work_list(block)), [lattice.block_size] * len(block))
        yield block, np.stack(cells, axis=1) + np.array(block) * lattice.block_size


def test_the_stages_one_by_one_give_the_bytes_of_solve(solved, tmp_path, monkeypatch):
    for module in ("graph", "stages.sweep"):  # so that each stage takes several windows
        monkeypatch.setattr(f"farkle.pipeline.{module}.WINDOW_TASKS", 5)
    config = write_config(tmp_path, **SMALL_THREE, sort_memory="200kB")
    assert "enumerate" in refusal("sort", config)
    assert farkle("enumerate", config, "--json").json["enumerated"]
    assert "sort" in refusal("sweep", config)
    assert farkle("sort", config, "--json").json["sorted"]
    assert "unfinished" in refusal("odds", "--table", tmp_path / "table.zarr", "--scores", "0,0,0")
    assert farkle("sweep", config, "--workers", 1, "--json").json["complete"]
    assert "intact" in farkle("checkpoint", config).err
    assert solved_bytes(tmp_path / "table.zarr") == solved_bytes(solved(**SMALL_THREE).location.folder)
    again = farkle("solve", config).err
    assert all(f"Skipped {stage}" in again for stage in ("enumerate", "sort", "sweep"))


def test_a_new_game_of_rounds_does_not_say_that_work_was_done_already(tmp_path):
    config = write_config(tmp_path, rules={"preset": "facebook-rounds", "rounds": 1})
    assert "already done" not in farkle("solve", config).err


@pytest.mark.parametrize(("players", "target"), [(2, 1000), (3, 850), (4, 700), (5, 600)])
def test_the_work_lists_hold_every_cycle_once_and_in_order(players, target, tmp_path):
    config = write_config(tmp_path, players=players, rules={"preset": "standard", "target": target}, block_size=2)
    farkle("enumerate", config)
    farkle("sort", config)
    table = unfinished_table(tmp_path)
    seen = []
    for _, positions in listed_cycles(table):
        assert (np.diff(positions.sum(axis=1)) <= 0).all()
        seen += [
            turn.numbers for position in positions.tolist() for turn in table.layout.lattice.rotations(tuple(position))
        ]
    assert sorted(seen) == list(product(range(table.layout.lattice.size), repeat=players))


def test_the_sweep_works_from_what_the_sort_wrote(tmp_path):
    config = write_config(tmp_path, **SMALL_THREE)
    farkle("enumerate", config)
    farkle("sort", config)
    table = unfinished_table(tmp_path)
    last = table.layout.work_list((0, 0, 0))
    table.write_records(last, table.read_records(last)[:-1])
    assert "work list" in refusal("sweep", config)
    assert not farkle("status", table.location, "--json").json["complete"]


@pytest.mark.slow
def test_the_sort_keeps_to_a_tenth_of_its_records(tmp_path):
    budget = 1_800_000
    config = write_config(tmp_path, players=3, rules="standard", sort_memory=budget)
    farkle("enumerate", config)
    table = unfinished_table(tmp_path)
    layout, batches = table.layout, batches_of(table.layout)
    starts = np.array([record_range(layout.lattice, batch[0])[0] for batch in batches])

    def within_budget(task, *arguments):
        tracemalloc.start()
        try:
            result = task(table, *arguments)
            assert tracemalloc.get_traced_memory()[1] <= budget
        finally:
            tracemalloc.stop()
        return result

    # Tracing is slow, so it follows the fullest run, which is the first, and a merge from the middle.
    within_budget(sort_run, 0, starts)
    cuts = np.array([sort_run(table, run, starts) for run in range(layout.runs.shape[0])])
    assert cuts[:, -1].sum() * 8 >= 10 * budget
    middle = len(batches) // 2
    within_budget(merge_batch, batches[middle], middle, cuts)

    farkle("sort", config)
    size = layout.lattice.size
    lists = [positions for _, positions in listed_cycles(table)]
    assert sum(map(len, lists)) == (size**3 + 2 * size) // 3  # the number of necklaces
    assert all((np.diff(positions.sum(axis=1)) <= 0).all() for positions in lists)


def test_windows_cover_the_depths_within_their_limit(monkeypatch):
    monkeypatch.setattr("farkle.pipeline.stages.sweep.WINDOW_TASKS", 1000)
    layout = layout_for(load_config("four-players"))
    table, cut = StoredTable(Location("memory://unused"), layout), list(windows(layout, 5))
    assert [depth for window in cut for depth in window] == list(range(5, layout.depths))
    assert 500 < max(len(sweep_graph(table, LAST_SWEEP, window)) for window in cut) <= 1000


def test_no_block_is_solved_far_ahead_of_the_checkpoints(tmp_path, monkeypatch):
    """Whatever is ahead of them is lost when a run is killed."""
    config = write_config(tmp_path, **SMALL_THREE | {"block_size": 4})
    layout, flushed, ahead = layout_for(load_config(str(config))), [-1], []
    keys_by_depth = [
        {chunk.key for piece in layout.pieces(depth) for chunk in layout.chunks_of(piece)}
        for depth in range(layout.depths)
    ]

    def solve(table, sweep, piece):
        if not isinstance(piece, FinalRoundPiece):
            ahead.append(table.layout.depth_of(piece) - max(flushed))
        return solve_piece(table, sweep, piece)

    def make_durable(_location, keys):
        if depths := {depth for depth, of_depth in enumerate(keys_by_depth) if of_depth & set(keys)}:
            time.sleep(0.05)  # a slow disk
            flushed.append(max(depths))

    monkeypatch.setattr("farkle.pipeline.stages.sweep_tasks.solve_piece", solve)
    monkeypatch.setattr(Location, "make_durable", make_durable)
    farkle("solve", config, "--workers", 2)
    assert max(ahead) == 2


def test_a_block_depends_on_every_task_whose_chunks_it_reads(solved):
    table = solved(**SMALL_THREE)
    layout, needs, written_by, read = table.layout, {}, {}, set()

    class Recording(StoredTable):
        def read(self, spec, region):
            values = super().read(spec, region)
            read.update(chunk.key for chunk in spec.chunks_in(region) if spec.holds_chances and values.size)
            return values

        def write(self, *arguments):
            pass

    for task in sweep_graph(table, LAST_SWEEP, range(layout.depths)):
        needs[task.key] = set(task.dependencies).union(*(needs[key] for key in task.dependencies))
        if task.func is sweep_piece:
            read.clear()
            solve_piece(Recording(table.location, layout), LAST_SWEEP, piece := task.args[3])
            assert {written_by[key] for key in read} <= needs[task.key]
            written_by |= {chunk.key: task.key for chunk in layout.chunks_of(piece)}
    assert len(read) > 3
