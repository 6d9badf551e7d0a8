"""The solver's table of a turn's exits beside `after_turn`, and both beside the reference solver."""

import random

import numpy as np
import pytest
from reference import read_rules
from reference.endings import BeforeFinalRound
from reference.seats import after_farkle, banking
from support.random_rules import random_game, with_newer_keys

from farkle.kernels.game import (
    FARKLE,
    GOES_ON,
    HIGHEST_WIN,
    MOVER_WINS,
    STEP,
    WIN,
    Lattice,
    Seat,
    after_turn,
    ending_of,
    turn_graph,
)
from farkle.kernels.turn import first_totals, layer_exits, turn_values
from farkle.kernels.turn.values import FORBIDDEN
from farkle.pipeline.config import RunConfig

TOTALS = 40  # steps; more than any target or cap of a random game


def random_rules(seed):
    rng = random.Random(seed)
    config = with_newer_keys(rng, random_game(rng))
    return rng, config["players"], RunConfig(**config).rules, read_rules(config["rules"])


@pytest.mark.parametrize("seed", range(40))
def test_every_exit_is_the_row_of_the_seat_after_the_turn(seed):
    rng, players, rules, theirs = random_rules(seed)
    lattice, ending = Lattice(rules, players, 1), ending_of(rules)
    highest = rules.capped(rules.target + TOTALS * STEP)
    rows = np.arange(lattice.index_of(Seat(highest)) + 1.0)[:, None, None]  # a line that holds its rows' numbers
    for seat in lattice.numbered_seats:
        lead = rng.choice([None, rules.capped(rules.target + 100)]) if ending.has_final_round else None
        scores = [seat.score, lead or 0, *[0] * (players - 2)]
        exits = layer_exits(rules, seat, lattice.index_of, lead=lead)[0]
        farkled = after_turn(ending, seat, scores, 0, FARKLE)[0]
        assert farkled == Seat(*after_farkle(theirs, seat))
        assert (exits.farkle_row, exits.farkle_count) == (lattice.index_of(farkled), farkled.farkles)

        turn = turn_values(turn_graph(rules.for_seat(0)), [exits], rows.repeat(rules.farkle_counts, axis=1))
        banks = first_totals(turn.bank, TOTALS)[:, 0, 0]
        assert banks[0] == FORBIDDEN
        for steps in range(1, min(TOTALS, exits.limit + 1, exits.latest + 1)):
            banked = after_turn(ending, seat, scores, 0, steps * STEP)[0]
            score, allowed = banking(theirs, seat, np.array(steps * STEP), lead)
            assert banked == Seat(score)
            # A total that hits an exact target wins, however small it is.
            assert banks[steps] == (lattice.index_of(banked) if allowed or steps == exits.limit else FORBIDDEN)


@pytest.mark.parametrize("seed", range(40))
def test_reaching_the_target_leaves_the_last_turns_that_the_reference_gives(seed):
    _, players, rules, theirs = random_rules(seed)
    ending = ending_of(rules)
    for first in range(players):
        scores, others = [0] * players, (Seat(0),) * (players - 1)
        assert after_turn(ending, Seat(0), scores, first, WIN) == (Seat(0), (first + 1) % players, MOVER_WINS)
        assert after_turn(ending, Seat(0), scores, first, rules.target - STEP)[2] == GOES_ON

        seat, mover, standing = after_turn(ending, Seat(0), scores, first, rules.target)
        scores[first], last_turns = seat.score, 0
        while standing == GOES_ON and last_turns < players:
            _, mover, standing = after_turn(ending, Seat(0), scores, mover, FARKLE)
            last_turns += 1
        assert last_turns == len(BeforeFinalRound(theirs, None, others, None, first).waiting)
        assert standing == (HIGHEST_WIN if ending.has_final_round else MOVER_WINS)
