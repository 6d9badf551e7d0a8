"""Answers for any number of seats, from the two-player table."""

import json
import random
import re
from itertools import combinations

import numpy as np
import pytest
from support.commands import ROOT, SMALL_THREE, farkle, refusal
from support.games import EVERY_RULE, SMALL_TWO, at, distinct_rolls, mean_results, strategies, warm

import farkle as api
from farkle.advice.moves import advise, odds
from farkle.advice.successors import TurnSuccessors
from farkle.benchmark.estimate import accuracy
from farkle.benchmark.single_moves import single_moves
from farkle.game.checks import seats_of
from farkle.game.engine import Total
from farkle.game.turn_state import TurnState
from farkle.kernels.solve.many_seats import chances_from_pairs
from farkle.pipeline.progress import SILENT

KNOWN = {case["name"]: case for case in json.loads((ROOT / "tests/more-reference-values.json").read_text())["cases"]}
KCD = {"rules": {"preset": "kcd", "target": 2000}}


def state(table, scores, turn=0, dice=6):
    return TurnState(table.layout.rules, seats_of(table.layout.rules, scores), turn, dice)


def test_the_final_round_of_five_is_exact(solved):
    case, table = KNOWN["five-final-round"], solved(rules="standard").location
    for question in case["odds"]:
        position = ["--scores", ",".join(map(str, question["scores"])), "--turn", question["turn"]]
        answer = farkle("odds", "--table", table, *position, "--dice", question["dice"], "--exact", "--json").json
        assert answer["win"] == pytest.approx(question["win"], abs=case["tolerance"])
        assert answer["exact"]


def test_the_odds_against_a_seat_add_up():
    # Seat 0 is at evens with seat 1 and wins three games in four against seat 2; seats 1 and 2 are at evens.
    pairs = {(0, 1): 0.5, (0, 2): 0.75, (1, 2): 0.5}
    unscaled = np.array([1 / (1 + 1 + 1 / 3), 1 / (1 + 1 + 1), 1 / (1 + 3 + 1)])
    assert chances_from_pairs(pairs, np.zeros(3)) == pytest.approx(unscaled / unscaled.sum())


def test_the_final_round_is_that_of_the_exact_table_also_before_it_begins(solved):
    two, three, rng = warm(solved(**SMALL_TWO)), warm(solved(**SMALL_THREE)), random.Random(0)
    for _ in range(30):
        scores = [50 * rng.randint(10, 39), *(50 * rng.choice([rng.randint(10, 39), 40, 44]) for _ in range(2))]
        asked = state(two, tuple(scores), 1500, 3)  # every bank reaches the target
        moves = [{(m.hold, m.then): m.chances for m in advise(table, asked, (1, 5, 2)).moves} for table in (two, three)]
        for move in moves[1]:
            if move[1] == "bank" or asked.in_final_round:
                assert moves[0][move] == pytest.approx(moves[1][move], abs=1e-8), scores


@pytest.mark.slow
@pytest.mark.parametrize("config", [SMALL_TWO, EVERY_RULE], ids=["standard", "every rule"])
def test_playing_out_only_what_matters_changes_nothing_for_eight(config, solved):
    table = warm(solved(**config))
    situation = state(table, (1200, 1400, 600, 1450, 0, 1300, 1400, 900))
    cut, whole = (TurnSuccessors.of(table, situation, 0, error).values().rolling(0) for error in (1e-9, -1))
    assert cut == pytest.approx(whole, abs=1e-8)
    assert cut.sum(axis=-1) == pytest.approx(1, abs=1e-12)


def test_it_loses_little_and_less_than_watching_only_the_leader(solved):
    found = accuracy(warm(solved(**SMALL_TWO)), warm(solved(**SMALL_THREE)), games=60)
    assert 0 < found.losses["advice"].per_game < 3e-4
    assert found.losses["estimate"].per_game < 3e-4
    assert found.losses["leader alone"].per_game > 3 * found.losses["estimate"].per_game
    assert 0 < found.mean_error < 0.01


def test_an_estimate_is_marked_and_can_be_refused(solved):
    table = solved(**SMALL_TWO).location
    question = ["--table", table, "--scores", "500,0,900,1200,650"]
    answer = farkle("odds", *question, "--json").json
    assert (answer["exact"], sum(answer["win"])) == (False, pytest.approx(1))
    assert len(re.findall(r"about \d+% to win", farkle("odds", *question).out)) == 5
    assert farkle("advise", *question, "--roll", "115236", "--json").json["exact"] is False
    advice = farkle("advise", *question, "--roll", "115236").out
    assert re.search(r"for an estimated chance of about \d+% to win", advice)
    assert "--players 5" in refusal("odds", *question, "--exact")
    assert "at most 5 players, not 6" in refusal("odds", "--table", table, "--scores", "0,0,0,0,0,0", "--exact")
    assert "--players 3" in refusal("advise", "--table", table, "--scores", "0,0,0", "--roll", "115236", "--exact")
    assert "give 2 to 8 scores" in refusal("odds", "--scores", ",".join("0" * 9))
    assert farkle("odds", "--table", table, "--scores", "0,0", "--json").json["exact"] is True


def test_an_exact_table_is_used_where_there_is_one(solved):
    two, three = solved(**SMALL_TWO), solved(**SMALL_THREE)
    farkle("tables", "add", three.location)
    answer = farkle("odds", "--table", two.location, "--scores", "0,500,900", "--json").json
    assert answer["win"] == list(odds(three, state(three, (0, 500, 900))))
    assert (answer["exact"], answer["final_round"]) == (True, False)


