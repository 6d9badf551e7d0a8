"""Read scores and dice as people type them. An ambiguous form is refused, never guessed at."""

import re
from itertools import pairwise

from pydantic import TypeAdapter, ValidationError

from farkle.game.checks import checked, seats_of
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import MAX_SEATS, Rules, read_points

_BRACKETS_AND_QUOTES = r"""[\[\](){}<>"'\u2018\u2019\u201c\u201d]"""

BETWEEN_DICE = rf"(?:{_BRACKETS_AND_QUOTES}|[\s,;:./|+&_\u2013\u2014-])"
"""Matches one character that people put between or around dice."""


def _unbracketed(text: str) -> str:
    return re.sub(_BRACKETS_AND_QUOTES, " ", text).strip()


def read_total(text: str, field: str) -> int:
    try:
        return read_points(text)
    except ValueError as error:
        raise FarkleError(f"`{field}`: {error}", field=field) from None


def read_count(text: str, field: str) -> int:
    try:
        return read_points(text)
    except ValueError:
        raise FarkleError(f"`{field}` {text[:30]!r} is no count; write it like 10000 or 10,000", field=field) from None


def read_scores(text: str, field: str = "scores") -> tuple[int, ...]:
    """Read `4200,6100`. Commas may mark thousands where something else parts the scores: `4,200 6,100`."""
    parts = re.split(r"\s*[;/]\s*|\s*,\s+|\s+,?", _unbracketed(text))
    if len(parts) == 1:
        parts = parts[0].split(",")
        # A real score is a multiple of 50, so `4,200` as two scores can only be a thousands mark.
        for head, tail in pairwise(parts):
            if re.fullmatch("[0-9]{3}", tail) and (
                tail[0] == "0" or re.fullmatch("-?([1-9]|[1-46-9][0-9]|5[1-9])", head)
            ):
                raise FarkleError(
                    f"`{field}` {text} is ambiguous: its commas could part scores or mark thousands;"
                    " write it like 4200,6100",
                    field=field,
                )
    return tuple(read_total(part, field) for part in parts)


def read_roll(text: str) -> tuple[int, ...]:
    """Read `11523`, with any brackets and separators: `1 1 5 2 3`, `[1, 1, 5, 2, 3]`, `1-1-5-2-3`."""
    digits = re.sub(BETWEEN_DICE, "", text)
    if not re.fullmatch("[1-6]+", digits):
        raise FarkleError(
            f"`roll` {text[:30]!r} is no roll: give the dice as digits from 1 to 6, like 11523", field="roll"
        )
    return tuple(map(int, digits))


def read_counts(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{1,2}([\s,]+[0-9]{1,2})*", _unbracketed(text)):
        raise FarkleError(f"`farkles` {text[:30]!r} is no list of counts; write it like 2,0", field="farkles")
    return tuple(map(int, re.findall("[0-9]+", text)))


def read_answers(text: str) -> tuple[bool, ...]:
    try:
        return TypeAdapter(tuple[bool, ...]).validate_python(_unbracketed(text).replace(",", " ").split())
    except ValidationError:
        raise FarkleError(
            f"`on_board` {text[:30]!r} is no list of answers; write it like yes,no", field="on_board"
        ) from None


def read_players(scores: str) -> int:
    if not 2 <= (players := len(read_scores(scores))) <= MAX_SEATS:
        raise FarkleError(f"give 2 to {MAX_SEATS} scores, like 4200,6100, not {players}", field="scores")
    return players


def read_turn_state(
    rules: Rules, scores: str, turn: str, dice: int | None, farkles: str | None, on_board: str | None
) -> TurnState:
    read_players(scores)
    counts, opened = read_counts(farkles) if farkles else None, read_answers(on_board) if on_board else None
    seats = seats_of(rules, read_scores(scores), counts, opened)
    return checked(TurnState(rules, seats, read_total(turn, "turn"), rules.dice if dice is None else dice))
