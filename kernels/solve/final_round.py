"""Solve the final round, in which each remaining player has one turn to pass the leader.

A state is the leading score, how many players are tied on it, and the scores of those still to
play. Its chances are one per remaining player and, last, the present leaders' together. Scores
here are in steps.

The mover's own score matters only as the place where the turn starts, since a farkle loses whatever
it is. So one backward pass gives the state for every score of the mover's at once. A turn with
several layers undoes that, for a lift can carry the mover past the leader before a farkle. Each score then
takes a pass.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from farkle.kernels.game import NEVER, START, STEP, Rules, Steps, lifts_followed, to_steps, turn_graph
from farkle.kernels.turn import Chances, Integers, Stored, Turns, bank_array, chances_of, rows_from
from farkle.kernels.turn.batch import play_layers

ByTies = Callable[[int], Stored]
"""Number of tied leaders -> [leading score, chance], for the players after the mover."""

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

    def nobody_left(self, _ties: int) -> Chances:
        return np.ones((self.count, 1))


def leads_from(rules: Rules, first: int, count: int) -> Leads:
    """Make a range of `count` leading scores, cut short at the cap."""
    if rules.score_cap is not None and first + count > rules.score_cap // STEP:
        return Leads(first, rules.score_cap // STEP - first + 1, capped=True)
    return Leads(first, count, capped=False)


def by_final_score(leads: Leads, after: ByTies, ties: int, lead: int) -> Chances:
    """List the chances by the score that the mover ends on: [behind, level, one step ahead, ...][chance]."""
    level = lead - leads.first
    *others, tied = after(ties + 1)[level]
    ahead = rows_from(after(1), level + 1, max(leads.count - level - 1, not leads.capped))
    chances = np.zeros((2 + len(ahead), len(others) + 2))
    chances[0, 1:] = after(ties)[level]
    chances[1] = [tied / (ties + 1), *others, tied * ties / (ties + 1)]
    chances[2:, :-1] = np.roll(ahead, 1, axis=-1)
    return chances


def _cap(rules: Rules, leads: Leads) -> int:
    """The cap in steps. One beyond the leads does not count, since the scores may have been shifted past it."""
    return to_steps(rules.cap) if leads.capped else NEVER


def _banks(rules: Rules, ends: Chances, behind: int | Integers, cap: int, most_behind: int) -> Chances:
    """Build the bank array of movers who are so many steps behind. `ends` is from `by_final_score`.

    `must_catch_up` makes no difference here: banking behind the leader loses just as a farkle does.
    """
    least = to_steps(rules.min_bank)
    return bank_array(ends[:, None], 1 - behind, least, cap, totals=max(most_behind + len(ends) - 1, least + 1, 2))


def _in_shared_passes(
    rules: Rules, by_lead: dict[int, Chances], scores: range, cap: int
) -> Iterator[tuple[int, range, Chances]]:
    """Solve last turns with one pass for all of the mover's scores. Yields a lead, scores and their chances."""
    least = max(rules.min_bank // STEP, 1)
    turns = []
    for lead in by_lead:
        # Limits on the turn total depend on where the turn starts, so those who feel one get a pass
        # each: whoever needs less than `min_bank` to catch up, and under a cap whoever is below 0.
        behind = range(scores.start, min(scores.stop, lead))
        sharing = range(behind.start if cap == NEVER else max(behind.start, 0), min(behind.stop, lead - least + 1))
        alone = (range(score, score + 1) for score in behind if score not in sharing)
        turns += [(lead, movers) for movers in (sharing, *alone) if movers]
    for first in range(0, len(turns), _BATCH):
        batch = turns[first : first + _BATCH]
        ends = np.array([rows_from(by_lead[lead], 0, len(by_lead[batch[0][0]])) for lead, _ in batch])
        deficits = [lead - movers.start for lead, movers in batch]
        banks = np.array([_banks(rules, *turn, cap, max(deficits)) for turn in zip(ends, deficits, strict=True)])
        totals = max(len(movers) for _, movers in batch)
        limits, lengths = np.full(len(batch), NEVER), np.full(len(batch), banks.shape[1])
        outcomes = Turns(turn_graph(rules), banks, banks, ends[:, 0], limits, lengths).outcomes(totals)[:, :, START]
        for (lead, movers), chances in zip(batch, chances_of(outcomes, ends[:, :1]), strict=True):
            yield lead, movers, chances[: len(movers)]


def _in_layers(
    rules: Rules, by_lead: dict[int, Chances], scores: range, cap: int, at_risk: bool
) -> Iterator[tuple[int, range, Chances]]:
    """Solve last turns that have layers. The turn from one score is also a later layer of those from lower ones."""
    graph = turn_graph(rules)
    penalty = to_steps(rules.penalty.points) if rules.penalty and at_risk else 0
    for lead, ends in by_lead.items():
        behind = range(scores.start, min(scores.stop, lead))
        if not behind:
            continue
        width = min(len(behind), graph.lift)
        stops = range(behind.stop + lifts_followed(rules) * graph.lift, behind.start, -graph.lift)
        deficits = [lead - np.minimum(np.arange(stop - width, stop), cap) for stop in stops]
        layers = (_layer(rules, ends, deficit, cap, penalty) for deficit in deficits)
        for stop, chances in zip(stops, play_layers(layers), strict=True):
            if stop <= behind.stop:
                movers = range(max(stop - width, behind.start), stop)
                yield lead, movers, chances[-len(movers) :, 0, START]


def _layer(rules: Rules, ends: Chances, behind: Integers, cap: int, penalty: int) -> Turns:
    bank, farkled = _banks(rules, ends, behind, cap, behind.max()), ends.take(1 - behind - penalty, axis=0, mode="clip")
    limits, lengths = np.full(len(bank), NEVER), np.full(len(bank), bank.shape[1])
    return Turns(turn_graph(rules), bank, farkled[:, None, None], farkled, limits, lengths)


def last_turns(
    rules: Rules, players: int, leads: Leads, after: ByTies, ties: int, wanted: range, scores: range, at_risk: bool
) -> Chances:
    """Solve the mover's last turn: [mover's score, wanted leading score, chance]; 0 where the mover is not behind."""
    used = after(1).shape[-1] + 1
    widen = np.eye(used, players)  # unused seats stay 0, so that one compiled pass serves every level
    by_lead = {lead: by_final_score(leads, after, ties, lead) @ widen for lead in wanted}
    if turn_graph(rules).lift:
        solved = _in_layers(rules, by_lead, scores, _cap(rules, leads), at_risk)
    else:
        solved = _in_shared_passes(rules, by_lead, scores, _cap(rules, leads))
    chances = np.zeros((len(scores), len(wanted), used))
    for lead, movers, found in solved:
        chances[movers.start - scores.start : movers.stop - scores.start, lead - wanted.start] = found[:, :used]
    return chances


def chances_on_demand(rules: Rules, players: int, leads: Leads, chasers: tuple[Chaser, ...], most_ties: int) -> ByTies:
    """Work out the chances of these remaining players, for 1 to `most_ties` leaders, with no table."""
    if not chasers:
        return leads.nobody_left
    after = chances_on_demand(rules, players, leads, chasers[1:], most_ties + 1)
    score, at_risk = chasers[0]
    by_ties = {
        ties: last_turns(rules, players, leads, after, ties, leads.scores, range(score, score + 1), at_risk)[0]
        for ties in range(1, most_ties + 1)
    }
    return by_ties.__getitem__
