"""The engine, rule by rule, and beside the solver."""

import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product
from types import SimpleNamespace

import pytest
from support.commands import SMALL_THREE
from support.games import EVERY_RULE, SMALL_TWO, at, distinct_rolls, events_of, mean_results, played, strategies, warm
from support.random_rules import random_game

from farkle.advice.moves import advise, odds
from farkle.game.engine import Decision, Game, Roll
from farkle.kernels.errors import FarkleError
from farkle.kernels.game.position import Seat, opening_seats
from farkle.match.match import random_dice
from farkle.pipeline.config import PRESETS
from farkle.strategies.decide import decide
from farkle.text.announcements import announcements, warning

FARKLE = "223346"


def called_out(game, script):
    kinds = []
    for event in events_of(script):
        before, game = game, game.after(event)
        kinds += [made.kind for made in announcements(before, event, game, list("ABCD"[: len(game.seats)]))]
    return kinds


@pytest.mark.parametrize(
    ("scores", "script", "warned"),
    [
        ((9000, 10_000), "666223 666b", True),
        ((9000, 10_000), "666223 666r", False),
        ((9400, 10_000), "666223 666b", False),
        ((9000, 9950), "666223 666b", False),
        ((9000, 500, 10_000), "666223 666b", True),
    ],
)
def test_only_a_bank_that_loses_for_certain_is_warned_of(scores, script, warned):
    roll, decision = events_of(script)
    assert bool(warning(at("standard", *scores).after(roll), decision)) == warned


def test_a_turn_adds_up_and_banks():
    game = played(at("standard", 0, 0), "115236 115r 155 155r")
    assert (game.turn, game.dice, game.mover) == (450, 6, 0)
    game = played(game, "523346 5b")
    assert (game.seats, game.mover, game.turn) == ((Seat(500), Seat(0, on_board=False)), 1, 0)


@pytest.mark.parametrize(
    ("game", "script", "words"),
    [
        (at("standard", 0, 0), "115236 115b", "500 in one turn to get on the board"),
        (at("facebook", 900, 0), "115236 115b", "300 in one turn to bank"),
        (at("secure-straight", 9000, 10000), "115236 115b", "catch up with 10,000"),
        (at({"preset": "standard", "roll_hot_dice": True}, 0, 0), "123456 123456b", "hot dice must be rolled"),
        (at("standard", 0, 0), "115236 12r", "a 2 scores nothing in this roll"),
        (at("standard", 0, 0), "444236 44r", "it takes 4 4 4 for all of these to score"),
        (at("go-farkle", 0, 0), "444423 44r", "it takes 4 4 4 4 for"),
        (at("standard", 0, 0), "115236 111r", "does not have 1 1 1"),
        (at("standard", 0, 0), "115236 r", "nothing is no hold"),
        (at("go-farkle", 0, 0), "222236 222r", "keep a set whole, so it has to be 2 2 2 2"),
        (at("standard", 0, 0), "115236 115236", "showing first"),
        (at("standard", 0, 0), "1r", "no roll"),
        (at("standard", 0, 0), "115236 1r 115236", "this roll has 5"),
        (at("kcd", 3900, 0), "115236 1b 115236", "over"),
        (at("secure-straight", 0, 0), "444444 444444r", "win the game"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_illegal_moves(game, script, words):
    with pytest.raises(FarkleError, match=words):
        played(game, script)


def test_a_secure_straight_survives_a_farkle():
    game, script = at("secure-straight", 0, 0), f"115236 115r 555 555r 123456 123456r {FARKLE}"
    assert played(game, script).seats[0] == Seat(1000)
    assert called_out(game, script) == ["hot-dice", "secure-straight", "farkle"]


def test_the_penalty_falls_on_the_third_farkle():
    script = f"{FARKLE} " * 5
    assert played(at("facebook", 0, 0), script).seats == (Seat(-500), Seat(0, 2))
    assert called_out(at("facebook", 0, 0), script)[-2:] == ["farkle", "penalty"]


def test_the_final_round_gives_everyone_else_one_turn():
    game, script = at("standard", 9900, 9900, 9800), f"115236 1b 115236 1b {FARKLE}"
    assert played(game, script).result == (0.5, 0.5, 0)
    assert called_out(game, script) == ["bank", "final-round", "bank", "farkle", "tie"]
    assert played(game, "115236 1b 115236 1b 115236 115b").winners == (2,)


def test_six_of_a_kind_wins_even_in_the_final_round():
    game, script = at("secure-straight", 0, 10500, 0), "444444 444444b"
    assert played(game, script).winners == (0,)
    assert called_out(game, script) == ["instant-win", "win"]


@pytest.mark.parametrize("seed", [None, 7])
def test_the_dice_are_uniform_and_independent(seed):
    """Chi-squared over the 36 pairs, within a roll and between rolls. Fair dice pass 110 once in a billion."""
    game = at("standard", 0, 0)
    rolls = [random_dice(seed, thrown, game) for thrown in range(7201)]
    for pairs in (
        [roll[place : place + 2] for roll in rolls[1:] for place in (0, 2, 4)],
        [(roll[0], following[0]) for roll, following in pairwise(rolls)],
    ):
        counts, expected = Counter(pairs), len(pairs) / 36
        assert sum((counts[pair] - expected) ** 2 / expected for pair in product(range(1, 7), repeat=2)) < 110


def test_only_a_seed_repeats_the_dice():
    def thrown(seed):
        return [random_dice(seed, number, at("standard", 0, 0)) for number in range(8)]

    assert thrown(0) == thrown(0) != thrown(1)
    assert thrown(None) != thrown(None)


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 16))])
def test_the_engine_and_the_solver_agree_move_by_move(seed, solved):
    """Under random rules: the same legal moves, the same chances afterwards, and `optimal` takes the best."""
    rng, table = random.Random(seed), warm(solved(**random_game(random.Random(seed))))
    (optimal,) = strategies(table, "optimal")
    for _ in range(30):
        game = Game.start(table.layout.rules, opening_seats(table.layout.rules, table.layout.players))
        while not game.winners:
            roll = tuple(rng.choices(range(1, 7), k=game.dice))
            roll = rng.choice([roll] * 6 + [(1, 2, 3, 4, 5, 6), (2,) * 6]) if game.dice == 6 else roll
            advice, mover, game = advise(table, game.state, roll), game.mover, game.after(Roll(roll))
            moves = {Decision(move.hold.faces, move.then): move.chances for move in advice.moves}
            allowed = {
                (h.faces, then) for h in game.holds for then in ("roll", "bank") if not game.state.obstacle(h, then)
            }
            assert allowed == moves.keys()
            promised = advice.after_farkle
            if moves:
                assert moves[decide(optimal, game, rng.random)][0] == pytest.approx(advice.moves[0].win, abs=1e-9)
                decision, promised = rng.choice(list(moves.items()))
                game = game.after(decision)
            found, place = (game.result, mover) if game.winners else (odds(table, game.state), mover - game.mover)
            assert found[place] == pytest.approx(promised[0], abs=1e-6 if len(found) > 2 else 1e-9)


