import json

import pytest
from support.commands import ROOT, farkle, refusal
from support.games import EVERY_RULE

import farkle as api

(KNOWN,) = json.loads((ROOT / "tests/more-reference-values.json").read_text())["best_reply"]
SHORT = {"preset": "standard", "target": 900}
GAMES = {
    "final-round": SHORT,
    "exact-target": SHORT | {"ending": "exact-target"},
    "equal-turns": SHORT | {"ending": "equal-turns"},
    "every-rule": EVERY_RULE["rules"]
    | {"target": 450, "score_cap": 600, "penalty": {"farkles": 2, "points": 100, "floor": 0}},
    "piggyback": SHORT | {"piggyback": True},
    "piggyback-exact": SHORT | {"piggyback": True, "ending": "exact-target"},
    "unlike-dice": {"preset": "kcd", "target": 1000, "dice_sets": "favourable:2,devils-head/even"},
}


def test_the_reference_value():
    found = farkle("compare", "best-reply", KNOWN["against"], "--rules", KNOWN["rules"], "--json").json
    for key in ("win_first", "win_second"):
        assert found[key] == pytest.approx(KNOWN[key], abs=KNOWN["tolerance"])
    question = ["--rules", KNOWN["rules"], "--scores", "0,0", "--against", KNOWN["against"], "--json"]
    assert farkle("odds", *question).json["win"][0] == pytest.approx(KNOWN["win_first"], abs=KNOWN["tolerance"])


@pytest.mark.parametrize(
    "name", [name if name == "final-round" else pytest.param(name, marks=pytest.mark.slow) for name in GAMES]
)
def test_it_gains_nothing_against_perfect_play_and_something_against_a_habit(name, solved):
    table = api.open_table(solved(rules=GAMES[name]).location.folder)
    assert table.compare("best-reply", "optimal")[:2] == pytest.approx(table.compare("optimal")[:2], abs=1e-9)
    reply, perfect = (table.compare(first, "threshold:300") for first in ("best-reply", "optimal"))
    assert reply.win_first > perfect.win_first + 1e-5
    assert reply.win_second > perfect.win_second + 1e-5
    assert table.odds([0, 0], mover=1, against="threshold:300")[0] == pytest.approx(reply.win_first, abs=2e-9)
    if name != "unlike-dice":
        assert table.compare("threshold:300", "best-reply").win == pytest.approx(1 - reply.win)


def test_advice_allows_for_a_users_strategy(solved):
    table = api.open_table(solved(rules=SHORT).location.folder)
    reckless = api.from_rule(lambda situation, turn, dice_left: turn >= 5000)
    assert (
        table.advise([500, 800], "15", turn=250, against=reckless)[0].win
        > table.advise([500, 800], "15", turn=250)[0].win
    )
    last_turn = [500, 1000], "15234"
    assert table.advise(*last_turn, turn=50, against=reckless) == table.advise(*last_turn, turn=50)


def test_it_needs_one_known_opponent():
    assert "only for `farkle compare`" in refusal("compare", "best-reply", "best-reply")
    assert "only for `farkle compare`" in refusal("simulate", "best-reply", "one-roll")
    assert "for two players, not 3" in refusal("odds", "--scores", "0,0,0", "--against", "one-roll")
