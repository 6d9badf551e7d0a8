"""Read scores and dice as people type them. An ambiguous form is refused, never guessed at."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, islice, pairwise
from warnings import warn

from pydantic import TypeAdapter, ValidationError

from farkle.game.checks import checked, hand_with, in_round, mover_of, rounded_down, seats_of, with_uses
from farkle.game.so_far import after_holds, with_memory_told
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import (
    MAX_SEATS,
    STEP,
    DiceSet,
    Offer,
    Rules,
    face_of,
    face_text,
    kind_of,
    put_back,
    read_points,
    require_seats,
)
from farkle.pipeline.dice_names import read_dice, written_dice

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
    if not re.fullmatch(r"[-+]?([0-9]{1,99}|[1-9][0-9]{0,2}([,_ ][0-9]{3}){1,32})", text.strip()):
        raise FarkleError(f"`{field}` {text[:30]!r} is no count; write it like 10000 or 10,000", field=field)
    return int(re.sub("[,_ ]", "", text))


def _could_be_scores(part: str) -> bool:
    """Say whether each number between these commas could be a score by itself, as in 50,100 but not in 4,200."""
    return all(re.fullmatch("0|-?[1-9][0-9]{0,8}", number) and int(number) % STEP == 0 for number in part.split(","))


def _marks_thousands(head: str, tail: str) -> bool:
    """Say whether the comma between two numbers can only mark thousands, since `head` is no score.

    Below 100, a score is 0, 50, or a head start of 75.
    """
    is_no_score = re.fullmatch("-?[1-9][0-9]?", head) and head not in ("-50", "50", "75")
    return bool(re.fullmatch("[0-9]{3}", tail) and (tail[0] == "0" or is_no_score))


def read_scores(text: str, field: str = "scores") -> tuple[int, ...]:
    """Read `4200,6100`. Commas may mark thousands where something else parts the scores: `4,200 6,100`."""
    parts = re.split(r"\s*[;/]\s*|\s*,\s+|\s+,?", _unbracketed(text))
    if len(parts) == 1:
        parts = parts[0].split(",")
        is_ambiguous = any(_marks_thousands(head, tail) for head, tail in pairwise(parts))
    else:
        with_commas = [part for part in parts if "," in part]
        is_ambiguous = bool(with_commas) and all(map(_could_be_scores, with_commas))
    if is_ambiguous:
        raise FarkleError(
            f"`{field}` {text} is ambiguous: its commas could part scores or mark thousands; write it like 4200,6100",
            field=field,
        )
    return tuple(read_total(part, field) for part in parts)


def _typed_faces(text: str, dice_set: DiceSet) -> str:
    """Take the faces out of some typed dice: digits, j for a joker, and x for a die that is left out."""
    faces = re.sub(BETWEEN_DICE, "", text).lower()
    if not dice_set.jokers and re.fullmatch("[1-6x]*j[1-6xj]*", faces):
        raise FarkleError("`roll` has a joker, and none of the mover's dice has one", field="roll")
    if not re.fullmatch(f"[1-6{'j' * bool(dice_set.jokers)}{'x' * dice_set.is_mixed}]+", faces) or not faces.strip("x"):
        example = (
            "in the set's order, with x for one that is set aside, like 1x523x" if dice_set.is_mixed else "like 11523"
        )
        raise FarkleError(
            f"`roll` {text[:30]!r} is no roll: give the dice as digits from 1 to 6, {example}", field="roll"
        )
    return faces


def _marks(faces: str, kinds: Sequence[int], dice_set: DiceSet) -> tuple[int, ...]:
    """Pair typed faces with the kinds of their dice. A joker is typed as j, or as the 1 that it replaces."""
    marks = []
    for face, kind in zip(faces, kinds, strict=True):
        if face == "x":
            continue
        die, side = dice_set.kinds[kind], 0 if face == "j" else int(face) - 1
        if not die.weights[side] or (face == "j" and not die.joker):
            order = f"; the order is {', '.join(map(dice_set.name, kinds))}" if dice_set.is_mixed else ""
            shown = "a joker" if face == "j" else f"a {face}"
            raise FarkleError(
                f"`roll` has {shown} on the die {dice_set.name(kind)}, which has none{order}", field="roll"
            )
        marks.append(dice_set.marks(kind)[side])
    return tuple(marks)


def read_roll(text: str, dice_set: DiceSet, hand: int | None = None) -> tuple[int, ...]:
    """Read `11523`, with any brackets and separators: `1 1 5 2 3`, `[1, 1, 5, 2, 3]`, `1-1-5-2-3`.

    Dice that differ are given in the set's order, with x for each that is set aside. If the hand is known, the
    x's may be left out.
    """
    faces = _typed_faces(text, dice_set)
    if not dice_set.is_mixed:
        return _marks(faces, [0] * len(faces), dice_set)
    if len(faces) == len(dice_set.dice):
        return _marks(faces, dice_set.kind_by_place, dice_set)
    if hand and len(faces) == dice_set.size(hand):
        return _marks(faces, dice_set.in_order(hand), dice_set)
    order = ", ".join(die.label for die in dice_set.dice)
    raise FarkleError(
        f"these dice differ, so `roll` needs one sign for each of {order}: its face, or x if it is set aside",
        field="roll",
    )


def _plain_keep(text: str, dice_set: DiceSet, roll: tuple[int, ...]) -> tuple[int, ...]:
    faces = _typed_faces(text, dice_set)
    if "x" in faces or not dice_set.is_mixed:
        kinds = list(map(kind_of, roll)) if dice_set.is_mixed else [0] * len(faces)
        return _marks(faces, kinds, dice_set) if len(faces) == len(kinds) else read_roll(text, dice_set)
    wanted = sorted(faces.upper())
    found = {
        tuple(sorted(roll[place] for place in places)): places
        for places in combinations(range(len(roll)), len(wanted))
        if sorted(face_text(roll[place]) for place in places) == wanted
    }
    if not found:
        raise FarkleError(f"the roll does not have {' '.join(wanted)}", field="roll")
    if len(found) > 1:
        ways = ("".join(face_text(m) if p in places else "x" for p, m in enumerate(roll)) for places in found.values())
        raise FarkleError(f"different dice show that, so say which: {' or '.join(islice(ways, 3))}", field="roll")
    return next(iter(found))


def _with_put_back(text: str, marks: tuple[int, ...], dice_set: DiceSet) -> tuple[int, ...]:
    """Mark the 5 that was typed as p, if any. `marks` were read from the same text with a 5 in its place."""
    signs = re.sub(BETWEEN_DICE, "", text).lower()
    if "p" not in signs:
        return marks
    fives = [mark for mark in marks if face_of(mark) == 5]
    if signs.count("p") > 1:
        raise FarkleError("only one 5 can be put back", field="roll")
    if len(set(fives)) > 1 and len(signs) == len(marks) < len(dice_set.dice):
        raise FarkleError("different dice show a 5, so type every die, with x for those not kept", field="roll")
    place = marks.index(fives[re.sub("[^5p]", "", signs).index("p")])
    return (*marks[:place], put_back(marks[place]), *marks[place + 1 :])


def read_keep(text: str, dice_set: DiceSet, roll: tuple[int, ...]) -> tuple[int, ...]:
    """Read the dice to keep from a roll: their faces, or the roll as it is shown with x for the others.

    A 5 that scores and is put back to be rolled again is typed as p.
    """
    return _with_put_back(text, _plain_keep(re.sub("[pP]", "5", text), dice_set, roll), dice_set)


def read_kept(text: str, dice_set: DiceSet) -> list[tuple[int, ...]]:
    """Read a turn's holds, such as `222,15`. Where the dice differ, each is typed as a roll is: `222xxx,xxx15x`."""
    holds = re.split(r"\s*[,;/]\s*", _unbracketed(text))
    if len(holds) == 1 and re.search(r"\w\w\s+\w|\w\s+\w\w", holds[0]):
        holds = holds[0].split()
    try:
        return [_with_put_back(hold, read_roll(re.sub("[pP]", "5", hold), dice_set), dice_set) for hold in holds]
    except FarkleError as error:
        problem = f"{error.calling_field('`kept`').replace('is no roll', 'is no hold')}; put a comma between holds"
        raise FarkleError(problem, field="kept") from None


