"""Solving by reused policies, beside policy iteration with full passes."""

import numpy as np
import pytest
from support.commands import SMALL_THREE

from farkle.kernels.solve import block
from farkle.pipeline.stages.sweep_tasks import sources_of
from farkle.pipeline.store import LAST_SWEEP

TWO = {"rules": {"preset": "standard", "target": 2000}, "block_size": 12}
GAMES = [SMALL_THREE, {**SMALL_THREE, "precision": "single"}, TWO]


def solved_again(table, numbers, method=block.Method.REUSE):
    layout = table.layout
    work_list = table.read_records(layout.work_list(numbers))
    return block.solve_block(layout.lattice, numbers, work_list, layout.lanes, sources_of(table, LAST_SWEEP), method)


@pytest.mark.parametrize("config", GAMES, ids=["three", "three-single", "two"])
def test_both_ways_give_the_same_chances(config, solved):
    table = solved(**config)
    opening_block = (0,) * table.layout.players
    reused = solved_again(table, opening_block)
    iterated = solved_again(table, opening_block, block.Method.POLICY_ITERATION)
    double = table.layout.precision == "double"
    assert reused.regret <= (1e-12 if double else 1e-6)
    for rotation, chances in reused.chances.items():
        differences = np.abs(chances - iterated.chances[rotation])
        assert differences.mean() < (1e-10 if double else 1e-5)
        # In single precision a near-tie may go either way, which moves an opponent far more than the mover.
        assert differences.max() < (1e-9 if double else 2e-3)


def test_many_positions_share_a_policy_with_a_neighbour(solved, monkeypatch):
    table, pools = solved(**SMALL_THREE, precision="single"), []
    allocate = block.policies_for
    monkeypatch.setattr(block, "policies_for", lambda *arguments: pools.append(allocate(*arguments)) or pools[-1])
    solved_again(table, (0, 0, 0))
    slots = pools[0].of_position.reshape([table.layout.block_size] * 3)
    shares = (slots[:, :-1, :-1] == slots[:, 1:, :-1]) | (slots[:, :-1, :-1] == slots[:, :-1, 1:])
    assert (slots >= 0).all()
    assert shares.mean() > 1 / 3  # in so short a game, neighbours differ more than in a full one
