"""Badges: the solver, the advice, the engine and the evaluators, beside the reference solver and each other."""

import random
from itertools import islice
from math import sqrt

import numpy as np
import pytest
import reference
from support.commands import farkle
from support.games import faces, mean_results, random_games, rules_of, strategies, warm

from farkle.advice.moves import advise, odds
from farkle.analysis.compare import compare
from farkle.analysis.playbook import Playbook
from farkle.game.engine import Decision, Game, IllegalMoveError, Roll
from farkle.kernels.evaluate import playout
from farkle.kernels.game import Seat, face_of, graph_with_uses, kind_of, legal_holds, opening_seats
from farkle.kernels.game.choice_arrays import choice_arrays
from farkle.strategies.registry import recipes

slow = pytest.mark.slow


def match(badges, target=600, **more):
    return {"preset": "kcd", "target": target, "badges": badges, **more}


MATCHES = [
    match("silver-resurrection/silver-warlord"),
    match("gold-doppelganger/silver-transmutation", opening=300),
    match("silver-balatro/priest", dice_sets="devils-head:2/devils-head", dice=5),
    pytest.param(match("tin-fortune/gold-swap-out", 500, min_bank=150, dice=5), marks=slow),
    pytest.param(
        match("gold-transmutation/gold-headstart", dice_sets="devils-head/odd:2", split_sets=False), marks=slow
    ),
    pytest.param(match("tin-warlord/tin-warlord", must_hold_all=True, min_bank=200), marks=slow),
    pytest.param(
        match("emperor/tin-resurrection", 1100, dice_sets="devils-head/ordinary", wild_jokers=True), marks=slow
    ),
    pytest.param(match("silver-swap-out/tin-defence", 400, dice_sets="pie/ordinary", dice=5), marks=slow),
]
each_match = pytest.mark.parametrize("rules", MATCHES, ids=lambda rules: rules["badges"])


def reference_dice(game, kinds):
    return tuple(reference.die(game.dice_set.kinds[kind].weights, game.dice_set.kinds[kind].joker) for kind in kinds)


def named(action, dice, marks):
    return action, tuple(sorted(zip(dice, map(face_of, marks), strict=True)))


def our_name(game, move):
    return named(
        move.then.replace("badge", "use"), reference_dice(game, map(kind_of, move.hold.faces)), move.hold.faces
    )


def their_moves(theirs, game):
    roll, dice = tuple(map(face_of, game.roll)), reference_dice(game, map(kind_of, game.roll))
    moves = theirs.moves(game.state.scores, game.mover, game.state.uses, game.turn, roll, dice)
    return {named(move.action, move.dice, move.faces): win for move, win in moves.items()}


@each_match
def test_every_move_has_the_reference_solvers_chance(rules, solved):
    table, theirs = warm(solved(rules=rules)), reference.BadgeGame(rules)
    assert farkle("verify", table.location, "--json").json["ok"]
    assert tuple(seat.score for seat in opening_seats(table.layout.rules, 2)) == theirs.opening_scores
    seen = set()
    for game in islice(random_games(table.layout.rules, random.Random(0)), 150):
        state = game.state
        place = state.scores, game.mover, state.uses, game.turn
        if not game.roll and not game.stays:
            hand = reference_dice(game, game.dice_set.kinds_in(game.hand))
            assert odds(table, state)[0] == pytest.approx(theirs.turn(*place, hand), abs=1e-9)
        if not game.roll:
            continue
        moves = advise(table, state, game.roll).moves
        assert {our_name(game, move): move.win for move in moves} == pytest.approx(their_moves(theirs, game), abs=1e-9)
        seen |= {move.then for move in moves}
    assert "badge" in seen


@each_match
def test_each_move_leads_to_a_game_with_the_chance_that_was_advised(rules, solved):
    table = warm(solved(rules=rules))

    def chance_of(seat, game):
        if game.winners:
            return game.result[seat]
        found = advise(table, game.state, game.roll).moves[0].chances if game.roll else odds(table, game.state)
        return found[seat != game.mover]

    for game in islice(random_games(table.layout.rules, random.Random(1)), 60):
        for move in advise(table, game.state, game.roll).moves if game.roll else ():
            after = game.after(Decision(move.hold.faces, move.then))
            assert chance_of(game.mover, after) == pytest.approx(move.win, abs=1e-9), move


@each_match
def test_games_and_comparisons_give_the_opening_chance(rules, solved):
    table, games = solved(rules=rules), 600
    rules, (perfect, beginner) = table.layout.rules, strategies(table, "optimal", "threshold:300")
    chance = table.position(opening_seats(rules, 2))[0]
    assert compare(rules, perfect, perfect).win_first == pytest.approx(chance, abs=1e-9)
    assert mean_results(rules, [perfect] * 2, games, 0)[0] == pytest.approx(chance, abs=2 / sqrt(games))
    assert compare(rules, perfect, beginner).win_first > chance > compare(rules, beginner, perfect).win_first