def assert_optimal_play_gives_the_opening(table, games):
    rules, players = table.layout.rules, table.layout.players
    opening = table.position(opening_seats(rules, players))
    results = mean_results(rules, strategies(table, "optimal") * players, games, seed=1)
    errors = [
        (result - chance) / (chance * (1 - chance) / games) ** 0.5
        for result, chance in zip(results, opening, strict=True)
    ]
    print(f"opening {opening}, played {results}, standard errors {errors}")
    assert max(map(abs, errors)) < 4


@pytest.mark.parametrize(
    "config", [SMALL_TWO, *(pytest.param(game, marks=pytest.mark.slow) for game in (SMALL_THREE, EVERY_RULE))]
)
def test_optimal_play_gives_the_opening_chances(config, solved):
    assert_optimal_play_gives_the_opening(solved(**config), games=600)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(
    ("changes", "games"),
    [pytest.param({"target": 2000}, 600, marks=pytest.mark.slow), pytest.param({}, 5000, marks=pytest.mark.full_size)],
    ids=["short", "full"],
)
def test_optimal_play_gives_each_presets_opening_chances(preset, changes, games, solved):
    assert_optimal_play_gives_the_opening(solved(rules={"preset": preset, **changes}), games)


def test_optimal_mixes_as_the_table_says(solved):
    table = warm(solved(**SMALL_THREE))
    lattice, (optimal,) = table.layout.lattice, strategies(table, "optimal")
    seats = next(seats for seats in product(map(lattice.seat_at, range(lattice.size)), repeat=3) if table.mix(seats))
    plan = optimal.plan(Game.start(table.layout.rules, seats).state)
    assert plan.otherwise[0] == table.mix(seats).weight
    mixed, planned = 0, SimpleNamespace(plan=lambda _: plan, graph=optimal.graph, spends_uses=False)
    for turn, dice in product(range(0, 2000, 50), range(1, 7)):
        game = replace(Game.start(table.layout.rules, seats), turn=turn, hand=dice)
        for roll, _ in distinct_rolls(dice) if turn >= 50 * (6 - dice) else ():
            shown = game.after(Roll(roll))
            made = {decide(planned, shown, lambda draw=draw: draw) for draw in (0, 1)} if shown.roll else {}
            if len(made) > 1 and mixed < 20:
                mixed += 1
                assert made == {(m.hold.faces, m.then) for m in advise(table, game.state, roll).moves if m.share}
    assert mixed
