"""Find the play that makes the most points per turn in the long run, with no target and no opponents.

It is the same pass as for winning, with points, in steps, in place of chances. Under a penalty the
run of farkles carries over, and each count is worth something relative to a count of 0.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game import (
    MAX_TURN_STEPS,
    NEVER,
    START,
    STEP,
    Rules,
    Seat,
    Steps,
    lifts_followed,
    overrun,
    to_steps,
    turn_graph,
    turn_reach,
)
from farkle.kernels.turn import Chances, TurnValues, bank_array, first_totals
from farkle.kernels.turn.batch import turns_from
from farkle.kernels.turn.exits import LayerExits
from farkle.kernels.turn.offers import without_even_tail

_TOLERANCE = 1e-12  # steps per turn
_ROUNDS = 100


class Solitaire(NamedTuple):
    points_per_turn: float | None  # None for dice with which it pays to roll on for longer than a turn is followed
    # [farkles in a row][state - 1]: the turn total from which to bank; None where one always rolls
    thresholds: list[list[int | None]]
    plans: list[Plan]  # by farkles in a row


def _endless(rules: Rules) -> Rules:
    """Take out what only ends a game. A set that would win is worth what its dice score otherwise."""
    sets: dict[str, object] = {}
    for key in ("five_of_a_kind", "six_of_a_kind"):
        worths = getattr(rules.scoring, key)
        sets[key] = None if worths in ("win", None) else tuple(0 if worth == "win" else worth for worth in worths)
    return rules.model_copy(
        update={"ending": "immediate", "rounds": None, "scoring": rules.scoring.model_copy(update=sets)}
    )


def _outcomes(rules: Rules, after_farkle: Chances, floor: float, totals: int) -> tuple[Chances, Chances]:
    """Play the turn of each farkle count. Returns its outcomes, and [farkle count, total]: the next layer's worth."""
    graph, exits = turn_graph(rules), []
    latest = Steps(totals + turn_reach(graph) - 1)
    for lifts in range(lifts_followed(rules) + 1):
        safe, least = lifts * graph.lift, to_steps(Seat(0).least_bank(rules, after_lift=lifts > 0))
        exits.append(LayerExits(safe, least, latest, NEVER, farkle_row=safe, farkle_count=1))
    # A row is the steps that the turn has made, and its two columns are for a bank and for a farkle.
    steps, endings = np.arange(safe + latest + 1), np.column_stack([np.full_like(after_farkle, floor), after_farkle])
    lines = steps[:, None, None] + endings[:, None, :, None]
    turns = turns_from(graph, lines, steps[-1], np.array([exits] * len(lines)))
    return turns.outcomes(totals), first_totals(turns.lifted, totals)[:, :, 0, 0]


@cache
def best_solitaire(rules: Rules) -> Solitaire:
    """Solve the game for points alone, by policy iteration over the farkle counts."""
    rules = _endless(rules)
    counts = rules.farkle_counts
    totals = min(turn_reach(turn_graph(rules)), MAX_TURN_STEPS // 2) + rules.min_bank // STEP
    lost = np.zeros(counts)
    lost[-1] = rules.penalty.points // STEP if rules.penalty else 0
    # The pass keeps its values above 0, so every ending is raised by the most that a farkle can cost.
    floor = lost[-1]
    worth, gain = np.zeros(counts), -np.inf
    for _ in range(_ROUNDS):
        after_farkle = np.roll(worth, -1) - lost
        outcomes, lifted = _outcomes(rules, after_farkle + floor, floor, totals)
        farkles = outcomes[:, 0, START, 1]
        steps = outcomes[:, 0, START, 0] - (1 - farkles) * floor - farkles * lost
        # gain + worth[count] = steps + (chance of a farkle) x worth[count + 1], with worth[0] = 0
        system = np.eye(counts) - farkles[:, None] * np.roll(np.eye(counts), 1, axis=1)
        system[:, 0] = 1
        previous, (gain, *others) = gain, np.linalg.solve(system, steps)
        worth = np.array([0, *others])
        if gain - previous <= _TOLERANCE:
            break
    banks = (outcomes[..., 1] == 0) & (outcomes[..., 0] == np.arange(totals)[:, None] + floor)
    thresholds = [list(map(_threshold, by_total.T)) for by_total in banks]
    worths = outcomes[..., 0] + outcomes[..., 1] * (after_farkle + floor)[:, None, None]
    is_endless = (
        turn_reach(turn_graph(rules)) > totals and not banks[:, totals // 2 :, turn_graph(rules).bank_mask].all()
    )
    return Solitaire(
        None if is_endless else STEP * float(gain),
        thresholds,
        list(map(Plan, worths, banks, np.ascontiguousarray(lifted))),
    )


def _threshold(banks: NDArray[np.bool_]) -> int | None:
    """Find the turn total, in points, from which the player always banks."""
    return STEP * (int(np.flatnonzero(~banks)[-1]) + 1) if banks[-1] else None


@cache
def offers_for_points(rules: Rules) -> NDArray[np.bool_]:
    """Say which offers make more points than a fresh turn: [total, state - 1]; the last row holds for higher totals."""
    rules = _endless(rules)
    graph, least = turn_graph(rules), to_steps(Seat(0).least_bank(rules))
    points = np.arange(2 * overrun(graph) + least, dtype=float)[:, None, None]
    bank = bank_array(points, least, len(points))
    rolling = TurnValues(graph, bank, bank, np.zeros(1)).own_chances(overrun(graph))[-1]
    return without_even_tail(rolling > rolling[0, START])
