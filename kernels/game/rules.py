"""The rules of one game, as a frozen and validated value. docs/config.md describes each key."""

import re
from functools import cache, partial
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    TypeAdapter,
    ValidationInfo,
    WrapValidator,
    field_validator,
    model_validator,
)

from farkle.kernels.game.badges import BADGES, NO_BADGE, Badge, in_force, read_badges
from farkle.kernels.game.conflicts import CONFLICTS, is_met
from farkle.kernels.game.dice import ORDINARY, DiceSet, Die
from farkle.kernels.game.points import NEVER, STEP, read_points

MAX_DICE = 6
MAX_PLAYERS = 5  # in a table
MAX_SEATS = 8  # in a game
MAX_TARGET = 100_000
ANY_SCORE = MAX_TARGET  # to measure leads from in a game of rounds; no penalty brings it near the floor
MAX_COMBINATION = 20_000
MAX_SCORE = 200_000
MAX_FARKLES = 6
MAX_TRIES = 6
MAX_ROUNDS = 30
LOWEST_FLOOR = -50_000


def lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _whole_steps(points: int) -> int:
    if points % STEP:
        raise ValueError(f"{points} is not a multiple of {STEP}")
    return points


def _per_face(one_value: TypeAdapter[Any], value: Any) -> Any:
    """Read six values, or one that serves for every face."""
    if not isinstance(value, list | tuple):
        return (one_value.validate_python(value),) * 6
    if len(value) != 6:
        raise ValueError(
            f"needs six values, for the faces 1 to 6, and has {len(value)}; in a list, write 1000 and not 1,000"
        )
    return value


def _word_or(word: str, otherwise: TypeAdapter[Any]) -> WrapValidator:
    """Read a word, or else another type. Left to itself, a union would report a fault once for each of its members."""
    return WrapValidator(lambda value, _: word if lower_case(value) == word else otherwise.validate_python(value))


SignedPoints = Annotated[int, BeforeValidator(read_points), AfterValidator(_whole_steps)]
Points = Annotated[SignedPoints, Field(ge=0)]
Worth = Annotated[SignedPoints, Field(ge=STEP, le=MAX_COMBINATION)]
_WORTH: TypeAdapter[int] = TypeAdapter(Worth)
PerFace = Annotated[tuple[Worth, ...], BeforeValidator(partial(_per_face, _WORTH))]
_WorthOrWin = Annotated[Worth | Literal["win"], _word_or("win", _WORTH)]
_EachMayWin = Annotated[tuple[_WorthOrWin, ...], BeforeValidator(partial(_per_face, _WORTH))]
PerFaceOrWin = Annotated[_EachMayWin | Literal["win"] | None, _word_or("win", TypeAdapter(_EachMayWin | None))]


def _patterns(given: Any) -> Any:
    """Read `custom` into pairs of a pattern and its points, in an order that does not depend on how it was typed."""
    if not isinstance(given, dict):
        raise ValueError("should give dice and their points, like {35: 200, aabb: 250}")
    worths: dict[str, int] = {}
    for typed, worth in given.items():
        pattern = "".join(sorted(re.sub("[ -]", "", str(typed).lower())))
        if not re.fullmatch(f"[1-6a-z]{{1,{MAX_DICE}}}", pattern):
            raise ValueError(
                f"{str(typed)[:30]!r} is no pattern: give 1 to {MAX_DICE} dice, as digits from 1 to 6 or as letters"
                " for any face; between { and }, write points without a comma"
            )
        letters = sorted({ord(sign) for sign in pattern if sign.isalpha()})
        if len(letters) > 2 and letters[-1] - letters[0] >= len(letters):  # or the word "pair" would be any four faces
            raise ValueError(
                f"{str(typed)!r} is no pattern: use letters that follow each other, like aabb for two pairs"
            )
        worths[pattern] = max(worths.get(pattern, 0), _WORTH.validate_python(worth))
    return tuple(sorted(worths.items())) or None


Patterns = Annotated[
    tuple[tuple[str, int], ...] | None,
    BeforeValidator(lambda given: None if given is None else _patterns(given)),
    PlainSerializer(lambda pairs: pairs and dict(pairs)),
]
EndingName = Literal["immediate", "final-round", "equal-turns", "exact-target", "play-off", "rounds"]


