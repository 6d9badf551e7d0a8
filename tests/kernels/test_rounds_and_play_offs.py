"""The endings `rounds` and `play-off`, beside the reference solver, and the evaluators beside the solver."""

import random
from itertools import islice
from math import sqrt

import numpy as np
import pytest
import reference
from support.commands import farkle
from support.games import mean_results, random_games, rules_of, strategies, warm
from support.random_rules import as_reference_position, ending_mix, stored_chances

from farkle.advice.moves import advise, odds
from farkle.analysis.compare import compare
from farkle.analysis.playbook import Playbook
from farkle.game.engine import NOBODY, Game, Roll, Total
from farkle.kernels.evaluate import playout
from farkle.kernels.game import MOVER_WINS, opening_seats
from farkle.strategies.registry import recipes

slow, full_size = pytest.mark.slow, pytest.mark.full_size

SMALL = {"target": 250, "dice": 5, "scoring": {"one": 50, "triples": 100}}
ROUNDS, PLAY_OFF = SMALL | {"ending": "rounds", "rounds": 3}, SMALL | {"ending": "play-off"}
SEEDS = [0, 1, *(pytest.param(seed, marks=slow if seed in (3, 4, 7) else full_size) for seed in range(2, 16))]


def reference_game(written, players):
    return (reference.RoundsGame if "rounds" in written else reference.PlayOffGame)(written, players)


def require_same_moves(table, written, players, wanted=lambda state: True, moments=80):
    theirs, compared = reference_game(written, players), 0
    values = None if "rounds" in written else stored_chances(table)
    games = random_games(table.layout.rules, random.Random(0), players)
    for game in islice((game for game in games if wanted(game.state)), moments):
        state, position = game.state, as_reference_position(game.state)
        if game.roll:
            expected = {
                move: chances[0] for move, chances in theirs.moves(position, values, game.turn, game.roll).items()
            }
            advice = advise(table, state, game.roll)
            assert advice.exact
            assert {(move.hold.faces, move.then): move.win for move in advice.moves} == pytest.approx(
                expected, abs=1e-9
            )
            compared += 1
        elif not game.turn and not game.misses:
            assert odds(table, state)[0] == pytest.approx(theirs.turn(position, values)[0], abs=1e-9)
    assert compared > 10


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mix_has_the_reference_solvers_chances(seed, solved):
    written = ending_mix(seed)
    for players in (1, 2) if "rounds" in written and "dice_sets" not in written else (2,):
        table = warm(solved(rules=written, players=players))
        assert farkle("verify", table.location, "--json").json["ok"]
        require_same_moves(table, written, players)


@pytest.mark.parametrize(
    ("players", "more"),
    [(3, {}), pytest.param(4, {"opening": 100, "penalty": {"farkles": 2, "points": 50, "floor": -100}}, marks=slow)],
)
def test_the_last_round_is_exact_for_more_players(players, more, solved):
    written = ROUNDS | {"scoring": {"one": 50}} | more
    require_same_moves(warm(solved(rules=written)), written, players, lambda state: state.in_last_round, moments=60)


@full_size
@pytest.mark.parametrize("written", [ROUNDS, PLAY_OFF], ids=["rounds", "play-off"])
def test_the_estimate_for_three_is_marked_and_its_worst_move_is_small(written, solved):
    """These are the games behind the figures in docs/estimate.md."""
    written = written | {"scoring": {"one": 50}}
    table, theirs = warm(solved(rules=written)), reference_game(written, 3)
    values, losses, errors = None if "rounds" in written else theirs.solve().__getitem__, [], []
    games = random_games(table.layout.rules, random.Random(0), 3)
    for game in islice((game for game in games if game.roll and not game.state.in_last_round), 1000):
        true = theirs.moves(as_reference_position(game.state), values, game.turn, game.roll)
        best = advise(table, game.state, game.roll).moves[0]
        assert not best.exact
        losses.append(max(chances[0] for chances in true.values()) - true[best.hold.faces, best.then][0])
        errors.append(abs(best.win - true[best.hold.faces, best.then][0]))
    assert max(losses) < 0.012
    assert max(errors) < 0.05


