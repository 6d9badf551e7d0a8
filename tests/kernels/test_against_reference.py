"""The solver beside the literal reference solver, which shares no code with it."""

import random

import numpy as np
import pytest
from reference import Game
from support.random_rules import (
    NEAR_TIE,
    as_reference_position,
    random_game,
    stored_chances,
    verified_slack,
    with_newer_keys,
)

from farkle.advice.moves import advise, odds
from farkle.game.checks import ImpossiblePositionError, checked
from farkle.game.turn_state import TurnState
from farkle.kernels.game.ending import ending_of
from farkle.kernels.game.position import Seat, Situation
from farkle.pipeline.config import RunConfig

# With three players or more the reference may flip between pure choices for ever, where perfect play mixes them.
MOST_FLIP, MOST_FLIPPING_POSITIONS = 1e-3, 3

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
        (2, {"preset": "french-5000", "target": 700, "opening": 0, "scoring": {"custom": {"aabb": 250}}}),
        (4, {"preset": "minimal", "target": 300}),
        pytest.param(5, {"preset": "minimal", "target": 250}, marks=pytest.mark.slow),
        (3, {"preset": "go-farkle", "target": 600, "ending": "equal-turns", "dice": 5}),
        (3, {"preset": "minimal", "target": 450, "ending": "exact-target", "roll_hot_dice": True}),
        pytest.param(
            2,
            {"preset": "standard", "target": 700, "ending": "equal-turns", "penalty": PENALTY},
            marks=pytest.mark.slow,
        ),
        pytest.param(3, {"preset": "standard", "target": 800}, marks=pytest.mark.slow),
        pytest.param(4, {"preset": "standard", "target": 550}, marks=pytest.mark.slow),
        pytest.param(2, {"preset": "zilch", "target": 500, "penalty": PENALTY}, marks=pytest.mark.slow),
    ],
    ids=lambda value: f"{value['preset']}-{value['target']}" if isinstance(value, dict) else f"{value}p",
)
def test_every_position_of_a_small_game(players, rules, solved):
    table = solved(players=players, rules=rules, block_size=4)
    game, ours = Game(rules, players), stored_chances(table)
    theirs = game.solve()
    assert len(game.flipping) <= (0 if players == 2 else MOST_FLIPPING_POSITIONS)
    assert max(game.flipping.values(), default=0) <= MOST_FLIP
    for position, chances in theirs.items():
        # The reference is off by as much as it flips, but only in the positions from which play can get there.
        flips = [flip for later, flip in game.flipping.items() if can_lead_to(position[:players], later[:players])]
        tolerance = (5e-9 if players == 2 else NEAR_TIE) + max(flips, default=0)
        assert ours(position) == pytest.approx(chances, abs=tolerance), position
    best_replies = [game.turn(seats, ours)[0] for seats in theirs]
    np.testing.assert_allclose([ours(seats)[0] for seats in theirs], best_replies, rtol=0, atol=1e-9)


def can_lead_to(seats, later):
    """Whether, with some seat to move and without a penalty, no score would have to fall."""
    turned = (later[first:] + later[:first] for first in range(len(later)))
    return any(all(now.score <= then.score for now, then in zip(seats, each, strict=True)) for each in turned)


def as_situation(rules, position):
    seats, mover = (position[:-1], position[-1]) if ending_of(rules).equal_turns else (position, 0)
    return Situation(rules, tuple(Seat(*seat) for seat in seats), mover=mover)


def random_moments(rng, rules, starts, count):
    """Positions in mid-turn, some of them in the final round."""
    while count:
        start = as_situation(rules, rng.choice(starts))
        seats = list(start.seats)
        for seat in range(0 if rules.secure_straight and rng.random() < 0.2 else 1, len(seats)):
            if ending_of(rules).has_final_round and rng.random() < 0.25:
                seats[seat] = Seat(rules.capped(rules.target + 50 * rng.choice([0, 0, 1, 2, 9])))
        try:
            turn = rng.choice([(0, rules.dice), (50 * rng.randint(1, 12), rng.randint(1, rules.dice))])
            yield checked(TurnState(rules, tuple(seats), *turn, mover=start.mover))
        except ImpossiblePositionError:
            continue
        count -= 1


QUICK_SEEDS, SLOW_SEEDS = [*range(4), 100, 101], [*range(4, 16), *range(102, 114)]  # from 100, with the newer keys


@pytest.mark.parametrize("seed", [*QUICK_SEEDS, *(pytest.param(seed, marks=pytest.mark.slow) for seed in SLOW_SEEDS)])
def test_random_rules(seed, solved):
    rng = random.Random(seed)
    config = random_game(rng) if seed < 100 else with_newer_keys(rng, random_game(rng))
    table, rules = solved(**config), RunConfig(**config).rules
    game, ours = Game(config["rules"], config["players"]), stored_chances(table)
    starts, slack = game.positions(), verified_slack(table)

    def agree(found, expected, position):
        assert found[0] == pytest.approx(expected[0], abs=slack), position
        assert sum(found) == pytest.approx(1, abs=1e-9)
        if max(position.scores) >= rules.target or not table.mix(position.seats, position.mover):
            assert found == pytest.approx(expected, abs=slack + NEAR_TIE), position

    for seats in rng.sample(starts, min(len(starts), 40)):
        agree(ours(seats), game.turn(seats, ours), as_situation(rules, seats))
    for position in random_moments(rng, rules, starts, 25):
        agree(
            odds(table, position),
            game.turn(as_reference_position(position), ours, position.turn, position.dice),
            position,
        )
        roll = tuple(rng.randint(1, 6) for _ in range(position.dice))
        if position.dice == 6:
            roll = rng.choice([roll, (1, 2, 3, 4, 5, 6), (1,) * 6, (2, 2, 3, 3, 4, 6)])
        elif position.dice == 5:
            roll = rng.choice([roll, roll, (2, 2, 2, 4, 4), (3,) * 5]) if seed >= 100 else roll
        moves = {(move.hold.faces, move.then): move.chances for move in advise(table, position, roll).moves}
        expected = game.moves(as_reference_position(position), ours, position.turn, roll)
        assert moves.keys() == expected.keys(), (position, roll)
        for move, chances in moves.items():
            agree(chances, expected[move], position)
