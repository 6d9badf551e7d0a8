"""Make the line of a turn in a game of a fixed number of rounds.

For one player or two it is read from their table. For more it is estimated from each pair of seats, until the last
round, which is worked out exactly.
"""

from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from farkle.kernels.game import FARKLE, STEP, Rules, Seat, Situation, overrun, safe_lead, seat_after, turn_graph
from farkle.kernels.solve.final_round import Leads, by_final_scores, last_turn_lines
from farkle.kernels.solve.many_seats import ROUGH_FINAL_ROUND_ERROR, by_adding_odds
from farkle.kernels.turn import Chances, RowOf, layer_exits
from farkle.kernels.turn.batch import turns_from
from farkle.kernels.turn.exits import last_turn_rows, shifted
from farkle.pipeline.store import StoredTable

_LEADS_TOGETHER = 128


@lru_cache(maxsize=4)
def every_turn(table: StoredTable) -> Chances:
    """Read all of a table: [turns left, from 0][the axes of `RoundsGrid`]."""
    layout = table.layout
    stored = (table.read(layout.final_round(left), ()) for left in range(1, layout.final_depths + 1))
    return np.array([layout.rounds_grid.at_the_end(), *stored], np.float64)


def rounds_line(table: StoredTable, situation: Situation, highest_turn: int, error: float) -> tuple[Chances, RowOf]:
    """Give the line of `TurnSuccessors`, and its rows. With the rough `error`, the last round is estimated too."""
    rules, (mover, *others) = situation.rules, situation.seats
    if len(others) > 1 and situation.in_last_round and (error < ROUGH_FINAL_ROUND_ERROR or not situation.later_seats):
        return _last_round_line(situation.with_mover_on(mover), highest_turn)
    grid, chances = table.layout.rounds_grid, every_turn(table)
    farkled = seat_after(situation.ending, mover, FARKLE)
    lowest, rival = min(mover.score, farkled.score), max((seat.score for seat in others), default=rules.target)
    highest = min(mover.score + highest_turn + STEP * overrun(situation.graph), rival + STEP * grid.safe_lead)
    scores = np.arange(lowest, max(highest, mover.score) + STEP, STEP)[:, None]
    # Each seat after the turn, the mover's last: its score, its standing and its turns left
    seats: list[tuple[Any, Any, int]] = [(seat.score, seat.standing(rules), _left(rules, seat)) for seat in others]
    seats.append((scores, np.arange(grid.standings), _left(rules, farkled)))

    def first_wins(first: tuple[Any, Any, int], second: tuple[Any, Any, int]) -> Any:
        leads = np.clip((first[0] - second[0]) // STEP, -grid.safe_lead, grid.safe_lead)
        return chances[first[2] + second[2], first[1], second[1], leads + grid.safe_lead]

    if not others:
        line = first_wins(seats[0], (rules.target, 0, 0))[..., :1]
    elif len(others) == 1:
        line = first_wins(*seats)
    else:
        pairs = {(i, j): first_wins(seats[i], seats[j])[..., 0] for i, j in combinations(range(len(seats)), 2)}
        line = np.stack(by_adding_odds(pairs, len(seats)), axis=-1)
    return line, lambda seat: (seat.score - lowest) // STEP


def _left(rules: Rules, seat: Seat) -> int:
    return (rules.rounds or 0) - seat.turns


@lru_cache(maxsize=8)
def _last_round_line(situation: Situation, highest_turn: int) -> tuple[Chances, RowOf]:
    """Work out a line in the last round, from the last player back. Any of them may be ahead before their turn."""
    rules, (mover, *others), later = situation.rules, situation.seats, len(situation.later_seats)
    # For the first player, a score below any that they can end on stands in for the best so far.
    below_mover = min(mover.score, seat_after(situation.ending, mover, FARKLE).score) - STEP
    lead = max([below_mover] if later == len(others) else situation.scores[1 + later :])
    highest = max(mover.score + highest_turn, *situation.scores)
    leads = Leads(lead // STEP, (highest - lead) // STEP + safe_lead(rules, len(situation.seats)), capped=False)
    is_leader = np.array([[place >= later and seat.score == lead for place, seat in enumerate(others)]])
    is_leader[0, -1] |= later == len(others)
    after = leads.nobody_left()
    for place in reversed(range(later)):
        after = _with_turn_before(rules, leads, after, others[place], int(is_leader.sum()) + place + 1)
    line = last_turn_lines(rules, leads, after[None], is_leader)[0, :, :1]
    return line.repeat(rules.farkle_counts + 1, axis=1), last_turn_rows(lead)


def _with_turn_before(rules: Rules, leads: Leads, after: Chances, seat: Seat, most_ties: int) -> Chances:
    """Play one seat's last turn against each leading score. `after` and the result are rounds, as in `final_round`."""
    ties, levels = np.indices((most_ties, leads.count)).reshape(2, -1)
    exits, found = layer_exits(rules, seat, last_turn_rows(STEP * leads.first)), []
    exits = [layer._replace(farkle_count=0) for layer in exits]  # nothing is counted after a last turn
    for chosen in np.array_split(np.arange(len(levels)), -(-len(levels) // _LEADS_TOGETHER)):
        lines, last_rows = by_final_scores(leads, after[None], 0 * chosen, ties[chosen] + 1, levels[chosen])
        turns = turns_from(turn_graph(rules), lines[:, :, None], last_rows, shifted(exits, -levels[chosen]))
        found.append(turns.values(turns.tops(1), 1, slice(-1, None))[:, 0, 0])
    return np.concatenate(found).reshape(most_ties, leads.count, -1)