@pytest.mark.parametrize("seed", SEEDS)
def test_games_comparisons_and_simulations_give_the_opening_chance(seed, solved):
    table = warm(solved(rules=ending_mix(seed)))
    rules, (perfect,) = table.layout.rules, strategies(table, "optimal")
    chance = table.position(opening_seats(rules, 2))[0]
    assert compare(rules, perfect, perfect).win_first == pytest.approx(chance, abs=1e-9)
    assert mean_results(rules, [perfect] * 2, 400, 0)[0] == pytest.approx(chance, abs=2 / sqrt(400))
    for names in (("optimal", "optimal"), ("threshold:100", "optimal"), ("max-points", "one-roll")):
        exact = compare(rules, *strategies(table, *names))
        wins, luck, turns = simulated(table, names, 20_000)
        assert wins.mean() == pytest.approx(exact.win_first, abs=2 / sqrt(len(wins)))
        assert (wins - luck).mean() == pytest.approx(
            exact.win_first, abs=4 * (wins - luck).std() / sqrt(len(wins)) + 1e-6
        )
        assert turns.mean() == pytest.approx(exact.turns_first, rel=0.02)


def simulated(table, names, count):
    """The first seat's share of each game, its luck, and the turns."""
    book = Playbook(recipes(names, table.layout.rules, len(names), lambda _: table), judge=table)
    games = book.new_games(np.random.PCG64(0).random_raw(count))
    book.play(games, 0, 1, lambda _: None)
    states = games.states
    shares = book.ending.shares(playout.points_of(states[:, : len(names)]))[:, 0]
    wins = np.where(states[:, playout.PHASE] == MOVER_WINS, states[:, playout.MOVER] == 0, shares)
    return wins, games.luck[:, 0], states[:, playout.TURNS]


def test_a_player_alone_reaches_the_target_as_often_as_the_table_says(solved):
    table = warm(solved(rules=ROUNDS, players=1))
    chance = table.position(opening_seats(table.layout.rules, 1))[0]
    wins, luck, turns = simulated(table, ["optimal"], 20_000)
    assert wins.mean() == pytest.approx(chance, abs=2 / sqrt(len(wins)))
    assert wins - luck == pytest.approx(chance, abs=1e-5)
    assert set(turns) == {3}
    assert mean_results(table.layout.rules, strategies(table, "optimal"), 400, 0)[0] == pytest.approx(chance, abs=0.1)


@slow
@pytest.mark.parametrize("written", [ROUNDS, PLAY_OFF], ids=["rounds", "play-off"])
def test_the_estimate_beats_two_beginners_in_simulated_games(written, solved):
    wins, luck, _ = simulated(warm(solved(rules=written)), ["estimate", "threshold:50", "threshold:50"], 5000)
    assert wins.mean() > 0.36
    assert abs(luck.mean()) < 4 * luck.std() / sqrt(len(luck))


def after_totals(written, players, *totals):
    rules = rules_of(written)
    game = Game.start(rules, opening_seats(rules, players))
    for total in totals:
        game = game.after(Total(total) if total else Roll(()))
    return game


@pytest.mark.parametrize(
    ("written", "players", "totals", "winners"),
    [
        (ROUNDS, 1, (100, 0, 150), (0,)),
        (ROUNDS, 1, (100, 0, 100), (NOBODY,)),
        (ROUNDS, 2, (900, 0, 0, 0, 0), ()),
        (ROUNDS, 2, (900, 0, 0, 0, 0, 900), (0, 1)),
        (PLAY_OFF, 2, (300, 350), ()),
        (PLAY_OFF, 2, (300, 350, 100, 0), (0,)),
        (PLAY_OFF, 2, (300, 300), (0, 1)),
        (PLAY_OFF, 3, (300, 300, 350, 0), ()),
        (PLAY_OFF, 3, (300, 300, 350, 0, 50), (1, 2)),
    ],
)
def test_who_has_won(written, players, totals, winners):
    assert after_totals(written, players, *totals).winners == winners


def test_the_floor_must_allow_for_a_farkle_after_a_secure_straight_in_the_first_turn():
    written = {"preset": "secure-straight", "ending": "rounds", "rounds": 3, "opening": 500}
    penalty = {"farkles": 3, "points": 2000}
    assert rules_of(written | {"secure_straight": False, "penalty": penalty | {"floor": 0}})
    with pytest.raises(ValueError, match="out of reach: -2000"):
        rules_of(written | {"penalty": penalty | {"floor": 0}})