def turn_so_far(start: TurnState, turn: int, hand: int | None, kept: str | None) -> TurnState:
    """Bring a turn from its start to where a question is asked: by its holds, or by its total and the hand left."""
    if kept is None:
        return with_memory_told(checked(replace(start, turn=turn, hand=hand or start.hand)))
    state = after_holds(checked(start), read_kept(kept, start.dice_set))
    if turn not in (0, state.turn):
        raise FarkleError(f"`kept` makes {state.turn:,}, not {turn:,}; leave the turn total out", field="kept")
    if hand not in (None, state.hand):
        left, given = state.dice_set.counted(state.hand), state.dice_set.counted(hand or 0)
        raise FarkleError(f"`kept` leaves {left} to roll, not {given}", field="kept")
    if start.offer:
        raise FarkleError("an offer is for the start of a turn, so leave `kept` out", field="kept")
    return state


def read_hand(text: str, dice_set: DiceSet, field: str) -> int:
    """Read the dice that are left to roll: how many, or where they differ their names, such as `odd:2,pie`."""
    if re.fullmatch(r"[-+]?[0-9]{1,9}", text.strip()):
        return hand_with(dice_set, int(text), field)
    as_stored = {die.name: die for die in dice_set.dice if die.name}  # a table's may differ from the catalogue's
    try:
        dice = [as_stored.get(die.name, die).nameless for die in read_dice(text)] if dice_set.is_mixed else []
    except ValueError as error:
        raise FarkleError(f"`{field}`: {error}", field=field) from None
    if not dice:
        raise FarkleError(
            f"`{field}` {text[:30]!r} is no number of dice; loaded dice are named with the rule dice_sets", field=field
        )
    if not (hand := set(dice) <= set(dice_set.kinds) and dice_set.hand_of(map(dice_set.kinds.index, dice))):
        raise FarkleError(
            f"`{field}` names dice that are not among the mover's: {written_dice(dice_set.dice)}", field=field
        )
    return hand


