"""`verify` passes sound tables and fails altered ones."""

import numpy as np
import pytest
import zarr
from support.commands import SMALL_PENALTY, SMALL_THREE, attempt, copy_of, farkle

from farkle.pipeline.stages.verify import sample_of
from farkle.pipeline.store.header import Checkpoint
from farkle.pipeline.store.layout import LAST_SWEEP
from farkle.pipeline.store.location import Location

SINGLE = {**SMALL_THREE, "precision": "single"}


def altered(table, folder, index, change, array="win"):
    """What `verify` says of a copy in which one entry was rewritten, with a valid checksum."""
    stored = zarr.open_array(copy_of(table, folder) / array, mode="r+")
    stored[index] = change(stored[index])
    result = attempt("verify", folder / "table.zarr", "--json")
    assert (result.status, result.json["ok"]) == (1, False)
    return result


def test_a_table_with_mixed_cycles_is_sound(solved):
    table = solved(**SMALL_THREE)
    status = farkle("status", table.location, "--json").json
    assert status["mixed_cycles"] > 0
    assert status["unsettled_cycles"] == 0
    verdict = farkle("verify", table.location, "--json").json
    assert max(verdict["regret"], verdict["residual"], verdict["sum_error"]) <= 1e-9


def test_single_precision_is_sound_by_its_own_limits(solved):
    status = farkle("status", solved(**SINGLE).location, "--json").json
    assert (status["mixed_cycles"] > 0, status["unsettled_cycles"]) == (True, 0)
    verdict = farkle("verify", solved(**SINGLE).location, "--json").json
    assert 1e-9 < verdict["regret"] <= 1e-5
    assert verdict["relative_regret"] <= 1e-2


# Nothing banks to the opening position, so only its own turn can show these up.
@pytest.mark.parametrize("shift", [(1e-8, -1e-8, 0), (-1e-8, 0, 1e-8), (0, 1e-8, -1e-8), (0, 0, 1e-8)])
def test_a_slightly_wrong_chance_fails(shift, solved, tmp_path):
    result = altered(solved(**SMALL_THREE), tmp_path, (0, 0, 0), lambda chances: chances + shift)
    assert 1e-9 < result.json["residual"] < 2e-8
    assert "scores 0,0,0" in result.err


@pytest.mark.parametrize("config", [SMALL_THREE, SINGLE], ids=["double", "single"])
def test_two_opponents_swapped_fail(config, solved, tmp_path):
    result = altered(solved(**config), tmp_path, (0, 0, 0), lambda chances: chances[[0, 2, 1]])
    assert result.json["residual"] > 0.01


def test_a_table_of_all_ones_fails(solved, tmp_path):
    assert altered(solved(**SMALL_THREE), tmp_path, ..., lambda chances: 1).json["sum_error"] == 2


def test_a_wrong_final_round_fails(solved, tmp_path):
    unused_by_others = (0, 1, 0, -1)
    result = altered(solved(**SMALL_THREE), tmp_path, unused_by_others, lambda pair: pair[::-1], "final_round/1/win")
    assert result.json["residual"] > 0.9


def test_a_wrong_chance_under_a_penalty_fails(solved, tmp_path):
    altered(solved(**SMALL_PENALTY), tmp_path, (3, 1, 5, 0), lambda chances: np.add(chances, (1e-7, -1e-7)))


def test_a_wrong_mix_fails(solved, tmp_path):
    table = solved(**SMALL_THREE)
    location, layout = Location.of(copy_of(table, tmp_path)), table.layout
    for depth in range(layout.depths):
        found = Checkpoint.read(location, layout.checkpoint_group(depth))
        mixes = [(position, mix._replace(weight=float(mix.weight < 0.5))) for position, mix in found.mixes]
        found.model_copy(update={"mixes": mixes}).write(location, layout, LAST_SWEEP, depth)
    assert attempt("verify", location, "--json").json["residual"] > 1e-6


def test_a_sample_says_so_repeats_and_finds_a_fault_that_is_widespread(solved, tmp_path):
    table = solved(**SMALL_THREE)
    first, again, whole = (farkle("verify", table.location, "--sample", n, "--json").json for n in (5, 5, 10**6))
    assert first == again
    assert (first["sample"], first["checked"], whole["sample"], whole["checked"]) == (True, 5, False, first["blocks"])
    stored = zarr.open_array(copy_of(table, tmp_path) / "win", mode="r+")
    stored[...] = stored[...] + np.array([1e-6, -1e-6, 0])
    assert "FAILED, in a sample of 5 of" in attempt("verify", tmp_path / "table.zarr", "--sample", 5).out


@pytest.mark.parametrize("count", [2, 5, 6, 40, 1012])
def test_a_sample_reaches_every_depth_that_it_can_however_small(count):
    by_depth = [[(depth, number) for number in range(size)] for depth, size in enumerate([1, 10, 1000, 1, 1])]
    drawn = sample_of(by_depth, count)
    assert len(set(drawn)) == count
    assert len({depth for depth, _ in drawn}) == min(count, 5)
