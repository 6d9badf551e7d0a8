"""Lay out the final round's states as the arrays that a table stores, and fill those arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import STEP, Lattice, Rules
from farkle.kernels.solve.final_round import Leads, last_turns, leads_from
from farkle.kernels.solve.play_off import hopeless_deficit, play_off_chances
from farkle.kernels.turn import Chances, Stored


@dataclass(frozen=True)
class FinalRoundGrid:
    """The axes of the final round's arrays. There is one array for each number of players left.

    The axes are [who is at risk, ties - 1, each remaining player's score, leading score - target,
    chance]. The first has one bit per player, the mover's lowest, and a single entry under most rules.
    With unlike dice it has those entries for the first seat's last turn, and then again for the second's.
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
        least = hopeless_deficit(self.rules) if self.rules.ending == "play-off" else 0
        return (
            offered if offered.capped else Leads(self.target, max(offered.count + len(self._scores) - 1, least), False)
        )

    def score_axes(self, remaining: int) -> list[range]:
        if self.leads.capped:
            return [self._scores] * remaining
        shifted = range(self._scores.start, self.target + len(self._scores) - 1)
        return [*[shifted] * (remaining - 1), self._scores[-1:]]

    def _risks(self, remaining: int) -> int:
        return 2**remaining if self.rules.secure_straight and self.rules.penalty else 1

    def first_index(self, mover: int, risks: int, remaining: int) -> int:
        """Find the index along the first axis."""
        return (mover if self.rules.has_unlike_seats else 0) * self._risks(remaining) + risks

    def shape(self, remaining: int) -> tuple[int, ...]:
        first, ties = len(self.rules.by_seat) * self._risks(remaining), self.players - remaining
        return (first, ties, *map(len, self.score_axes(remaining)), self.leads.count, remaining + 1)

    def locate(self, scores: list[NDArray[np.int64]]) -> tuple[list[NDArray[np.int64]], NDArray[np.int64]]:
        """Find the indices of these remaining players' scores, and the index of a leader at the target."""
        shift = 0 * scores[-1] if self.leads.capped else self.target - 1 - scores[-1]
        axes = self.score_axes(len(scores))
        return [score + shift - axis.start for score, axis in zip(scores, axes, strict=True)], shift

    def occurring(self, region: tuple[slice, ...]) -> NDArray[np.bool_]:
        """Mark the scores of the players after the mover, within a region, that some game can have.

        The others are not solved, and stay 0. The axes hold every difference from the last player, but nobody has a
        score below the opening, and no two players are further apart than the lowest score is from the target.
        """
        other_spans = region[3:-2]
        return np.asarray(_occurring(self, len(other_spans))[other_spans])

    def solve(self, region: tuple[slice, ...], read_next: Callable[[tuple[slice, ...]], Stored]) -> Chances:
        """Solve a region that has one entry on each of the first two axes, and every score of the mover's.

        `read_next` reads a region of the array for one player fewer.
        """
        first_span, tie_span, _, *other_spans, lead_span, _ = region
        mover, risks = divmod(first_span.start, self._risks(len(other_spans) + 1))
        rules, (other_risks, at_risk) = self.rules.for_seat(mover), divmod(risks, 2)
        ties, leads, wanted = tie_span.start + 1, self.leads, self.leads.scores[lead_span]
        movers, *others = self.score_axes(len(other_spans) + 1)
        other_scores = [axis[span] for axis, span in zip(others, other_spans, strict=True)]
        after: Stored = leads.nobody_left()  # [each other player's score, ties - 1, leading score, chance]
        if others:
            stored = read_next((slice(other_risks, other_risks + 1), slice(0, ties + 1), *other_spans))
            after = np.moveaxis(stored[0], 0, -3)
        chances = np.zeros([span.stop - span.start for span in region])
        if rules.ending == "play-off":
            chasing = play_off_chances(self.rules)[mover].take(np.array(wanted) - self.target, mode="clip")
            chances[0, 0, 0] = np.column_stack([chasing, 1 - chasing])
            return chances
        if not others and not leads.capped:
            # Only the last player's deficit matters, so one lead with falling scores stands for all the leads.
            scores = range(movers[0], movers[0] + len(wanted))
            solved = last_turns(rules, self.players, leads, after, ties, wanted[-1:], scores, bool(at_risk))
            chances[0, 0, 0] = solved[::-1, 0]
            return chances
        for cells in map(tuple, np.argwhere(self.occurring(region)).tolist()):
            # A leading score is above every remaining player's; the other entries stay 0.
            highest = max((scores[cell] for scores, cell in zip(other_scores, cells, strict=True)), default=0)
            skipped = min(max(highest + 1 - wanted.start, 0), len(wanted))
            solved = last_turns(rules, self.players, leads, after[cells], ties, wanted[skipped:], movers, bool(at_risk))
            chances[0, 0][:, *cells, skipped:] = solved
        return chances


@cache
def _occurring(grid: FinalRoundGrid, others: int) -> NDArray[np.bool_]:
    """Mark, along the axes of so many players after the mover, the scores that they can have together."""
    scores = Lattice(grid.rules, grid.players, 1).scores // STEP
    marks = np.zeros([len(axis) for axis in grid.score_axes(others + 1)[1:]], np.bool_)
    if not others:
        return np.ones_like(marks)
    for last in scores:
        indices, _ = grid.locate([*np.ix_(*[scores] * (others - 1)), last])
        marks[*indices] = True
    return marks
