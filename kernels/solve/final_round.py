"""The final round, in which each remaining player has one turn to pass the leader.

A state is the leading score, how many players are tied on it, and the scores of those still to
play. Its chances are one per remaining player and, last, the present leaders' together. Scores
here are in steps.

The mover's own score matters only as the place where the turn starts, since a farkle loses whatever
it is. So one backward pass gives the state for every score of the mover's at once. Secure straights
undo that, for they can carry the mover past the leader before a farkle: each score then takes a pass.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.hands import choices_of, steps_out_of_reach, straights_followed
from farkle.kernels.game.rules import STEP, Rules
from farkle.kernels.game.scoring import DICE
from farkle.kernels.turn.plain import FORBIDDEN, Chances, Stored, chances_of, play_turns, rows_from, six_dice_chances

Line = Callable[[int], Stored]
"""Number of tied leaders -> [leading score, chance], for the players after the mover."""

_HORIZON_ERROR = 1e-12
_BATCH = 16  # turns handed to the pass together


class Chaser(NamedTuple):
    """A player who has yet to take their last turn."""

    score: int
    at_risk: bool  # see `Rules.at_risk`


def safe_lead(rules: Rules, players: int) -> int:
    """The lead, in steps, beyond which a larger one is counted as no better.

    To matter, one turn must build that lead and another must wipe it out, so the error is at most
    the square of one turn's chance of scoring that much, for each opponent.
    """
    chance = sqrt(_HORIZON_ERROR / (players - 1))
    return steps_out_of_reach(choices_of(rules), chance) + rules.min_bank // STEP


@dataclass(frozen=True)
class Leads:
    """A run of leading scores. Past it, scores stop growing if `capped`, and are safe if not."""

    first: int
    count: int
    capped: bool

    @property
    def scores(self) -> range:
        return range(self.first, self.first + self.count)

    def nobody_left(self, _ties: int) -> Chances:
        return np.ones((self.count, 1))


def leads_from(rules: Rules, first: int, count: int) -> Leads:
    """That many leading scores, or those up to the cap."""
    if rules.score_cap is not None and first + count > rules.score_cap // STEP:
        return Leads(first, rules.score_cap // STEP - first + 1, capped=True)
    return Leads(first, count, capped=False)


def endings(leads: Leads, after: Line, ties: int, lead: int) -> Chances:
    """The chances by the score that the mover ends on: [behind, level, one step ahead, ...][chance]."""
    level = lead - leads.first
    *others, tied = after(ties + 1)[level]
    ahead = rows_from(after(1), level + 1, max(leads.count - level - 1, not leads.capped))
    chances = np.zeros((2 + len(ahead), len(others) + 2))
    chances[0, 1:] = after(ties)[level]
    chances[1] = [tied / (ties + 1), *others, tied * ties / (ties + 1)]
    chances[2:, :-1] = np.roll(ahead, 1, axis=-1)
    return chances


def _cap(rules: Rules, leads: Leads) -> float:
    """In steps. A cap beyond the leads does not count: the scores may have been shifted past it."""
    return rules.score_cap // STEP if rules.score_cap and leads.capped else np.inf


def _banks(rules: Rules, endings: Chances, behind: NDArray[np.int64], cap: float) -> Chances:
    """[turn, total, seat] for movers so far behind; endings: [turn, ending, seat].

    `must_catch_up` makes no difference here: banking behind the leader loses just as a farkle does.
    """
    least = rules.min_bank // STEP
    totals = np.minimum(np.arange(max(behind.max() + endings.shape[1] - 1, least + 1, 2)), cap).astype(np.int64)
    ending = np.clip(totals - behind[:, None] + 1, 0, endings.shape[1] - 1)
    banks: Chances = endings[np.arange(len(behind))[:, None], ending]
    banks[:, :least, 0] = FORBIDDEN
    return banks


def _in_shared_passes(
    rules: Rules, by_lead: dict[int, Chances], scores: range, cap: float
) -> Iterator[tuple[int, range, Chances]]:
    least = max(rules.min_bank // STEP, 1)
    turns = []
    for lead in by_lead:
        # Limits on the turn total depend on where the turn starts, so those who feel one get a pass
        # each: whoever needs less than `min_bank` to catch up, and under a cap whoever is below 0.
        behind = range(scores.start, min(scores.stop, lead))
        sharing = range(behind.start if cap == np.inf else max(behind.start, 0), min(behind.stop, lead - least + 1))
        alone = (range(score, score + 1) for score in behind if score not in sharing)
        turns += [(lead, movers) for movers in (sharing, *alone) if movers]
    for first in range(0, len(turns), _BATCH):
        batch = turns[first : first + _BATCH]
        ends = np.array([rows_from(by_lead[lead], 0, len(by_lead[batch[0][0]])) for lead, _ in batch])
        banks = _banks(rules, ends, np.array([lead - movers.start for lead, movers in batch]), cap)
        totals = max(len(movers) for _, movers in batch)
        outcomes = play_turns(choices_of(rules), banks, banks, np.zeros(len(batch)), totals)[:, :, DICE - 1]
        for (lead, movers), chances in zip(batch, chances_of(outcomes, ends[:, :1]), strict=True):
            yield lead, movers, chances[: len(movers)]


def _with_straights(
    rules: Rules, by_lead: dict[int, Chances], scores: range, cap: float, at_risk: bool
) -> Iterator[tuple[int, range, Chances]]:
    """Work down from the highest scores, one straight at a time: each wave reads the one before."""
    choices = choices_of(rules)
    penalty = rules.penalty.points // STEP if rules.penalty and at_risk else 0
    for lead, ends in by_lead.items():
        behind = range(scores.start, min(scores.stop, lead))
        width = min(len(behind), choices.straight)
        highest = behind.stop + straights_followed(choices) * choices.straight
        secured = None
        for stop in range(highest, behind.start, -choices.straight) if behind else ():
            deficits = lead - np.minimum(np.arange(stop - width, stop), cap).astype(np.int64)
            banks = _banks(rules, np.broadcast_to(ends, (width, *ends.shape)), deficits, cap)
            secured = six_dice_chances(choices, banks, secured, ends.take(1 - deficits - penalty, axis=0, mode="clip"))
            if stop <= behind.stop:
                movers = range(max(stop - width, behind.start), stop)
                yield lead, movers, secured[-len(movers) :, 0]


def last_turns(
    rules: Rules, players: int, leads: Leads, after: Line, ties: int, wanted: range, scores: range, at_risk: bool
) -> Chances:
    """[mover's score, wanted leading score, chance]; zeros where the mover is not behind."""
    used = after(1).shape[-1] + 1
    widen = np.eye(used, players)  # unused seats stay 0, so that one compiled pass serves every level
    by_lead = {lead: endings(leads, after, ties, lead) @ widen for lead in wanted}
    if rules.secure_straight:
        solved = _with_straights(rules, by_lead, scores, _cap(rules, leads), at_risk)
    else:
        solved = _in_shared_passes(rules, by_lead, scores, _cap(rules, leads))
    chances = np.zeros((len(scores), len(wanted), used))
    for lead, movers, found in solved:
        chances[movers.start - scores.start : movers.stop - scores.start, lead - wanted.start] = found[:, :used]
    return chances


def line_on_demand(rules: Rules, players: int, leads: Leads, chasers: tuple[Chaser, ...], most_ties: int) -> Line:
    """The chances of these remaining players, worked out afresh for 1 to `most_ties` leaders."""
    if not chasers:
        return leads.nobody_left
    after = line_on_demand(rules, players, leads, chasers[1:], most_ties + 1)
    score, at_risk = chasers[0]
    lines = {
        ties: last_turns(rules, players, leads, after, ties, leads.scores, range(score, score + 1), at_risk)[0]
        for ties in range(1, most_ties + 1)
    }
    return lines.__getitem__


@dataclass(frozen=True)
class FinalRoundGrid:
    """Where the final round's states lie in the stored arrays, one array per number of players left.

    The axes are [who is at risk, ties - 1, each remaining player's score, leading score - target,
    chance]. The first has one bit per player, the mover's lowest, and a single entry under most rules.
    Without a cap only differences matter, so a state is first shifted until its last player stands
    one step below the target, and that player's axis has a single entry too.
    """

    rules: Rules
    players: int
    safe_lead: int

    @property
    def target(self) -> int:
        return self.rules.target // STEP

    @property
    def _scores(self) -> range:
        return range(self.rules.lowest_score // STEP, self.target)

    @property
    def beyond_target(self) -> Leads:
        """The leading scores that a turn from below the target is offered."""
        return leads_from(self.rules, self.target, self.safe_lead)

    @property
    def leads(self) -> Leads:
        """The leading scores that are stored, after the shift."""
        offered = self.beyond_target
        return offered if offered.capped else Leads(self.target, offered.count + len(self._scores) - 1, False)

    def score_axes(self, remaining: int) -> list[range]:
        if self.leads.capped:
            return [self._scores] * remaining
        shifted = range(self._scores.start, self.target + len(self._scores) - 1)
        return [*[shifted] * (remaining - 1), self._scores[-1:]]

    def shape(self, remaining: int) -> tuple[int, ...]:
        risks = 2**remaining if self.rules.secure_straight and self.rules.penalty else 1
        ties = self.players - remaining
        return (risks, ties, *map(len, self.score_axes(remaining)), self.leads.count, remaining + 1)

    def locate(self, scores: list[NDArray[np.int64]]) -> tuple[list[NDArray[np.int64]], NDArray[np.int64]]:
        """The indices of these remaining players' scores, and the index of a leader at the target."""
        shift = 0 * scores[-1] if self.leads.capped else self.target - 1 - scores[-1]
        axes = self.score_axes(len(scores))
        return [score + shift - axis.start for score, axis in zip(scores, axes, strict=True)], shift
