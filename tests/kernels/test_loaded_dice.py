"""Loaded dice and jokers, beside the reference solver."""

import random
from itertools import combinations_with_replacement

import numpy as np
import pytest
import reference
from support.commands import farkle, refusal
from support.games import rules_of, warm
from support.random_rules import as_reference_position, random_game, stored_chances, with_newer_keys

from farkle.advice.moves import advise_on_offer, odds
from farkle.game.turn_state import TurnState
from farkle.kernels.game import JOKER, Offer, Seat, legal_holds, turn_graph


def with_dice(dice_sets, **more):
    return {"preset": "kcd", "dice_sets": dice_sets, **more}


def reference_hand(state):
    return tuple(reference.die(die.weights, die.joker) for die in state.dice_set.dice_in(state.hand))


@pytest.mark.parametrize(
    ("roll", "points"), [("722", 200), ("711", 1000), ("72346", 750), ("71", None), ("7", None), ("777", None)]
)
def test_a_joker_needs_a_combination_of_three_with_a_real_die(roll, points):
    faces = tuple(sorted(map(int, roll)))
    holds = {hold.faces: hold.points for hold in legal_holds(rules_of(with_dice("balatro:6")), faces)}
    assert holds.get(faces) == points


@pytest.mark.parametrize("preset", ["kcd", "secure-straight", "go-farkle", "zilch"])
def test_every_roll_with_jokers_has_the_reference_solvers_holds(preset):
    written = {"preset": preset, "dice_sets": "balatro:6"}
    rules, theirs = rules_of(written), reference.read_rules(written)
    for roll in combinations_with_replacement(range(1, JOKER + 1), 6):
        if 0 < roll.count(JOKER) < 4:
            ours = {hold.faces: reference.WIN if hold.wins else hold.points for hold in legal_holds(rules, roll)}
            assert ours == reference.holds(theirs, roll), roll


def test_three_favourable_dice_seldom_farkle():
    graph = turn_graph(rules_of(with_dice("favourable:6")))
    assert graph.farkle_chance(3) == pytest.approx((6**3 - 1 - 1 - 4**3) / 18**3)


def test_six_ordinary_dice_are_the_fair_game():
    assert rules_of(with_dice("ordinary:6")) == rules_of(with_dice("hugo:2/2-2-2-2-2-2")) == rules_of("kcd")


def test_dice_that_are_all_but_fair_give_the_fair_table(solved):
    """Their hands, choices and pass are those of loaded dice."""
    barely = {"weights": [10**9, *[10**9 - 1] * 5]}
    fair = solved(rules={"preset": "kcd", "target": 1000}).chances(0, (slice(None),) * 2)
    loaded = solved(rules=with_dice([[barely] * 2, [barely]], target=1000))
    for mover in (0, 1):
        np.testing.assert_allclose(loaded.chances(mover, (slice(None),) * 2), fair, rtol=0, atol=1e-8)


def random_set(rng, dice):
    die = {"weights": [rng.choice([1, 2, 3]), *(rng.choice([0, 1, 2, 3]) for _ in range(3)), rng.choice([1, 2]), 3]}
    return [die | {"joker": rng.random() < 0.4}] * rng.choice([1, 1, 2, dice - 1])


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_random_rules_and_dice(seed, solved):
    rng = random.Random(seed)
    config = with_newer_keys(rng, random_game(rng))
    players, rules = 2 if seed % 4 < 3 else 3, config["rules"]
    rules |= {"target": 300, "opening": min(rules["opening"], 200), "score_cap": rules["score_cap"] and 500}
    rules["dice_sets"] = [random_set(rng, rules["dice"]) for _ in range(2 if seed % 4 < 2 else 1)]
    table = solved(players=players, rules=rules, block_size=4, precision="single" if seed == 5 else "double")
    farkle("verify", table.location)
    game, ours, rules = reference.Game(rules, players), stored_chances(table), table.layout.rules
    tolerance = 1e-5 if seed == 5 else 2e-9
    for position in rng.choices(game.positions(), k=12):
        assert ours(position)[0] == pytest.approx(game.turn(position, ours)[0], abs=tolerance), position
        seats, mover = tuple(Seat(*seat) for seat in position[:players]), sum(position[players:])
        if rules.ending == "final-round" and rng.random() < 0.5:
            seats = (*seats[:-1], Seat(400))
        if rules.ending != "exact-target" or seats[0].score < 200:
            hand = rng.randint(1, rules.for_seat(mover).dice_set.full)
            state = TurnState(rules, seats, 100, hand, mover=mover)
            expected = game.turn(as_reference_position(state), ours, 100, reference_hand(state))
            assert odds(table, state)[0] == pytest.approx(expected[0], abs=tolerance), state


@pytest.mark.slow
def test_piggybacking_with_mixed_dice(solved):
    written = {"preset": "minimal", "target": 250, "piggyback": True, "dice_sets": "even"}
    table = warm(solved(rules=written))
    farkle("verify", table.location)
    rules = table.layout.rules
    game = reference.PiggybackGame(written)
    for hand in range(1, rules.dice_set.full + 1):
        seats = Seat(100), Seat(150)
        state = TurnState(rules, seats, 0, rules.dice_set.full, offer=Offer(100, hand))
        (taken,) = (move for move in advise_on_offer(table, state).moves if move.turn)
        expected = game.turn(100, 150, 0, 100, reference_hand(TurnState(rules, seats, 100, hand)))
        assert taken.win == pytest.approx(expected, abs=1e-9)
    question = ["advise", "--table", table.location, "--scores", "100,150", "--offer"]
    moves = farkle(*question, "100/ordinary,even", "--json").json["moves"]
    assert "take over 100 with 2 dice (even, ordinary)" in [move["action"] for move in moves]
    assert "must name those that are left" in refusal(*question, "100/2")


def test_dice_that_never_farkle_or_never_score():
    question = ["odds", "--rules", "kcd", "--scores", "0,0", "--mover", 1, "--set", "target=1000", "--json", "--set"]
    assert farkle(*question, "dice_sets=1-0-0-0-1-0:6/ordinary").json["win"] == pytest.approx([1, 0], abs=1e-12)
    assert "farkle so rarely" in refusal(*question, "dice_sets=1-0-0-0-1-0:6/ordinary", "--set", "ending=final-round")
    idle = "0-1-0-0-0-0:2,0-0-1-0-0-0:2,0-0-0-1-0-0:2"
    assert f"{idle} can never get on the board" in refusal(*question, f"dice_sets=odd/{idle}")
    assert "never hit" in refusal(*question, "dice_sets=pie:6/odd", "--set", "ending=exact-target")
    assert "no practical limit" in farkle("rules", "show", "kcd", "--set", "dice_sets=1-0-0-0-0-0:6").out
