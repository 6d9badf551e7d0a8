"""Work out the best reply to a strategy in a two-player game.

The opponent's turns are fixed, so each is a row of chances. The replying player's are solved with the ordinary
pass, from the end of the game back. All chances here are the replying player's.
"""

from typing import NamedTuple

import numpy as np

from farkle.advice.known_opponent import ReplyValues
from farkle.analysis.compare_offers import Pairing
from farkle.analysis.turn_rows import ChainRows, TurnFollower
from farkle.kernels.game import NEVER, START, Lattice, Rules, Situation, ending_of, safe_lead, to_steps, turn_graph
from farkle.kernels.turn import Chances, TurnValues, bank_array, first_totals, layer_exits, play_turns, turn_values
from farkle.kernels.turn.cycle import close_cycles
from farkle.pipeline.progress import Progress, Watcher
from farkle.strategies.optimal import best_plan
from farkle.strategies.strategy import Strategy

_SETTLED = 1e-12
_MOST_ROUNDS = 50  # for one cycle
_MOST_SWEEPS = 2000


def _blank_lines(rules: Rules, theirs: TurnFollower) -> Chances:
    """Make `ReplyValues.lines`, with only the rows past the target filled in."""
    lattice, ending, counts = Lattice(rules, 2, 1), ending_of(rules), rules.farkle_counts
    they_have_last_turn = ending.final_turns(2, rules.movers(2) - 1 - theirs.mover)
    leads = safe_lead(rules, 2) if they_have_last_turn else 1
    lines = np.ones((lattice.size, counts, lattice.size + leads, counts))
    for index, count in np.ndindex(lattice.size, counts) if they_have_last_turn else ():
        lines[index, count, lattice.size :] = 1 - theirs.overtaking(lattice.seat_at(index, count), leads)[:, None]
    return lines


class _TheirTurn(NamedTuple):
    """The opponent's turn from one state: a part that is known, and the chance that it only hands the dice back."""

    known: float
    loops: float


class _Solver:
    """Solves a game without piggybacking. A state is each player's seat, numbered as in `ChainRows`."""

    def __init__(self, rules: Rules, replier: Strategy, opponent: Strategy, mover: int, watcher: Watcher) -> None:
        self._graph, self._counts = turn_graph(rules.for_seat(mover)), rules.farkle_counts
        ours, theirs = TurnFollower(rules, replier, mover), TurnFollower(rules, opponent, rules.movers(2) - 1 - mover)
        rows, self.lines = ChainRows(rules, theirs.most_layers), _blank_lines(rules, theirs)
        seats = rows.seats
        self._exits = [layer_exits(rules, seat, rows.lattice.index_of) for seat in seats]
        self._stays = np.array([rows.number_of(seat.after_farkle(rules)) == own for own, seat in enumerate(seats)])
        self._to_move = np.ones((len(seats), len(seats)))  # [own, other]: with the replying player to move
        self._waiting = self.lines.reshape(len(seats), -1)  # [other, own]: with the opponent to move
        self._their_rows, self._overtaken = [], np.zeros(self._to_move.shape)  # [own, other]
        for own, seat in enumerate(seats):
            self._their_rows.append(line := [rows.row(theirs, other, seat) for other in seats])
            if ending_of(rules).final_turns(2, theirs.mover):
                overtaking = ours.overtaking(seat, max(len(row.beyond) for row in line))
                self._overtaken[own] = [row.beyond @ overtaking[: len(row.beyond)] for row in line]
            watcher.advance(Progress("the opponent's turns", own + 1, len(seats)))
        self._bands = np.frombuffer(rows.bands)

    def _their_turn(self, own: int, other: int) -> _TheirTurn:
        row, after, loops = self._their_rows[own][other], self._to_move[own], 0.0
        start, length, first = row.band
        known = self._bands[start : start + length] @ after[first * self._counts :: self._counts][:length]
        for chance, seat in zip(row.farkle_chances, row.farkle_seats, strict=True):
            if seat == other:
                loops += chance
            else:
                known += chance * after[seat]
        return _TheirTurn(known + self._overtaken[own, other], loops)

    def settle(self, depth: int) -> float:
        """Solve the states whose numbers add up to this. Returns the most that a chance moved."""
        owns = np.arange(max(depth - len(self._stays) + 1, 0), min(depth + 1, len(self._stays)))
        others, stays = depth - owns, self._stays[owns]
        states = list(zip(owns.tolist(), others.tolist(), strict=True))
        known, loops = np.transpose([self._their_turn(*state) for state in states])
        lines = self.lines.reshape(-1, *self.lines.shape[2:], 1)
        turns = [turn_values(self._graph, self._exits[own], lines[other]) for own, other in states]
        totals = max(len(turn.bank) for turn in turns)
        bank = np.array([first_totals(turn.bank, totals) for turn in turns])
        lifted = np.array([first_totals(turn.lifted, totals) for turn in turns]) if self._graph.lift else bank
        # Where a farkle leads back to this state, the next score up gives a first guess at its chance.
        guess = self._waiting[others, owns + self._counts]
        after_farkle = np.where(stays, guess, [turn.after_farkle[0] for turn in turns])
        limits = np.array([turn.limit for turn in turns])
        to_move, open_ones = np.zeros(len(states)), np.arange(len(states))
        for _ in range(_MOST_ROUNDS):
            assumed, stay, at = after_farkle[open_ones], stays[open_ones], open_ones
            outcomes = play_turns(self._graph, bank[at], lifted[at], assumed, 1, limits[at])[:, 0, START]
            farkles = outcomes[:, 1] * stay  # any other farkle leads out of the cycle
            wins = outcomes[:, 0] + (outcomes[:, 1] - farkles) * assumed
            cycles = [[wins, 1 - farkles - wins, farkles], [1 - loops[at] - known[at], known[at], loops[at]]]
            to_move[at] = np.clip(close_cycles(np.array(cycles).transpose(2, 0, 1), 2)[:, 0, 0], 0, 1)
            after_farkle[at] = np.where(stay, known[at] + loops[at] * to_move[at], assumed)
            if not len(open_ones := at[np.abs(after_farkle[at] - assumed) > _SETTLED]):
                break
        moved = float(np.abs(to_move - self._to_move[owns, others]).max())
        self._to_move[owns, others], self._waiting[others, owns] = to_move, np.minimum(known + loops * to_move, 1)
        return moved