def test_from_python(solved):
    table = api.open_table(str(solved(**SMALL_TWO).location))
    assert (table.odds([0] * 5).exact, table.odds([0, 0]).exact) == (False, True)
    assert {move.exact for move in table.advise([0] * 5, "115236")} == {False}
    with pytest.raises(api.FarkleError, match="no finished 5-player table"):
        table.odds([0] * 5, exact=True)
    with pytest.raises(api.FarkleError, match="choose the strategy estimate"):
        table.simulate(*["optimal"] * 5)


def test_eight_tied_leaders_share_the_win():
    game = at("standard", *[9500] * 8)
    for _ in range(8):
        game = game.after(Total(500))
    assert game.result == (1 / 8,) * 8


def test_a_tie_with_six_leaders_is_worth_a_seventh(solved):
    table = solved(**SMALL_TWO)
    moves = advise(table, state(table, (1500, *[2000] * 6), 400, 2), (1, 3)).moves
    assert next(move.chances for move in moves if move.then == "bank") == pytest.approx([1 / 7] * 7)


@pytest.mark.slow
def test_seven_simulated_seats_agree_with_the_engine_and_share_every_win(solved):
    table = solved(rules={"preset": "standard", "target": 1000})
    names = ["estimate", *["threshold:300"] * 6]
    found = farkle("simulate", *names, "--table", table.location, "--games", 4000, "--seed", 0, "--json").json
    assert sum(found["win"]) == pytest.approx(1, abs=1e-12)
    by_engine = mean_results(table.layout.rules, strategies(table, *names), 1000, 0)
    assert by_engine == pytest.approx(found["win"], abs=4 * 0.014)


def test_the_computer_plays_the_advice_but_for_near_ties(solved):
    table, rng = warm(solved(**SMALL_TWO)), random.Random(1)
    (player,) = strategies(table, "estimate")
    for _ in range(10):
        asked = state(table, tuple(50 * rng.randint(10, 25) for _ in range(5)))
        assert player.plan(asked).worth[0, -1] == pytest.approx(odds(table, asked)[0], abs=0.02)


def test_a_bank_just_short_of_the_target_is_not_advised_before_three_rivals(solved):
    position = ["--scores", "0,1200,1200,1200", "--turn", 1600, "--roll", 123]
    found = farkle("advise", "--table", solved(**KCD).location, *position, "--json").json
    assert not found["exact"]
    assert [move["then"] for move in found["moves"]] == ["roll", "bank"]
    # These two are from the four-player table.
    assert [move["win"] for move in found["moves"]] == pytest.approx([0.2658, 0.1995], abs=0.005)


def test_eight_players_near_the_target_must_fail_in_turn(solved):
    found = farkle("odds", "--table", solved(rules="kcd").location, "--scores", ",".join(["3500"] * 8), "--json").json
    simulated = [0.60, 0.24, 0.09, 0.045, 0.016, 0.006, 0.002, 0.001]
    assert found["win"] == pytest.approx(simulated, abs=0.01)
    assert found["win"] == pytest.approx(simulated, rel=0.2)


def test_players_who_finish_with_a_fixed_chance_a_turn_are_estimated_closely():
    finishing = np.array([0.6, 0.3, 0.8, 0.5])
    chances = finishing[:, None] / (1 - np.outer(1 - finishing, 1 - finishing))
    pairs = {pair: chances[pair] for pair in combinations(range(4), 2)}
    in_a_lap = finishing * np.cumprod([1, *(1 - finishing[:-1])])
    assert chances_from_pairs(pairs, finishing) == pytest.approx(in_a_lap / in_a_lap.sum(), abs=0.005)


def test_a_player_who_is_sure_to_finish_leaves_nothing_to_those_after_them(solved):
    table = solved(rules={"preset": "kcd", "target": 1000, "scoring": {"nothing": 500, "three_pairs": 750}})
    found = odds(table, state(table, (0, 950, 950, 0)))
    assert found[0] + found[1] == pytest.approx(1)
    assert found[0] == pytest.approx(odds(table, state(table, (0, 950)))[0])


def test_the_worst_move_that_is_measured_is_one_that_advice_makes(solved):
    two, three = solved(**KCD), solved(players=3, **KCD)
    found = farkle("measure", "estimate", "--table", three.location, "--games", 8, "--positions", 40, "--json").json
    worst = found["all_over"]["worst_move"]
    asked, losses = state(two, tuple(worst["scores"]), worst["turn"], worst["dice"]), []
    for roll, _ in distinct_rolls(asked.dice):
        if moves := advise(warm(three), asked, roll).moves:
            advised = advise(warm(two), asked, roll).moves[0]
            losses += [moves[0].win - m.win for m in moves if (m.hold, m.then) == (advised.hold, advised.then)]
    assert 0 < worst["loss"] == pytest.approx(max(losses))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "players", "most"),
    [
        (KCD["rules"], 4, 0.015),
        ("kcd", 3, 0.01),
        ({"preset": "kcd", "target": 1500, "ending": "exact-target"}, 3, 0.025),
        (SMALL_TWO["rules"] | {"ending": "equal-turns"}, 3, 0.03),
        (SMALL_TWO["rules"], 3, 0.03),
    ],
    ids=["kcd for four", "kcd", "exact target", "equal turns", "final round"],
)
def test_no_single_move_loses_much_and_the_best_is_never_blamed(rules, players, most, solved):
    exact = solved(**SMALL_THREE) if rules == SMALL_THREE["rules"] else solved(rules=rules, players=players)
    found = single_moves(warm(solved(rules=rules)), warm(exact), 100, SILENT)
    assert 0 < found.worst_move.loss < most
    assert found.wrongly_blamed == 0