class Scoring(BaseModel):
    """What each combination is worth; None where it does not score."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    one: Worth | None = None
    five: Worth | None = None
    triples: PerFace | None = None
    four_of_a_kind: PerFace | None = None
    five_of_a_kind: PerFaceOrWin = None
    six_of_a_kind: PerFaceOrWin = None
    straight: Worth | None = None
    low_straight: Worth | None = None
    high_straight: Worth | None = None
    full_house: PerFace | None = None  # by the face of the three
    three_pairs: Worth | None = None
    four_and_pair: Worth | None = None
    two_triples: Worth | None = None
    nothing: Worth | None = None
    custom: Patterns = None

    @field_validator("four_of_a_kind", "five_of_a_kind", "six_of_a_kind", mode="before")
    @classmethod
    def _times_the_triple(cls, given: Any, others: ValidationInfo) -> Any:
        """Write out each value like `2x`, which is so many times the face's triple."""
        by_face = list(given) if isinstance(given, list | tuple) else [given] * 6
        written_out = list(by_face)
        for face, value in enumerate(by_face[:6]):
            if times := re.fullmatch("([0-9]{1,3}) ?[x\u00d7]|[x\u00d7] ?([0-9]{1,3})", str(value).strip().lower()):
                if not others.data.get("triples"):
                    raise ValueError(f"{value} is a multiple of the triple, so it needs points for triples")
                written_out[face] = int(times[1] or times[2]) * others.data["triples"][face]
        return given if written_out == by_face else written_out


class Penalty(BaseModel):
    """`farkles` in a row cost `points`, down to `floor` at the lowest."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    farkles: Annotated[int, Field(ge=1, le=MAX_FARKLES)] = Field(
        description="how many farkles in a row bring the penalty, usually 3"
    )
    points: Worth = Field(description="what the penalty costs, such as 500 or 1000")
    floor: Annotated[SignedPoints, Field(ge=LOWEST_FLOOR, le=0)] = Field(
        description="the lowest score that a penalty can leave: 0 if scores never go negative, or -2500 if they may"
    )


def _scoring_keys(given: Any) -> tuple[str, ...]:
    keys = {str(key).lower() for key in (given if isinstance(given, list | tuple) else [given])}
    if not keys or keys - set(Scoring.model_fields):
        raise ValueError(f"should list some keys of scoring: {', '.join(Scoring.model_fields)}")
    return tuple(key for key in Scoring.model_fields if key in keys)


class Confirm(BaseModel):
    """After one of some combinations, later holds must add `points` before the mover may bank."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    after: Annotated[tuple[str, ...], BeforeValidator(_scoring_keys)] = Field(
        description="the keys of scoring that must be confirmed, such as [straight, three_pairs]"
    )
    points: Worth = STEP