def _reply_with_offers(
    rules: Rules, replier: Strategy, opponent: Strategy, mover: int, watcher: Watcher
) -> ReplyValues:
    game, graph = Pairing(rules, replier, opponent, mover), turn_graph(rules)
    ours, theirs = game.ours, game.theirs
    lines = np.ones((game.size, 1, game.size + 1, 1))  # only a farkle reads these

    def on_banking(situation: Situation) -> Chances:
        own, other = map(ours.lattice.index_of, situation.seats)
        ends, earliest = ours.ends(own, other, theirs)[..., :1], to_steps(situation.seats[0].least_bank(rules))
        return bank_array(ends, 0, earliest, NEVER, max(len(ends), earliest + 1))[..., 0]

    for own, other in game.positions(watcher):
        situation, their_turn = ours.situation(own, other), theirs.turn(other, own, ours)
        bank, waiting = on_banking(situation)[..., None], lines[other, 0, :, 0]
        waiting[own] = waiting[own + 1]
        for _ in range(_MOST_ROUNDS):
            assumed = waiting[own]
            turn = TurnValues(graph, bank, bank, np.array([assumed]), situation.ending.limit(situation.scores[0]))
            plan = best_plan(turn, to_steps(situation.scores[1]) + 1)
            waiting[own] = game.settle(own, other, ours.turn(own, other, theirs, plan), their_turn)[1, 0]
            if abs(waiting[own] - assumed) <= _SETTLED:
                break
    return ReplyValues(lines, on_banking)


def reply_values(rules: Rules, replier: Strategy, opponent: Strategy, mover: int, watcher: Watcher) -> ReplyValues:
    """Solve the game from one seat. `replier` plays that seat's last turn, which no opponent's habits bear on."""
    if rules.piggyback:
        return _reply_with_offers(rules, replier, opponent, mover, watcher)
    solver = _Solver(rules, replier, opponent, mover, watcher)
    depths = 2 * Lattice(rules, 2, 1).size * rules.farkle_counts - 1
    for sweep in range(1, _MOST_SWEEPS + 1):
        moved = 0.0
        for depth in reversed(range(depths)):
            moved = max(moved, solver.settle(depth))
            watcher.advance(
                Progress(f"best-reply, sweep {sweep}" if sweep > 1 else "best-reply", depths - depth, depths)
            )
        if not rules.penalty or moved <= 10 * _SETTLED:  # one sweep is exact unless scores can fall
            break
    return ReplyValues(solver.lines)
