"""The rules of one game, as a frozen and validated value. docs/config.md describes each key."""

import re
from functools import cache, partial
from typing import Annotated, Any, Literal, NewType, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationInfo,
    WrapValidator,
    field_validator,
    model_validator,
)

from farkle.kernels.game.dice import ORDINARY, DiceSet, Die

STEP = 50
"""Points in one step. Rules and users count in points; arrays are indexed in steps."""

Steps = NewType("Steps", int)

NEVER = Steps(1 << 30)
"""A turn total that no turn reaches."""

MAX_DICE = 6
MAX_PLAYERS = 4  # in a table
MAX_SEATS = 8  # in a game
MAX_TARGET = 100_000
MAX_COMBINATION = 20_000
MAX_SCORE = 200_000
MAX_FARKLES = 6
LOWEST_FLOOR = -50_000


def to_steps(points: int) -> Steps:
    return Steps(points // STEP)


def read_points(value: Any) -> int:
    """Read a number of points as people write it: 10000, 10,000 or 10_000."""
    text = str(value).strip()
    if not re.fullmatch(r"[-+]?([0-9]{1,9}|[1-9][0-9]{0,2}([,_ ][0-9]{3}){1,2})", text):
        if re.fullmatch(r"[-+]?[0-9]+\.[0-9.]*", text):
            raise ValueError("a full stop could mark thousands or decimals; write points like 10000 or 10,000")
        raise ValueError(f"{text[:30]!r} is not a number of points, such as 500 or 10,000")
    return int(re.sub("[,_ ]", "", text))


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


def _or_win(otherwise: TypeAdapter[Any]) -> WrapValidator:
    """Read `win`, or else points. Left to itself, a union would report a fault once for each of its members."""
    return WrapValidator(lambda value, _: "win" if lower_case(value) == "win" else otherwise.validate_python(value))


SignedPoints = Annotated[int, BeforeValidator(read_points), AfterValidator(_whole_steps)]
Points = Annotated[SignedPoints, Field(ge=0)]
Worth = Annotated[SignedPoints, Field(ge=STEP, le=MAX_COMBINATION)]
_WORTH: TypeAdapter[int] = TypeAdapter(Worth)
PerFace = Annotated[tuple[Worth, ...], BeforeValidator(partial(_per_face, _WORTH))]
_WorthOrWin = Annotated[Worth | Literal["win"], _or_win(_WORTH)]
_EachMayWin = Annotated[tuple[_WorthOrWin, ...], BeforeValidator(partial(_per_face, _WORTH))]
PerFaceOrWin = Annotated[_EachMayWin | Literal["win"] | None, _or_win(TypeAdapter(_EachMayWin | None))]

EndingName = Literal["immediate", "final-round", "equal-turns", "exact-target"]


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

    @model_validator(mode="after")
    def _something_scores(self) -> Self:
        if not any(worth for _, worth in self):
            raise ValueError("no combination scores, so the game cannot end")
        return self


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


class Rules(BaseModel):
    """The house rules of one game. Every amount is in points."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    target: Annotated[Points, Field(ge=STEP, le=MAX_TARGET)] = Field(
        description="the score that ends the game, such as 10000"
    )
    ending: Annotated[EndingName, BeforeValidator(lower_case)] = Field(
        description="immediate if the first to reach the target wins, final-round if the others then get a last turn,"
        " equal-turns if the round is finished, or exact-target if the target must be hit exactly"
    )
    dice: Annotated[int, Field(ge=5, le=MAX_DICE)] = MAX_DICE  # that a turn starts with
    dice_sets: tuple[tuple[Die, ...], ...] | None = None  # one for everybody, or one a seat; None for fair dice
    opening: Points = 0
    min_bank: Annotated[Points, Field(le=MAX_COMBINATION)] = 0
    must_catch_up: bool = False
    roll_hot_dice: bool = False
    split_sets: bool = True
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
    def _piggyback_stands_alone(self) -> Self:
        if self.piggyback and self.has_unlike_dice:
            raise ValueError("piggyback cannot be combined with dice_sets that differ")
        for key in ("secure_straight", "penalty"):
            if self.piggyback and getattr(self, key):
                raise ValueError(f"piggyback cannot be combined with {key}")
        return self

    @model_validator(mode="after")
    def _exact_target_can_be_hit(self) -> Self:
        if self.ending == "exact-target":
            for key in ("secure_straight", "score_cap"):
                if getattr(self, key):
                    raise ValueError(f"ending: exact-target cannot be combined with {key}")
            if STEP not in (self.scoring.one, self.scoring.five):
                raise ValueError(f"ending: exact-target needs scoring.five or scoring.one to be {STEP}")
        return self

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.opening > self.target:
            raise ValueError(f"opening ({self.opening}) must be at most target ({self.target})")
        if self.secure_straight and not self.scoring.straight:
            raise ValueError("secure_straight needs points for scoring.straight")
        for key in ("target", "min_bank"):
            if self.score_cap is not None and self.score_cap < getattr(self, key):
                raise ValueError(
                    f"score_cap ({self.score_cap}) must be at least {key} ({getattr(self, key)}),"
                    " or the game cannot end"
                )
        return self

    @property
    def most_players(self) -> int:
        """The most players that a table can be solved for."""
        return 2 if self.piggyback or self.has_unlike_dice else MAX_PLAYERS

    @property
    def has_unlike_dice(self) -> bool:
        return len(self.dice_sets or ()) > 1

    def movers(self, players: int) -> int:
        """How many seats a table must tell apart as the mover: 1 where they are all alike."""
        return players if self.ending == "equal-turns" or self.has_unlike_dice else 1

    def for_seat(self, mover: int) -> "Rules":
        """These rules as one seat plays them: with that seat's dice for everybody."""
        return self.by_dice_set[mover] if self.has_unlike_dice else self

    @property
    def by_dice_set(self) -> tuple["Rules", ...]:
        """`for_seat` for each seat that has dice of its own; else just these rules."""
        return _by_dice_set(self) if self.has_unlike_dice else (self,)

    @property
    def dice_set(self) -> DiceSet:
        """Everybody's dice. Where the seats' dice differ, ask `for_seat` first."""
        (dice,) = self.dice_sets or [None]
        return _dice_set(dice, self.dice)

    def with_dice_swapped(self) -> "Rules":
        return self.model_copy(update={"dice_sets": self.dice_sets and self.dice_sets[::-1]})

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
def _by_dice_set(rules: Rules) -> tuple[Rules, ...]:
    return tuple(rules.model_copy(update={"dice_sets": (dice,)}) for dice in rules.dice_sets or ())


@cache
def _dice_set(dice: tuple[Die, ...] | None, count: int) -> DiceSet:
    return DiceSet(dice or (ORDINARY,) * count)
