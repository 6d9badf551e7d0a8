"""`import farkle`, beyond the manual's examples."""

import inspect
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from support.games import SMALL_TWO

import farkle


def test_the_library_is_quiet_unless_asked(tmp_path, capfd):
    table = farkle.solve("kcd", set={"target": 300, "opening": 100}, output=tmp_path)
    assert capfd.readouterr() == ("", "")
    assert (table.rules.target, table.rules.opening) == (300, 100)
    assert farkle.open_table("kcd", set={"target": 300, "opening": "100"}).place == table.place
    farkle.solve(tmp_path, progress=True)
    assert "already done" in capfd.readouterr().err


@pytest.mark.parametrize("from_score", [0, 1000])
def test_a_random_strategy_is_refused(from_score, solved):
    generator = np.random.default_rng(0)

    def moody(situation):
        noise = generator.random((len(situation.totals), 6)) * (situation.scores[1] >= from_score)
        return situation.totals + noise, situation.totals >= 300

    with pytest.raises(farkle.FarkleError, match="moody gave two different answers"):
        farkle.open_table(solved(**SMALL_TWO).location.url).compare(moody, "threshold:300")


@dataclass
class Cautious:
    """A strategy that cannot be hashed."""

    least: int

    def __call__(self, situation):
        return situation.totals, situation.totals >= self.least


WRONG = [
    *(None, True, -1, 0, 1.5, 10**30, float("nan"), float("inf"), 1j, object(), print, Path("nowhere")),
    *("", "word", "no\0where", "x" * 5000, "two\nlines", "os:sep", b"kcd"),
    *([], [None], [0, "0"], [[0], [0]], [10**30, 0], [-50, 0], {0, 50}, {}, {1: 2}, {"target": {(1,): 2}}),
    *({"rules": 1}, {"rules": {1: 2}}, {"dice_sets": object()}, np.zeros((2, 2)), np.array(1), np.array(["a", "b"])),
]
TINY = {"preset": "kcd", "target": 200, "piggyback": True}


def good_calls(table):
    """Every function and method of the API, with arguments that are right."""
    # Either of these two keeps the game short while the other is wrong.
    short = {"rules": {"rules": {"preset": "kcd", "target": 500}}, "set": {"target": 500}}
    return {
        farkle.choose: {"own": "odd", **short},
        farkle.env: short,
        farkle.gym_env: short,
        farkle.solve: {"config": table.place},
        farkle.open_table: {"place": table.place},
        farkle.from_rule: {"banks": max},
        farkle.Table: {"lookup": table._lookup},
        table.odds: {"scores": [0, 0]},
        table.advise: {"scores": [0, 0], "roll": "115234"},
        table.advise_on_offer: {"scores": [0, 100], "total": 100, "dice": 5},
        table.compare: {"first": "one-roll", "second": "one-roll"},
        table.simulate: {"games": 100},
        table.to_xarray: {},
    }


def called(function, given):
    given = dict(given)
    seats = [given.pop("seats", "one-roll"), "one-roll"] if function.__name__ == "simulate" else []
    return function(*seats, **given)


@pytest.mark.slow
def test_any_wrong_argument_gives_a_result_or_a_farkle_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = farkle.solve(TINY, output="tiny.zarr")
    calls, others = good_calls(table), {}
    public = {name for name in [*farkle.__all__, *vars(farkle.Table)] if not name.startswith("_")}
    assert public - {function.__name__ for function in calls} == {"FarkleError", "Move", "Plan", "Situation"}
    for function, good in calls.items():
        called(function, good)
        for name in inspect.signature(function).parameters:
            for value in [*WRONG, table]:
                if name == "scheduler" and isinstance(value, str):
                    continue  # it would be taken for a host, and called
                try:
                    called(function, good | {name: value})
                except farkle.FarkleError:
                    pass
                except Exception as error:
                    others[f"{function.__name__}({name}={value!r:.30})"] = f"{error!r:.100}"
    assert not others, "\n".join(f"{call}: {error}" for call, error in others.items())


def test_a_wrong_argument_is_named_and_unusual_right_ones_are_taken(solved):
    table = farkle.open_table(solved(**SMALL_TWO).location.url)
    with pytest.raises(farkle.FarkleError, match="`first` takes a strategy's name") as refused:
        table.compare(table, "optimal")
    assert refused.value.field == "first"
    with pytest.raises(farkle.FarkleError, match="`on_board` takes True or False, not 'no'"):
        table.odds([0, 0], on_board=["no", "no"])
    assert table.advise(np.array([500.0, 0]), iter([1, 5, 2]), np.int16(300)) == table.advise([500, 0], 152, 300)
    assert table.compare(Cautious(300), "one-roll") == table.compare(Cautious(300).__call__, "one-roll")
