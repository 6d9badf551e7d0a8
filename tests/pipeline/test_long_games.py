"""Penalties under which the sweeps settle slowly or never, and the bound on a table's error."""

import os

import numpy as np
import pytest
from reference import Game
from reference.outright import solve_outright
from support.commands import attempt, farkle, refusal, write_config
from support.random_rules import harsh_mix, stored_chances

from farkle.kernels.game import lattice
from farkle.pipeline.store import ERROR_LIMIT, RESIDUAL_GOAL, Header, Location, StoredTable


def penalty(farkles, points, floor):
    return {"penalty": {"farkles": farkles, "points": points, "floor": floor}}


DEEP_FLOOR = {"preset": "minimal", "target": 500, "dice": 5, "min_bank": 1000, **penalty(1, 1000, -5000)}
ONLY_STRAIGHTS = {"target": 1000, "ending": "immediate", "scoring": {"straight": 1500}, **penalty(3, 500, -1000)}
WIPED = {"preset": "minimal", "target": 1000, "bank_with_dice": 0, **penalty(1, 20000, 0)}
CHASING = {"preset": "minimal", "target": 500, "ending": "final-round", **penalty(1, 300, -300)}
SLOW_AT_FIRST = {43, 71}  # harsh mixes in which the first policies would never finish
TOO_LONG = {3, 16, 18, 21, 42, 45, 47, 59, 68, 86, 90, 91}  # among the first hundred harsh mixes


def largest_difference(table, rules):
    ours = stored_chances(table)
    theirs = solve_outright(Game(rules, 2), lambda position: ours(position)[0])
    return max(abs(ours(position)[0] - chance) for position, chance in theirs.items())


@pytest.mark.parametrize(
    ("rules", "scores", "win"),
    [
        pytest.param(DEEP_FLOOR, "0,0", 0.5090, marks=pytest.mark.slow),
        pytest.param(DEEP_FLOOR, "-5000,-5000", 0.5000, marks=pytest.mark.slow),
        pytest.param(ONLY_STRAIGHTS, "0,0", 0.5010, marks=pytest.mark.slow),
        (WIPED, "0,0", 0.5234),
    ],
)
def test_a_slow_game_gets_its_true_chances(rules, scores, win, solved):
    place = solved(rules=rules).location
    answer = farkle("odds", "--table", place, f"--scores={scores}", "--json")
    assert (answer.json["win"][0], answer.json["exact"]) == (pytest.approx(win, abs=5e-5), True)
    assert "not exact" not in answer.err
    farkle("verify", place)


@pytest.mark.slow
@pytest.mark.parametrize("seed", sorted({*range(int(os.environ.get("FARKLE_HARSH_MIXES", "10"))), *SLOW_AT_FIRST}))
def test_a_harsh_mix_equals_the_reference_or_is_too_long(seed, tmp_path):
    rules = harsh_mix(seed)
    result = attempt("solve", write_config(tmp_path, rules=rules), "--workers", 1)
    if result.status:
        assert "over 10,000,000 turns" in result.err.splitlines()[-1]
        assert seed in TOO_LONG
        return
    table = StoredTable.open(tmp_path / "table.zarr")
    assert not table.shortfall
    assert largest_difference(table, rules) <= 1e-8


@pytest.mark.slow
def test_the_reference_needs_no_good_first_guess():
    from_even = solve_outright(Game(WIPED, 2), lambda position: 0.5)
    by_repeating = Game(WIPED, 2).solve()
    assert from_even == pytest.approx({position: chances[0] for position, chances in by_repeating.items()}, abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize(
    "config",
    [
        {"rules": {"preset": "kcd", "target": 1500, "opening": 300, **penalty(1, 100, -300)}},
        {"rules": {"preset": "standard", "target": 1500, "ending": "equal-turns", **penalty(3, 500, 0)}},
        {"rules": {"preset": "secure-straight", "target": 3000, **penalty(2, 1000, 0)}},
        {"rules": {"preset": "kcd", "target": 600, **penalty(2, 200, 0)}, "players": 3},
    ],
)
def test_the_bound_holds_for_sweeps_that_are_stopped_early(config, solved, tmp_path, monkeypatch):
    settled = solved(**config, block_size=8)
    monkeypatch.setitem(RESIDUAL_GOAL, "double", 1e-5)
    monkeypatch.setitem(ERROR_LIMIT, "double", 0.1)
    farkle("solve", write_config(tmp_path, **config, block_size=8), "--workers", 1)
    early = StoredTable.open(tmp_path / "table.zarr")
    error = np.abs(early.read(early.layout.win, ()) - settled.read(settled.layout.win, ())).max()
    assert 1e-9 < error < Header.read(early.location).error_bound < 0.01


@pytest.mark.slow
def test_a_slow_game_that_is_too_large_to_solve_outright_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(lattice, "MOST_CHAIN_ENTRIES", 0)
    assert "too large to solve outright" in refusal("solve", write_config(tmp_path, rules=harsh_mix(12)))
    assert len(Header.read(Location.of(tmp_path / "table.zarr")).residuals) < 15


@pytest.mark.slow
def test_rare_banks_without_a_penalty_are_solved_to_the_end(solved):
    rules = {"preset": "minimal", "target": 1000, "dice": 5, "min_bank": 6500}
    assert largest_difference(solved(rules=rules), rules) <= 1e-8


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["immediate", "equal-turns"])
def test_the_estimate_holds_where_few_turns_can_be_banked(ending, solved):
    rules = DEEP_FLOOR | {"target": 300, "ending": ending, "penalty": None}
    question = ["odds", "--scores", "0,0,0", "--mover", 1, "--json", "--table"]
    estimate, exact = (farkle(*question, solved(rules=rules, players=players).location).json for players in (2, 3))
    assert estimate["win"] == pytest.approx(exact["win"], abs=0.02)


def test_rules_under_which_hardly_any_turn_can_be_banked_are_refused():
    rules = ["--rules", "minimal", "--set", "dice=5", "--set", "min_bank=20000", "--set", "target=1000"]
    assert "would never finish a game" in refusal("odds", *rules, "--scores", "0,0")


@pytest.mark.slow
def test_three_players_whose_sweeps_never_settle_are_told_so_in_every_answer(tmp_path):
    config, table = write_config(tmp_path, players=3, rules=CHASING), ["--table", tmp_path / "table.zarr"]
    status = farkle("solve", config, "--json").json
    assert (status["complete"], status["stalled"], status["exact"]) == (True, True, False)
    for question in (["odds"], ["advise", "--roll", "112346"]):
        answer = farkle(*question, *table, "--scores", "0,0,0", "--json").json
        assert not answer["exact"]
        assert "percentage points" in answer["notes"][0]
    in_words = farkle("odds", *table, "--scores", "0,0,0")
    assert "about 39%" in in_words.out
    assert "not exact" in in_words.err
    found = attempt("verify", tmp_path / "table.zarr", "--json").json
    assert found["regret"] <= status["regret"]
    assert found["residual"] <= status["error_bound"] < 1
    assert farkle("solve", config, "--json").json["sweep"] > status["sweep"] + 12


@pytest.mark.slow
def test_a_slow_game_is_compared_exactly(solved):
    table = solved(rules=DEEP_FLOOR).location
    found = farkle("compare", "optimal", "optimal", "--table", table, "--json").json
    assert found["win_first"] == pytest.approx(farkle("status", table, "--json").json["opening"][0], abs=1e-8)
    assert found["turns_first"] > 1000
