"""A comparison plans perfect play a line at a time. That must be the play that a game gets, one turn at a time."""

import pytest
from support.games import strategies

from farkle.analysis.compare import compare
from farkle.strategies.strategy import Strategy

SHORT = {"preset": "standard", "target": 900}
GAMES = {
    "final-round": SHORT,
    "piggyback": SHORT | {"piggyback": True, "opening": 0},
    "offers-past-an-exact-target": SHORT | {"piggyback": True, "ending": "exact-target"},
    "forced-hot-dice": SHORT | {"roll_hot_dice": True, "penalty": {"farkles": 2, "points": 100, "floor": 0}},
    "secure-straight": SHORT | {"secure_straight": True, "score_cap": 3000},
    "extend-sets": SHORT | {"extend_sets": True, "ending": "exact-target"},
}


class OneAtATime(Strategy):
    def __init__(self, strategy):
        self.name, self._strategy = strategy.name, strategy

    def plan(self, situation):
        return self._strategy.plan(situation)


@pytest.mark.parametrize(
    "name", [name if name == "final-round" else pytest.param(name, marks=pytest.mark.slow) for name in GAMES]
)
def test_a_line_of_plans_plays_as_single_plans_do(name, solved):
    table = solved(rules=GAMES[name], block_size=8)
    rules, (optimal, rival) = table.layout.rules, strategies(table, "optimal", "threshold:400")
    assert compare(rules, optimal, rival) == pytest.approx(compare(rules, OneAtATime(optimal), rival), abs=1e-10)
    assert compare(rules, rival, optimal) == pytest.approx(compare(rules, rival, OneAtATime(optimal)), abs=1e-10)