class Rules(BaseModel):
    """The house rules of one game. Every amount is in points."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    target: Annotated[Points, Field(ge=STEP, le=MAX_TARGET)] = Field(
        description="the score that ends the game, such as 10000"
    )
    ending: Annotated[EndingName, BeforeValidator(lower_case)] = Field(
        description="immediate if the first to reach the target wins, final-round if the others then get a last turn,"
        " equal-turns if the round is finished, exact-target if the target must be hit exactly, play-off if whoever"
        " passes the leader is answered again, or rounds if everybody has so many turns"
    )
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] | None = None  # under that ending
    dice: Annotated[int, Field(ge=5, le=MAX_DICE)] = MAX_DICE  # that a turn starts with
    dice_sets: tuple[tuple[Die, ...], ...] | None = None  # one for everybody, or one a seat; None for fair dice
    badges: Annotated[str | None, BeforeValidator(read_badges)] = None  # the first seat's, a slash, the second's
    opening: Points = 0
    min_bank: Annotated[Points, Field(le=MAX_COMBINATION)] = 0
    bank_with_dice: Annotated[int, Field(ge=0, le=MAX_DICE)] | None = None  # at most so many left
    must_catch_up: bool = False
    roll_hot_dice: bool = False
    split_sets: bool = True
    must_hold_all: Annotated[bool | Literal["most-dice"], _word_or("most-dice", TypeAdapter(bool))] = False
    extend_sets: bool = False
    two_fives: bool = False
    wild_jokers: bool = False
    last_die_tries: Annotated[int, Field(ge=1, le=MAX_TRIES)] = 1
    confirm: Confirm | None = None
    secure_straight: bool = False
    piggyback: bool = False
    head_starts: bool = False  # a player may begin on the board with any score
    penalty: Penalty | None = None
    score_cap: Annotated[Points, Field(le=MAX_SCORE)] | None = None
    scoring: Scoring = Field(description="the points of each combination, such as {one: 100, five: 50}")

    @field_validator("secure_straight")
    @classmethod
    def _only_with_six_dice(cls, wanted: bool, others: ValidationInfo) -> bool:
        return wanted and others.data.get("dice") == MAX_DICE  # with five, the straight never comes

    @field_validator("dice_sets")
    @classmethod
    def _whole_sets(cls, sets: tuple[tuple[Die, ...], ...] | None, others: ValidationInfo) -> Any:
        """Fill short sets with ordinary dice. Sets that are all the same become one, and fair ones become none."""
        count = others.data.get("dice", MAX_DICE)
        if (most := max(map(len, sets or ()), default=0)) > count:
            raise ValueError(f"a set has {count} dice, not {most}; to give each seat its own, write odd:6/pie:6")
        filled = tuple((*dice, *[ORDINARY] * (count - len(dice))) for dice in sets or ())
        if all(die.nameless == ORDINARY.nameless for dice in filled for die in dice):
            return None
        if len(set(filled)) == 1:
            return filled[:1]
        if len(filled) > 2:
            raise ValueError(f"sets that differ are for 2 players, not {len(filled)}")
        return filled

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        facts = self.facts
        for conflict in CONFLICTS:
            if all(is_met(condition, facts) for condition in conflict.when):
                raise ValueError(conflict.for_a_config.format_map(facts))
        return self

    @property
    def facts(self) -> dict[str, Any]:
        """What a condition can name: each key, a section's keys like `penalty_floor`, and what follows from them."""
        facts = dict(self)
        for section in ("penalty", "confirm", "scoring"):
            facts |= {f"{section}_{key}": value for key, value in facts[section] or ()}
        return facts | {
            "has_joker": any(die.joker for dice in self.dice_sets or () for die in dice),
            "has_unlike_dice": len(self.dice_sets or ()) > 1,
            "least_in_rounds": self.least_after(self.rounds) if self.rounds and self.penalty else None,
            "limits_dice_left": self.bank_with_dice is not None,
            "something_scores": any(worth for _, worth in self.scoring),
        }

    def least_after(self, turns: int) -> int:
        """The lowest score that a player on the board can have after so many turns, if the penalty has no floor."""
        if not self.penalty:
            return 0
        # Nothing is counted until a turn has banked the opening, unless a secure straight gets round that.
        opening = 0 if self.secure_straight else self.opening
        return opening - max(turns - bool(opening), 0) // self.penalty.farkles * self.penalty.points

    @property
    def most_players(self) -> int:
        """The most players that a table can be solved for."""
        is_for_two = self.piggyback or self.badges or self.has_unlike_seats or self.ending in ("play-off", "rounds")
        return 2 if is_for_two else MAX_PLAYERS

    @property
    def badge_names(self) -> list[str]:
        """Each seat's badge, whether or not the other's cancels it."""
        return self.badges.split("/") if self.badges else [NO_BADGE] * 2

    @property
    def has_unlike_seats(self) -> bool:
        """Whether the two seats have different dice or different badges."""
        return len(self.dice_sets or ()) > 1 or len(set(self.badge_names)) > 1

    def movers(self, players: int) -> int:
        """How many seats a table must tell apart as the mover: 1 where they are all alike."""
        return players if self.ending in ("equal-turns", "rounds") or self.has_unlike_seats or self.most_uses else 1

    def for_seat(self, mover: int) -> "Rules":
        """These rules as one seat plays them: with that seat's dice and badge for everybody."""
        return self.by_seat[mover] if self.has_unlike_seats else self

    @property
    def by_seat(self) -> tuple["Rules", ...]:
        """`for_seat` for each seat if they are unlike; else just these rules."""
        return _by_seat(self) if self.has_unlike_seats else (self,)

    @property
    def dice_set(self) -> DiceSet:
        """Everybody's dice. Where the seats' dice differ, ask `for_seat` first."""
        (dice,) = self.dice_sets or [None]
        return _dice_set(dice, self.dice)

    @property
    def badge(self) -> Badge:
        """Everybody's badge. Where the seats' badges differ, ask `for_seat` first."""
        (name,) = set(self.badge_names)
        return BADGES[name]

    @property
    def most_uses(self) -> int:
        """The most uses that either seat's badge has."""
        return max(own.badge.uses for own in self.by_seat) if self.badges else 0

    def with_seats_swapped(self) -> "Rules":
        badges = read_badges(self.badge_names[::-1])
        return self.model_copy(update={"dice_sets": self.dice_sets and self.dice_sets[::-1], "badges": badges})

    @property
    def counter_values(self) -> int:
        """How many values `Seat.counter` can take."""
        return self.farkle_counts + self.most_uses

    @property
    def farkle_counts(self) -> int:
        """How many values a seat's `farkles` can take."""
        return self.penalty.farkles if self.penalty else 1

    @property
    def lowest_score(self) -> int:
        return self.penalty.floor if self.penalty else 0

    @property
    def cap(self) -> int:
        """The points at which scores and turn totals stop growing: out of reach, if the rules set no cap."""
        return NEVER * STEP if self.score_cap is None else self.score_cap

    def capped(self, points: int) -> int:
        return min(points, self.cap)


@cache
def _by_seat(rules: Rules) -> tuple[Rules, ...]:
    def as_played_by(seat: int) -> Rules:
        sets, badge = rules.dice_sets, in_force(rules.badge_names[seat], rules.badge_names[1 - seat])
        own = {"dice_sets": sets and (sets[seat % len(sets)],), "badges": read_badges([badge, badge])}
        return rules.model_copy(update=own)

    return as_played_by(0), as_played_by(1)


@cache
def _dice_set(dice: tuple[Die, ...] | None, count: int) -> DiceSet:
    return DiceSet(dice or (ORDINARY,) * count)