@slow
@each_match
@pytest.mark.parametrize("names", [("optimal", "optimal"), ("max-points", "optimal")], ids="-".join)
def test_simulated_games_and_their_luck_agree_with_the_comparison(rules, names, solved):
    table, count = warm(solved(rules=rules)), 40_000
    book = Playbook(recipes(names, table.layout.rules, 2, lambda _: table), judge=table)
    games = book.new_games(np.random.PCG64(0).random_raw(count))
    book.play(games, 0, 1, lambda _: None)
    wins, exact = games.states[:, playout.MOVER] == 0, compare(table.layout.rules, *strategies(table, *names))
    assert wins.mean() == pytest.approx(exact.win_first, abs=2 / sqrt(count))
    assert games.states[:, playout.TURNS].mean() == pytest.approx(exact.turns_first, rel=0.02)
    adjusted = wins - games.luck[:, 0]
    assert adjusted.mean() == pytest.approx(exact.win_first, abs=4 * adjusted.std() / sqrt(count) + 1e-6)
    assert adjusted.std() < (1e-5 if names[0] == "optimal" else 0.2)


@pytest.mark.parametrize(
    ("badge", "dice", "roll", "points"),
    [
        ("carpenter", "ordinary", "35", 200),
        ("priest", "devils-head", "357", None),
        ("emperor", "devils-head", "117", 3000),
    ],
)
def test_a_joker_stands_in_a_set_and_not_in_a_formation(badge, dice, roll, points):
    rules = rules_of(match(f"{badge}/none", dice_sets=f"{dice}:6")).for_seat(0)
    assert {hold.faces: hold.points for hold in legal_holds(rules, faces(roll))}.get(faces(roll)) == points


def test_badges_that_differ_only_in_a_lower_layer_share_nothing_that_is_cached():
    graphs = [graph_with_uses(rules_of(match(f"{tier}-warlord/none")).for_seat(0)) for tier in ("tin", "gold")]
    assert [choice_arrays(graph).turn_percents.max() for graph in graphs] == [125, 200]


def test_a_warlords_bank_is_rounded_down_and_spends_the_use():
    rules = rules_of(match("tin-warlord/none", 2000))
    game = Game.start(rules, opening_seats(rules, 2)).after(Roll(faces("333526")))
    assert game.after(Decision(faces("3335"), "badge")).seats[0] == Seat(400, spent=1)  # 350 x 1.25


@pytest.mark.parametrize(
    ("badges", "roll", "move", "problem"),
    [
        ("none/tin-fortune", "122346", ("2", "badge"), "no badge to use"),
        ("tin-fortune/none", "122346", ("22", "badge"), "Tin Fortune cannot be used on 2 2"),
        ("tin-fortune/tin-defence", "122346", ("2", "badge"), "no badge to use"),
        ("tin-resurrection/none", "122346", ("1", "farkle"), "no farkle"),
        ("tin-resurrection/none", "223346", ("2", "bank"), "is a farkle"),
    ],
)
def test_an_illegal_use_is_refused(badges, roll, move, problem):
    rules = rules_of(match(badges))
    with pytest.raises(IllegalMoveError, match=problem):
        Game.start(rules, opening_seats(rules, 2)).after(Roll(faces(roll))).after(Decision(faces(move[0]), move[1]))


@pytest.mark.parametrize(
    ("badge", "dice_set", "dice"),
    [
        pytest.param("gold-fortune", "weighted,favourable:2", 5, marks=slow),
        pytest.param("gold-fortune", "odd:2", 5, marks=pytest.mark.full_size),
        pytest.param("gold-fortune", "odd:3", 6, marks=pytest.mark.full_size),
        pytest.param("silver-fortune", "devils-head:2", 6, marks=pytest.mark.full_size),
        pytest.param("gold-swap-out", "even:2,lucky", 5, marks=pytest.mark.full_size),
    ],
)
def test_too_many_rerolls_give_a_marked_estimate(badge, dice_set, dice, solved):
    """These are the games behind the figures in docs/loaded-dice.md."""
    written = match(f"{badge}/none", dice_sets=f"{dice_set}/ordinary", dice=dice)
    table, theirs = warm(solved(rules=written)), reference.BadgeGame(written)
    games = list(islice(random_games(table.layout.rules, random.Random(0)), 1500))
    found = odds(table, games[0].state)
    assert not found.exact
    assert "estimates" in found.notes[0]
    assert found[0] == pytest.approx(theirs.turn((0, 0), 0, (1, 0)), abs=0.0051)
    losses = []
    for game in (game for game in games if game.uses):
        expected = their_moves(theirs, game)
        losses.append(max(expected.values()) - expected[our_name(game, advise(table, game.state, game.roll).moves[0])])
    assert np.mean(losses) < 0.0004
    assert max(losses) < 0.017
