"""Solve a game of a fixed number of rounds, for one player or two, from its last turn back. It has no cycles.

Only the mover's *lead* matters: their score less the other's, or less the target if they play alone. With it goes each
seat's *standing*: its farkles in a row, or one more than their most if it is not on the board. Leads are in steps.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from farkle.kernels.game import ANY_SCORE, CUT_ERROR, STEP, Rules, Seat, Steps, every_graph, overrun, reach_chances
from farkle.kernels.turn import Chances, Integers, Stored, layer_exits
from farkle.kernels.turn.exits import shifted


@cache
def safe_lead_with(rules: Rules, turns: int) -> Steps:
    """Find a lead that a player with so many turns left makes up with a chance of at most CUT_ERROR.

    However a turn is played, it gains no more than a turn that reaches each total with `reach_chances`.
    """
    found = 0
    for graph in every_graph(rules):
        overrun(graph)  # refuses turns with no practical end
        one_turn, all_turns = -np.diff(reach_chances(graph), append=0), np.ones(1)
        for _ in range(turns):
            all_turns = np.convolve(all_turns, one_turn)
        found = max(found, int(np.count_nonzero(all_turns[::-1].cumsum() > CUT_ERROR)))
    penalties = -(-turns // rules.farkle_counts) * rules.penalty.points // STEP if rules.penalty else 0
    return Steps(found + penalties + 1)


@dataclass(frozen=True)
class RoundsGrid:
    """The axes of a table's arrays, of which there is one for each number of turns left in the game.

    They are [the mover's standing, the other's, lead + `safe_lead`, the mover's chance and then the other's]. A player
    who is alone has no other, so that axis has one entry, and the second chance is that of falling short.
    """

    rules: Rules
    players: int
    safe_lead: int  # a larger lead or deficit counts as this one

    @property
    def standings(self) -> int:
        return self.rules.farkle_counts + bool(self.rules.opening)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.standings, self.standings ** (self.players - 1), 2 * self.safe_lead + 1, 2

    def seat_with(self, standing: int, score: int = ANY_SCORE, turns: int = 0) -> Seat:
        on_board = standing < self.rules.farkle_counts
        return Seat(score, standing * on_board, on_board, turns=turns)

    def at_the_end(self) -> Chances:
        """Make the array for no turns left. A tie is shared, and a player who is alone need only reach the target."""
        leads = np.arange(-self.safe_lead, self.safe_lead + 1)
        chances = np.heaviside(leads, 1 / self.players)
        return np.broadcast_to(np.column_stack([chances, 1 - chances]), self.shape)

    def line(self, after: Stored, other: int) -> Chances:
        """Read the mover's chances as their turn ends, [lead + `safe_lead`, standing], from the next turn's array."""
        by_standing = after[:, 0, :, 0] if self.players == 1 else after[other, :, ::-1, 1]
        return np.ascontiguousarray(by_standing.T, np.float64)

    def exits(self, standing: int, leads: Integers, *, after_lift: bool = False) -> Integers:
        """List where turns from some leads end, in the rows of a `line`: [turn, layer, field of `LayerExits`]."""
        exits = layer_exits(self.rules, self.seat_with(standing), _steps_gained, after_lift=after_lift)
        penalty = self.rules.penalty.points // STEP if self.rules.penalty else 0
        return shifted(exits, np.clip(leads + self.safe_lead, penalty, 2 * self.safe_lead))

    def solve(self, left: int, other: int, read_next: Callable[[], Stored], *, shortcuts: bool) -> Chances:
        """Solve the turns with so many left against one standing: [the mover's standing, 1, lead, chance]."""
        from farkle.kernels.evaluate.best_plans import best_chances  # it needs numba, which advice does not

        line = self.line(read_next() if left > 1 else self.at_the_end(), other)
        most = min(safe_lead_with(self.rules, -(-left // self.players)), self.safe_lead)
        leads, rules = np.arange(most, -most - 1, -1), self.rules.for_seat(-left % self.players)
        exits = np.concatenate([self.exits(standing, leads) for standing in range(self.standings)])
        found = best_chances(rules, exits, line, shortcuts=shortcuts).reshape(self.standings, 1, -1)[..., ::-1]
        chances = np.pad(found.clip(0, 1), ((0, 0), (0, 0), (self.safe_lead - most,) * 2), mode="edge")
        return np.stack([chances, 1 - chances], axis=-1)


def _steps_gained(seat: Seat) -> int:
    return (seat.score - ANY_SCORE) // STEP