def read_counts(text: str, field: str = "farkles") -> tuple[int, ...]:
    if not re.fullmatch(r"[0-9]{1,2}([\s,]+[0-9]{1,2})*", _unbracketed(text)):
        raise FarkleError(f"`{field}` {text[:30]!r} is no list of counts; write it like 2,0", field=field)
    return tuple(map(int, re.findall("[0-9]+", text)))


def read_start(
    rules: Rules, scores: str | None, uses: str | None, say: Callable[[str], object]
) -> tuple[tuple[int, ...] | None, tuple[int, ...] | None]:
    """Read the scores and the uses left that a game starts from. `say` is told of a score that is rounded."""
    start = rounded_down(rules, read_scores(scores), say) if scores else None
    return start, read_counts(uses, "uses") if uses else None


def read_answers(text: str) -> tuple[bool, ...]:
    try:
        return TypeAdapter(tuple[bool, ...]).validate_python(_unbracketed(text).replace(",", " ").split())
    except ValidationError:
        raise FarkleError(
            f"`on_board` {text[:30]!r} is no list of answers; write it like yes,no", field="on_board"
        ) from None


def read_offer(text: str, dice_set: DiceSet) -> Offer:
    """Read `600/2`, `600,2` or `1,050 2`: the total that was banked, and the dice left."""
    if not (match := re.fullmatch(r"([0-9][0-9,_ ]*0)[\s,/]+([0-9]|[^\s,/]*[-a-zA-Z].*)", _unbracketed(text).strip())):
        problem = f"`offer` {text[:30]!r} is no offer; give the total and the dice left, like 600/2"
        raise FarkleError(problem, field="offer")
    if match[2] == "0":
        raise FarkleError(
            f"after hot dice all are offered, so write `offer` as {match[1]}/{len(dice_set.dice)}", field="offer"
        )
    return Offer(read_total(match[1], "offer"), read_hand(match[2], dice_set, "offer"))


def read_players(scores: str) -> int:
    if not 1 <= (players := len(read_scores(scores))) <= MAX_SEATS:
        raise FarkleError(f"give 2 to {MAX_SEATS} scores, or 1 under ending: rounds, not {players}", field="scores")
    return players


def hand_of_roll(roll: tuple[int, ...], dice_set: DiceSet) -> int:
    return dice_set.hand_of(map(kind_of, roll)) or hand_with(dice_set, len(roll), "dice")


def read_question(
    rules: Rules,
    scores: str,
    *,
    turn: str = "0",
    dice: str | None = None,
    roll: str | None = None,
    farkles: str | None = None,
    on_board: str | None = None,
    mover: int | None = None,
    offer: str | None = None,
    kept: str | None = None,
    uses: str | None = None,
    round: int | None = None,
    say: Callable[[str], object] = warn,
) -> tuple[TurnState, tuple[int, ...]]:
    """Read a turn as `odds` and `advise` take it, and its roll, which is empty if none is given."""
    require_seats(rules, read_players(scores))
    counts, opened = read_counts(farkles) if farkles else None, read_answers(on_board) if on_board else None
    seats = seats_of(rules, rounded_down(rules, read_scores(scores), say), counts, opened)
    mover = mover_of(rules, len(seats), mover)
    seats = with_uses(rules, seats, mover, read_counts(uses, "uses") if uses else None)
    seats = in_round(rules, seats, mover, round)
    dice_set = rules.for_seat(mover).dice_set
    hand = read_hand(dice, dice_set, "dice") if dice else None
    marks = () if roll is None else read_roll(roll, dice_set, hand)
    hand = hand or (hand_of_roll(marks, dice_set) if marks else None)
    start = TurnState(rules, seats, 0, dice_set.full, mover=mover, offer=read_offer(offer, dice_set) if offer else None)
    return turn_so_far(start, read_total(turn, "turn"), hand, kept or None), marks
