"""What the end of a turn leads to. No other code knows it.

The engine calls `after_turn`. Simulated games compile this module as it stands, so it has only plain functions of
numbers. The solver and the evaluators tabulate `seat_after`. Amounts are in points.
"""

from collections.abc import Sequence

from farkle.kernels.game.ending import Ending
from farkle.kernels.game.position import Seat

# A turn's *outcome* is the total that it banks, or one of these. WIN is a roll that wins whatever the scores.
FARKLE, WIN = -1, -2

# How the game stands after a turn. With HIGHEST_WIN, `Ending.shares` says who has won.
GOES_ON, HIGHEST_WIN, MOVER_WINS = range(3)

# Compiled code can call these as functions, but not as methods.
is_reached, wins_at_once = Ending.is_reached, Ending.wins_at_once


def seat_after(ending: Ending, seat: Seat, outcome: int) -> Seat:
    """Give the mover's seat after a turn with this outcome."""
    score, farkles, on_board = seat.score, seat.farkles, seat.on_board
    if outcome >= 0:
        score, farkles, on_board = min(score + outcome, ending.cap), 0, True
    elif outcome == FARKLE and ending.penalty_farkles and on_board and not wins_at_once(ending, score):
        farkles += 1
        if farkles == ending.penalty_farkles:
            score, farkles = max(score - ending.penalty_points, ending.lowest_score), 0
    return Seat(score, farkles, on_board, seat.spent, seat.turns + 1 if ending.rounds else 0)


def after_turn(ending: Ending, seat: Seat, scores: Sequence[int], mover: int, outcome: int) -> tuple[Seat, int, int]:
    """Give the mover's seat after a turn, who is next, and how the game stands.

    `scores` has the first player's first, whoever is to move. The mover's own is taken from `seat`.
    """
    seat, following = seat_after(ending, seat, outcome), mover + 1 if mover + 1 < len(scores) else 0
    if outcome == WIN or wins_at_once(ending, seat.score):
        return seat, following, MOVER_WINS
    if ending.rounds:
        is_over = following == 0 and seat.turns == ending.rounds
    elif ending.is_play_off:  # the dice are back with a leader whom nobody has passed
        is_over = is_reached(ending, scores[following]) and scores[following] >= max(seat.score, max(scores))
    elif ending.equal_turns:
        is_over = following == 0 and is_reached(ending, max(seat.score, max(scores[:mover])))
    else:
        # A next player who is at the target began the final round, so everyone else has had their turn.
        is_over = is_reached(ending, scores[following])
    return seat, following, HIGHEST_WIN if is_over else GOES_ON
