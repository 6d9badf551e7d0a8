"""The cuts and forecasts that make a solve faster change nothing that `verify`, which takes none of them, can see."""

import numpy as np
import pytest
from support.commands import farkle

from farkle.kernels.compile.jit import kernel
from farkle.kernels.game import Lattice, least_risks, turn_graph
from farkle.kernels.solve.block import Method, method_for
from farkle.kernels.solve.penalty import forecast
from farkle.pipeline.config import RunConfig

HOT = {"preset": "kcd", "roll_hot_dice": True, "scoring": {"three_pairs": 750}}


def rules_of(keys):
    return RunConfig(rules=keys).rules


def test_forced_hot_dice_risk_a_farkle_in_every_roll_that_they_force():
    # Of 46,656 throws 1,080 farkle. Three pairs with no 1 or 5, 4 x 90 throws, can only be held whole.
    assert least_risks(turn_graph(rules_of(HOT))) == pytest.approx([0] * 5 + [1080 / (46656 - 360)], abs=1e-13)


@pytest.mark.parametrize("ending", ["immediate", "final-round"])
def test_a_forced_run_that_is_cut_short_loses_nothing(solved, ending):
    table = solved(rules=HOT | {"target": 3000, "ending": ending})
    found = farkle("verify", table.location, "--json").json
    assert max(found["regret"], found["residual"]) < 2e-12


def test_a_forecast_carries_a_sweeps_change_down_the_line():
    @kernel
    def forecast_from_python(now, previous, row, solved_row, slope_stop):
        forecast(now, previous, row, solved_row, slope_stop)

    def line(log_odds):
        return np.stack([1 / (1 + np.exp(log_odds)), 1 / (1 + np.exp(-log_odds))], axis=1)

    rows = np.arange(30) / 10
    for previous, true, slope_stop in (line(rows**2), line(rows**2 - 0.3), 0), (line(0 * rows), line(rows), 30):
        now = true.copy()
        now[:15] = np.nan
        forecast_from_python(now, previous, 4, 15, slope_stop)
        np.testing.assert_allclose(now[4], true[4], atol=1e-14)


@pytest.mark.parametrize(("target", "method"), [(10_000, Method.SECANT), (31_000, Method.REUSE)])
def test_two_players_are_not_solved_by_subtraction_where_a_chance_can_be_tiny(target, method):
    assert method_for(Lattice(rules_of({"preset": "standard", "target": target}), 2, 48), 8) is method
