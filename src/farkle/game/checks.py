"""Refuse a position, a turn or a roll that no game under the rules can come to."""

import numpy as np

from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import (
    FACES,
    MAX_SCORE,
    MAX_TARGET,
    STEP,
    Rules,
    Seat,
    first_step,
    hands_of,
    newcomer,
    reachable,
)

MAX_TURN = MAX_TARGET


class ImpossiblePositionError(FarkleError):
    code = "impossible-position"


def seats_of(
    rules: Rules,
    scores: tuple[int, ...],
    farkles: tuple[int, ...] | None = None,
    on_board: tuple[bool, ...] | None = None,
) -> tuple[Seat, ...]:
    """Build the seats from lists of their parts. Unless `on_board` says otherwise, a score of 0 is a newcomer's."""
    for name, given in (("farkles", farkles), ("on_board", on_board)):
        if given is not None and len(given) != len(scores):
            raise FarkleError(f"`{name}` needs one value for each of the {len(scores)} scores", field=name)
    on_board = on_board or tuple(score != 0 or newcomer(rules).on_board for score in scores)
    return tuple(map(Seat, scores, farkles or (0,) * len(scores), on_board))


def checked(state: TurnState) -> TurnState:
    """Return a state that a user gave, or raise if it is impossible."""
    rules, ending = state.rules, state.ending
    for seat in state.seats:
        _check_points(rules, "score", seat.score, rules.lowest_score, MAX_SCORE, "scores")
        _check_seat(rules, seat)
    if ending.wins_at_once(max(state.scores)):
        raise ImpossiblePositionError(f"the game is over: a player has reached {rules.target}", field="scores")
    if ending.is_reached(state.scores[0]) and not rules.secure_straight:
        raise ImpossiblePositionError(
            f"the mover has {state.scores[0]}, has reached the target of {rules.target} and gets no"
            " more turns; list the player to move first",
            field="scores",
        )
    _check_points(rules, "turn total", state.turn, 0, MAX_TURN, "turn")
    _check_dice(rules, state.turn, state.dice)
    return state


def _check_points(rules: Rules, name: str, points: int, lowest: int, limit: int, field: str) -> None:
    if points < lowest or points % STEP:
        raise ImpossiblePositionError(
            f"a {name} of {points} is impossible: it rises from {lowest} by {STEP}s", field=field
        )
    if points != rules.capped(points):
        raise ImpossiblePositionError(f"a {name} of {points} is over the cap of {rules.score_cap}", field=field)
    if points > limit:
        raise FarkleError(f"a {name} of {points} is over the limit of {limit:,}", field=field)


def _check_seat(rules: Rules, seat: Seat) -> None:
    if not 0 <= seat.farkles < rules.farkle_counts:
        counted = f"the count runs from 0 to {rules.farkle_counts - 1}" if rules.penalty else "there is no penalty"
        raise ImpossiblePositionError(f"a count of {seat.farkles} farkles is impossible: {counted}", field="farkles")
    if seat == newcomer(rules):
        return
    if not seat.on_board:
        raise ImpossiblePositionError(
            "a player who is not on the board has no points and no farkles counted; for one who fell back"
            " to 0, use `on_board`"
            if rules.opening
            else "these rules have no opening, so everyone is on the board",
            field="on_board",
        )
    if seat.score < (least := first_step(rules) * STEP):
        problem = f"a score of {seat.score} on the board is impossible: the least is {least}"
        raise ImpossiblePositionError(problem, field="scores")


def least_turn(rules: Rules, dice: int) -> int | None:
    """Find the fewest points that can be set aside with this many dice left to roll; None if no points leave them."""
    hands = hands_of(rules)
    totals = 1 + np.flatnonzero(reachable(hands, rules.dice * hands.largest_gain + 1)[1:, dice - 1])
    return rules.capped(STEP * int(totals[0])) if len(totals) else None


def _check_dice(rules: Rules, turn: int, dice: int) -> None:
    if not 1 <= dice <= rules.dice:
        raise ImpossiblePositionError(f"a roll has 1 to {rules.dice} dice, not {dice}", field="dice")
    if not turn:
        if dice != rules.dice:
            problem = f"a turn starts with {rules.dice} dice, not {dice}; give the points already set aside with `turn`"
            raise ImpossiblePositionError(problem, field="turn")
        return
    # Only the least total is checked. A higher one that the dice cannot make is a fair what-if.
    least = least_turn(rules, dice)
    if least is None:
        problem = f"under these rules no points leave {dice} to roll"
    elif turn < least:
        problem = (
            f"a turn total of {turn} with {dice} to roll is impossible: the dice set aside are worth at least {least}"
        )
    else:
        return
    raise ImpossiblePositionError(problem, field="dice", code="wrong-dice-for-total")


def check_roll(dice: int, roll: tuple[int, ...]) -> None:
    if not set(roll) <= set(FACES):
        raise ImpossiblePositionError(f"dice show 1 to 6, not {min(set(roll) - set(FACES))}", field="roll")
    if len(roll) != dice:
        raise ImpossiblePositionError(f"that is {len(roll)} dice, and this roll has {dice}", field="roll")
