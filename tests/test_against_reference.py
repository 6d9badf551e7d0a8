"""The solver beside the literal reference solver, which shares no code with it."""

import random

import numpy as np
import pytest
from reference import Game
from support import farkle

from farkle.advice.moves import advise, odds
from farkle.game.turn_state import ImpossiblePositionError, Position
from farkle.kernels.game.rules import Seat
from farkle.pipeline.config import RunConfig
from farkle.pipeline.store.header import Header

# With three players or more, a near-tie of one player's can move the others by far more than it moves them.
NEAR_TIE = 2e-5


def stored_chances(table):
    """`values` for the reference solver."""
    lattice = table.layout.lattice
    everything = table.chances((slice(None),) * lattice.players).astype(float)
    return lambda seats: tuple(everything[*(i for seat in seats for i in (lattice.index_of(seat), seat.farkles))])


def reference_game(table):
    return Game(table.layout.rules.model_dump(mode="json"), table.layout.players)


PENALTY = {"farkles": 2, "points": 100, "floor": -100}


@pytest.mark.parametrize(
    ("players", "rules"),
    [
        (2, {"preset": "standard", "target": 1200}),
        (2, {"preset": "go-farkle", "target": 1000, "score_cap": 1200}),
        (2, {"preset": "kcd", "target": 500, "opening": 200, "penalty": PENALTY}),
        # From below 0 the capped turn total falls short of the cap, and only a straight gets there.
        pytest.param(
            2,
            {
                "preset": "secure-straight",
                "target": 600,
                "opening": 200,
                "score_cap": 900,
                "penalty": PENALTY,
                "scoring": {"straight": 300},
            },
            marks=pytest.mark.slow,
        ),
        (3, {"preset": "standard", "target": 400, "opening": 0, "ending": "immediate"}),
        (3, {"preset": "secure-straight", "target": 1000}),
        (4, {"preset": "minimal", "target": 300}),
        pytest.param(3, {"preset": "standard", "target": 800}, marks=pytest.mark.slow),
        pytest.param(4, {"preset": "standard", "target": 550}, marks=pytest.mark.slow),
        pytest.param(2, {"preset": "zilch", "target": 500, "penalty": PENALTY}, marks=pytest.mark.slow),
    ],
    ids=lambda value: f"{value['preset']}-{value['target']}" if isinstance(value, dict) else f"{value}p",
)
def test_every_position_of_a_small_game(players, rules, solved):
    table = solved(players=players, rules=rules, block_size=4)
    game, ours = reference_game(table), stored_chances(table)
    theirs = game.solve()
    # Where the reference flips between pure choices for ever, it is off by as much as it flips.
    tolerance = (5e-9 if players == 2 else NEAR_TIE) + max(game.flipping.values(), default=0)
    np.testing.assert_allclose(list(map(ours, theirs)), list(theirs.values()), rtol=0, atol=tolerance)
    best_replies = [game.turn(seats, ours)[0] for seats in theirs]
    np.testing.assert_allclose([ours(seats)[0] for seats in theirs], best_replies, rtol=0, atol=1e-9)


def random_game(rng):
    """Any mix of the rules, at a target small enough for the reference solver."""

    def points(low, high):
        return 50 * rng.randint(low // 50, high // 50)

    def sometimes(chance, value, otherwise=None):
        return value if rng.random() < chance else otherwise

    players = rng.choice([2, 2, 3, 3, 4])
    target = points(150, {2: 900, 3: 450, 4: 250}[players])
    scoring = {
        "one": points(50, 150),
        "five": sometimes(0.8, points(50, 100)),
        "triples": sometimes(0.9, [points(100, 500) for _ in range(6)]),
        "six_of_a_kind": sometimes(0.4, "win", sometimes(0.5, points(300, 900))),
        "straight": points(100, 600),
        "nothing": sometimes(0.25, points(50, 300)),
    }
    for key in ("four_of_a_kind", "five_of_a_kind", "low_straight", "high_straight", "three_pairs", "four_and_pair"):
        scoring[key] = sometimes(0.4, points(100, 700))
    penalty = {"farkles": rng.randint(1, 5 - players), "points": points(50, 200), "floor": points(-100, 0)}
    rules = {
        "target": target,
        "ending": rng.choice(["immediate", "final-round", "final-round"]),
        "opening": sometimes(0.5, points(50, target), 0),
        "min_bank": sometimes(0.4, points(100, 300), 0),
        "score_cap": sometimes(0.3 if players < 4 else 1, max(target, 300) + points(0, 300)),
        "penalty": sometimes(0.45 if players < 4 else 0, penalty),
        "scoring": scoring,
        **{key: rng.random() < 0.4 for key in ("must_catch_up", "roll_hot_dice", "split_sets", "secure_straight")},
    }
    return {"players": players, "rules": rules, "block_size": rng.randint(3, 8)}


def random_moments(rng, rules, starts, count):
    """Positions in mid-turn, some of them in the final round."""
    while count:
        seats = [Seat(*seat) for seat in rng.choice(starts)]
        for seat in range(0 if rules.secure_straight and rng.random() < 0.2 else 1, len(seats)):
            if rules.has_final_round and rng.random() < 0.25:
                seats[seat] = Seat(rules.capped(rules.target + 50 * rng.choice([0, 0, 1, 2, 9])))
        try:
            yield Position(rules, tuple(seats), *rng.choice([(0, 6), (50 * rng.randint(1, 12), rng.randint(1, 6))]))
        except ImpossiblePositionError:
            continue
        count -= 1


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 16))])
def test_random_rules(seed, solved):
    rng = random.Random(seed)
    config = random_game(rng)
    table, rules = solved(**config), RunConfig(**config).rules
    header = Header.read(table.location)
    game, ours = reference_game(table), stored_chances(table)
    starts = game.positions()
    assert header.tally.unsettled_cycles == 0
    assert config["players"] > 2 or not header.stalled
    if not header.stalled:
        farkle("verify", table.location)
    slack = 1e-9 + header.tally.regret

    def agree(found, expected, position):
        assert found[0] == pytest.approx(expected[0], abs=slack), position
        assert sum(found) == pytest.approx(1, abs=1e-9)
        if max(position.scores) >= rules.target or not table.mix(position.seats):
            assert found == pytest.approx(expected, abs=slack + NEAR_TIE), position

    for seats in rng.sample(starts, min(len(starts), 40)):
        agree(ours(seats), game.turn(seats, ours), Position(rules, tuple(Seat(*seat) for seat in seats)))
    for position in random_moments(rng, rules, starts, 25):
        agree(odds(table, position), game.turn(position.seats, ours, position.turn, position.dice), position)
        roll = tuple(rng.randint(1, 6) for _ in range(position.dice))
        if position.dice == 6:
            roll = rng.choice([roll, (1, 2, 3, 4, 5, 6), (1,) * 6, (2, 2, 3, 3, 4, 6)])
        moves = {(move.hold.faces, move.then): move.chances for move in advise(table, position, roll).moves}
        expected = game.moves(position.seats, ours, position.turn, roll)
        assert moves.keys() == expected.keys(), (position, roll)
        for move, chances in moves.items():
            agree(chances, expected[move], position)
