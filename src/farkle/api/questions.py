"""Read a turn in progress from the arguments of the Python API, for a question or for a game that begins there."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from numbers import Number
from warnings import warn

from farkle.api import arguments
from farkle.api.arguments import answer, each, optional, whole
from farkle.game.checks import checked, in_round, mover_of, rounded_down, seats_of, with_uses
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import FACES, DiceSet, Offer, Rules
from farkle.text.notation import read_hand, turn_so_far


def turn_start(
    rules: Rules,
    scores: tuple[int, ...],
    farkles: Sequence[int],
    on_board: Sequence[bool],
    mover: int | None,
    uses: Sequence[int] | None,
    round: int | None,
) -> TurnState:
    """Give the start of the mover's turn. `in_turn` and `with_offer` check that it is possible."""
    counts = optional(partial(each, whole), farkles, "farkles")
    opened = optional(partial(each, answer), on_board, "on_board")
    seats = seats_of(rules, rounded_down(rules, scores, warn), counts or None, opened or None)
    mover = mover_of(rules, len(seats), optional(whole, mover, "mover"))
    seats = with_uses(rules, seats, mover, optional(partial(each, whole), uses, "uses"))
    seats = in_round(rules, seats, mover, optional(whole, round, "round"))
    return TurnState(rules, seats, 0, rules.for_seat(mover).dice_set.full, mover=mover)


def in_turn(start: TurnState, turn: int, hand: int | None, kept: str | Sequence[str | int] | None) -> TurnState:
    """Bring a turn from its start to a total and a hand, or through the holds in `kept`."""
    if kept is not None and not isinstance(kept, str):
        kept = ",".join(each(typed_dice, kept, "kept"))
    return turn_so_far(start, whole(turn, "turn"), hand, kept or None)


def with_offer(start: TurnState, total: int, dice: int | str) -> TurnState:
    return checked(replace(start, offer=Offer(whole(total, "total"), hand(dice, start.dice_set))))


def hand(dice: int | str | Sequence[str], dice_set: DiceSet) -> int:
    if isinstance(dice, str):
        return read_hand(dice, dice_set, "dice")
    if isinstance(dice, Number):
        return read_hand(str(whole(dice, "dice")), dice_set, "dice")
    return read_hand(",".join(each(arguments.text, dice, "dice")), dice_set, "dice")


def typed_dice(roll: str | int | Sequence[int | None], field: str) -> str:
    """Write a roll or a hold as it is typed in a command."""
    if isinstance(roll, str):
        return roll
    if isinstance(roll, Number):
        return str(whole(roll, field))
    faces = each(partial(optional, whole), roll, field)
    if strange := [face for face in faces if face is not None and face not in FACES]:
        raise FarkleError(f"dice show 1 to 6, not {strange[0]}", field=field)
    return "".join("x" if face is None else str(face) for face in faces)
