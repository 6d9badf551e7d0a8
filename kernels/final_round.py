"""The final round, in which each remaining player has one turn to pass the leader.

A state is the leading score, how many players are tied on it, and the scores of those still to
play. Its chances are one per remaining player and, last, the present leaders' together. Scores
here are in steps.

The mover's own score matters only as the place where the turn starts, since a farkle loses whatever
it is. So one backward pass gives the state for every score of the mover's at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.choices import choices_of, steps_out_of_reach
from farkle.kernels.rules import STEP, Rules
from farkle.kernels.scoring import DICE
from farkle.kernels.turn import FORBIDDEN, Chances, Stored, chances_of, play_turns

Line = Callable[[int], Stored]
"""Number of tied leaders -> [leading score, chance], for the players after the mover."""

_HORIZON_ERROR = 1e-12
_BATCH = 16  # turns handed to the pass together


def safe_lead(rules: Rules, players: int) -> int:
    """The lead, in steps, beyond which the leader is counted as having won.

    To matter, one turn must build that lead and another must wipe it out, so the error is at most
    the square of one turn's chance of scoring that much, for each opponent.
    """
    chance = sqrt(_HORIZON_ERROR / (players - 1))
    return steps_out_of_reach(choices_of(rules), chance) + rules.min_bank // STEP


def outright_win(chances: int) -> Chances:
    """The row in which the last seat, who has just moved or who leads, has won."""
    return np.eye(chances)[-1:]


@dataclass(frozen=True)
class Leads:
    """A run of leading scores. Past it, scores stop growing if `capped`, and win outright if not."""

    first: int
    count: int
    capped: bool

    def nobody_left(self, _ties: int) -> Chances:
        return np.ones((self.count, 1))

    def closed(self, line: Stored) -> Stored:
        """A line [..., leading score, chance] whose last row holds for all higher scores."""
        if self.capped:
            return line
        won = np.broadcast_to(outright_win(line.shape[-1]), (*line.shape[:-2], 1, line.shape[-1]))
        return np.concatenate([line, won], axis=-2, dtype=line.dtype)


def leads_from(rules: Rules, first: int, count: int) -> Leads:
    """That many leading scores, or those up to the cap."""
    if rules.score_cap is not None and first + count > rules.score_cap // STEP:
        return Leads(first, rules.score_cap // STEP - first + 1, capped=True)
    return Leads(first, count, capped=False)


def last_turn(leads: Leads, after: Line, ties: int, lead: int, score: int) -> tuple[Chances, Chances]:
    """The `bank` of a last turn, with no regard to limits on banking, and the chances after a farkle."""
    level = lead - leads.first
    after_farkle = np.r_[0, after(ties)[level]]
    *others, tied = after(ties + 1)[level]
    passed = np.roll(leads.closed(after(1))[level + 1 :], 1, axis=-1)
    bank = np.zeros((lead - score + 1 + len(passed), len(after_farkle)))
    bank[: lead - score] = after_farkle
    bank[lead - score] = [tied / (ties + 1), *others, tied * ties / (ties + 1)]
    bank[lead - score + 1 :, :-1] = passed
    return bank, after_farkle


def last_turns(
    rules: Rules, players: int, leads: Leads, after: Line, ties: int, wanted: range, scores: range
) -> Chances:
    """[mover's score, wanted leading score, chance]; zeros where the mover is not behind."""
    least = rules.min_bank // STEP
    chances = np.zeros((len(scores), len(wanted), after(1).shape[-1] + 1))
    turns = []  # (place among the wanted, the mover's scores, bank from the first of them, after a farkle)
    for place, lead in enumerate(wanted):
        # Whoever needs at least `min_bank` to catch up is not bound by it; the others each get a pass.
        unbound = range(scores.start, min(scores.stop, lead - max(least, 1) + 1))
        bound = range(max(scores.start, unbound.stop), min(scores.stop, lead))
        for movers in filter(None, [unbound, *(range(score, score + 1) for score in bound)]):
            bank, after_farkle = last_turn(leads, after, ties, lead, movers.start)
            turns.append((place, movers, bank, after_farkle))
    for first in range(0, len(turns), _BATCH):
        batch = turns[first : first + _BATCH]
        rows = np.arange(max(least + 1, *(len(bank) for _, _, bank, _ in batch)))
        banks = np.zeros((len(batch), len(rows), players))  # unused seats stay 0: one pass serves all
        for padded, (place, movers, bank, _) in zip(banks, batch, strict=True):
            padded[:, : bank.shape[1]] = bank[np.minimum(rows, len(bank) - 1)]
            padded[: max(wanted[place] - movers.start, least), 0] = FORBIDDEN
        totals = max(len(movers) for _, movers, _, _ in batch)
        outcomes = play_turns(choices_of(rules), banks, np.zeros(len(batch)), totals)[:, :, DICE - 1]
        for outcome, (place, movers, _, after_farkle) in zip(outcomes, batch, strict=True):
            used = outcome[: len(movers), [*range(len(after_farkle)), -1]]
            offset = movers.start - scores.start
            chances[offset : offset + len(movers), place] = chances_of(used, after_farkle)
    return chances


def line_on_demand(rules: Rules, players: int, leads: Leads, remaining: tuple[int, ...], ties: int) -> Line:
    """The chances of these remaining players, worked out afresh for 1 to `ties` leaders."""
    if not remaining:
        return leads.nobody_left
    after = line_on_demand(rules, players, leads, remaining[1:], ties + 1)
    wanted, mover = range(leads.first, leads.first + leads.count), range(remaining[0], remaining[0] + 1)
    lines = {tied: last_turns(rules, players, leads, after, tied, wanted, mover)[0] for tied in range(1, ties + 1)}
    return lines.__getitem__


@dataclass(frozen=True)
class FinalRoundGrid:
    """Where the final round's states lie in the stored arrays, one array per number of players left.

    The axes are [ties - 1, each remaining player's score, leading score - target, chance]. Without a
    cap only differences matter, so a state is first shifted until its last player stands one step
    below the target, and that player's axis has a single entry.
    """

    rules: Rules
    players: int
    safe_lead: int

    @property
    def target(self) -> int:
        return self.rules.target // STEP

    @property
    def beyond_target(self) -> Leads:
        """The leading scores that a turn from below the target is offered."""
        return leads_from(self.rules, self.target, self.safe_lead)

    @property
    def leads(self) -> Leads:
        """The leading scores that are stored, after the shift."""
        offered = self.beyond_target
        return offered if offered.capped else Leads(self.target, offered.count + self.target - 1, False)

    def score_axes(self, remaining: int) -> list[range]:
        if self.leads.capped:
            return [range(self.target)] * remaining
        return [*[range(2 * self.target - 1)] * (remaining - 1), range(self.target - 1, self.target)]

    def shape(self, remaining: int) -> tuple[int, ...]:
        ties = self.players - remaining
        return (ties, *map(len, self.score_axes(remaining)), self.leads.count, remaining + 1)

    def locate(self, scores: list[NDArray[np.int64]]) -> tuple[list[NDArray[np.int64]], NDArray[np.int64]]:
        """The indices of these remaining players' scores, and the index of a leader at the target."""
        shift = 0 * scores[-1] if self.leads.capped else self.target - 1 - scores[-1]
        axes = self.score_axes(len(scores))
        return [score + shift - axis.start for score, axis in zip(scores, axes, strict=True)], shift
