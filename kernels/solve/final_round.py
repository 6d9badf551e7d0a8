"""Solve the final round, in which each remaining player has one turn to pass the leader.

A state is the leading score, how many players are tied on it, and the scores of those still to
play. Its chances are one per remaining player and, last, the present leaders' together. Scores
here are in steps. A *round* holds the states of some remaining players: [ties - 1, leading score, chance].
Its last number of ties stands for all higher ones.

The mover's own score matters only as the place where the turn starts, since a farkle loses whatever
it is. So one backward pass gives the state for every score of the mover's at once. A turn with
several layers undoes that, for a lift can carry the mover past the leader before a farkle. Each score then
takes a pass.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import NEVER, START, STEP, Rules, Steps, lifts_followed, to_steps, turn_graph
from farkle.kernels.turn import Chances, Integers, Stored, chances_of
from farkle.kernels.turn.batch import play_layers, turns_from
from farkle.kernels.turn.exits import LayerExits

_BATCH = 16  # turns handed to the pass together


class Chaser(NamedTuple):
    """A player who has yet to take their last turn."""

    score: Steps
    at_risk: bool  # see `Seat.at_risk`


@dataclass(frozen=True)
class Leads:
    """A range of leading scores. Past it, scores stop growing if `capped`, and are safe if not."""

    first: int
    count: int
    capped: bool

    @property
    def scores(self) -> range:
        return range(self.first, self.first + self.count)

    def nobody_left(self) -> Chances:
        """Make the round in which everybody has played."""
        return np.ones((1, self.count, 1))


def leads_from(rules: Rules, first: int, count: int) -> Leads:
    """Make a range of `count` leading scores, cut short at the cap."""
    if rules.score_cap is not None and first + count > rules.score_cap // STEP:
        return Leads(first, rules.score_cap // STEP - first + 1, capped=True)
    return Leads(first, count, capped=False)


def _cap(rules: Rules, leads: Leads) -> int:
    """The cap in steps. One beyond the leads does not count, since the scores may have been shifted past it."""
    return to_steps(rules.cap) if leads.capped else NEVER


def by_final_scores(
    leads: Leads, after: Stored, positions: Integers, ties: Integers, levels: Integers
) -> tuple[Chances, Integers]:
    """List the chances by the score that the mover ends on, for many last turns.

    `after` has the round that follows each of some positions. Each turn has a position, so many tied leaders, and the
    index of their score. Returns [turn, (behind, level, one step ahead, ...), chance], and each turn's last row.
    """
    most_ties, last_lead = after.shape[1], leads.count - 1
    last_rows = 1 + np.maximum(last_lead - levels, int(not leads.capped))
    chances = np.zeros((len(positions), last_rows.max() + 1, after.shape[-1] + 1))
    chances[:, 0, 1:] = after[positions, np.minimum(ties, most_ties) - 1, levels]
    level = after[positions, np.minimum(ties + 1, most_ties) - 1, levels]
    chances[:, 1, 0], chances[:, 1, 1:] = level[:, -1] / (ties + 1), level
    chances[:, 1, -1] *= ties / (ties + 1)
    higher = np.minimum(levels[:, None] + np.arange(1, last_rows.max()), last_lead)
    ahead = after.reshape(-1, after.shape[-1]).take(positions[:, None] * most_ties * leads.count + higher, axis=0)
    chances[:, 2:, 0], chances[:, 2:, 1:-1] = ahead[..., -1], ahead[..., :-1]
    return chances, last_rows


def last_turn_lines(rules: Rules, leads: Leads, after: Stored, is_leader: NDArray[np.bool_]) -> Chances:
    """Make the lines of last turns against the first of some leads: [position, row, mover's farkle count, seat].

    `after` is the round that follows, as in `long_final_round`. is_leader: [position, opponent]. The mover's seat
    is last.
    """
    positions, ties = np.arange(len(after)), is_leader.sum(axis=1)
    ends, _ = by_final_scores(leads, after, positions, ties, 0 * positions)
    lines = np.empty((*ends.shape[:2], rules.farkle_counts, is_leader.shape[1] + 1))
    # The leaders' joint chance is shared equally; whoever has finished behind them has none.
    lines[..., :-1] = ends[:, :, None, -1:] * (is_leader / ties[:, None])[:, None, None]
    lines[..., : ends.shape[-1] - 2] = ends[:, :, None, 1:-1]
    lines[..., -1] = ends[:, :, None, 0]
    return lines


def last_turn_exits(
    rules: Rules, leads: Leads, levels: Integers, scores: Integers, at_risk: Any, layers: int
) -> Integers:
    """List where last turns lead, in the rows of `by_final_scores`: [turn, layer, field of `LayerExits`]."""
    cap = _cap(rules, leads)
    lifts = turn_graph(rules).lift * np.arange(layers)
    bases = 1 + np.minimum(scores[:, None] + lifts, cap) - (leads.first + levels[:, None])
    penalties = np.asarray(at_risk)[..., None] * (to_steps(rules.penalty.points) if rules.penalty else 0)
    # `must_catch_up` makes no difference here: banking behind the leader loses just as a farkle does.
    exits = np.zeros((*bases.shape, len(LayerExits._fields)), np.int64)
    for field, column in enumerate((bases, to_steps(rules.min_bank), cap, NEVER, bases - penalties)):
        exits[..., field] = column
    return exits


_Ends = Callable[[Integers], tuple[Chances, Integers]]
"""Indices of leading scores -> a line for each, as `turns_from` takes them, and its last row."""

_Solved = Iterator[tuple[int, range, Chances]]
"""A lead, some of the mover's scores, and their chances."""


def _in_shared_passes(rules: Rules, leads: Leads, ends: _Ends, wanted: range, scores: range) -> _Solved:
    """Solve last turns with one pass for all of the mover's scores."""
    least, cap = max(rules.min_bank // STEP, 1), _cap(rules, leads)
    turns = []
    for lead in wanted:
        # Limits on the turn total depend on where the turn starts, so those who feel one get a pass
        # each: whoever needs less than `min_bank` to catch up, and under a cap whoever is below 0.
        behind = range(scores.start, min(scores.stop, lead))
        sharing = range(behind.start if cap == NEVER else max(behind.start, 0), min(behind.stop, lead - least + 1))
        not_sharing = (range(score, score + 1) for score in behind if score not in sharing)
        turns += [(lead, movers) for movers in (sharing, *not_sharing) if movers]
    for first in range(0, len(turns), _BATCH):
        batch = turns[first : first + _BATCH]
        levels, lowest, counts = np.array([(lead - leads.first, movers.start, len(movers)) for lead, movers in batch]).T
        played = turns_from(turn_graph(rules), *ends(levels), last_turn_exits(rules, leads, levels, lowest, False, 1))
        found = chances_of(played.outcomes(counts.max())[:, :, START], played.after_farkle[:, None])
        for (lead, movers), chances in zip(batch, found, strict=True):
            yield lead, movers, chances[: len(movers)]


def _in_layers(rules: Rules, leads: Leads, ends: _Ends, wanted: range, scores: range, at_risk: bool) -> _Solved:
    """Solve last turns that have layers. The turn from one score is also a later layer of those from lower ones."""
    graph = turn_graph(rules)
    for lead in wanted:
        behind = range(scores.start, min(scores.stop, lead))
        if not behind:
            continue
        width = min(len(behind), graph.lift)
        stops = range(behind.stop + lifts_followed(rules) * graph.lift, behind.start, -graph.lift)
        levels = np.full(width, lead - leads.first)
        exits = last_turn_exits(rules, leads, levels, np.arange(stops[-1] - width, stops[-1]), at_risk, len(stops))
        lines, last_rows = ends(levels)
        layers = (turns_from(graph, lines, last_rows, exits[:, [layer]]) for layer in reversed(range(len(stops))))
        for stop, chances in zip(stops, play_layers(layers), strict=True):
            if stop <= behind.stop:
                movers = range(max(stop - width, behind.start), stop)
                yield lead, movers, chances[-len(movers) :, 0, START]


def last_turns(
    rules: Rules, players: int, leads: Leads, after: Stored, ties: int, wanted: range, scores: range, at_risk: bool
) -> Chances:
    """Solve the mover's last turn: [mover's score, wanted leading score, chance]; 0 where the mover is not behind.

    `after` is the round that follows.
    """
    used = after.shape[-1] + 1
    widen = np.eye(used, players)  # unused seats stay 0, so that one compiled pass serves every level

    def ends(levels: Integers) -> tuple[Chances, Integers]:
        chances, last_rows = by_final_scores(leads, after[None], 0 * levels, np.full_like(levels, ties), levels)
        return (chances @ widen)[:, :, None], last_rows

    if turn_graph(rules).lift:
        solved = _in_layers(rules, leads, ends, wanted, scores, at_risk)
    else:
        solved = _in_shared_passes(rules, leads, ends, wanted, scores)
    chances = np.zeros((len(scores), len(wanted), used))
    for lead, movers, found in solved:
        chances[movers.start - scores.start : movers.stop - scores.start, lead - wanted.start] = found[:, :used]
    return chances
