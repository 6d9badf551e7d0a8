"""The rules of one game, as a frozen and validated value. docs/config.md describes each key."""

import re
from typing import Annotated, Any, Literal, NewType, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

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


def _per_face(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return (_WORTH.validate_python(value),) * 6
    if len(value) != 6:
        raise ValueError(
            f"needs six values, for the faces 1 to 6, and has {len(value)}; in a list, write 1000 and not 1,000"
        )
    return value


def _or_win(value: Any, _: ValidatorFunctionWrapHandler) -> Any:
    """Read `win` or points. Left to itself, a union would report a fault once for each of its members."""
    return "win" if lower_case(value) == "win" else _PER_FACE.validate_python(value)


SignedPoints = Annotated[int, BeforeValidator(read_points), AfterValidator(_whole_steps)]
Points = Annotated[SignedPoints, Field(ge=0)]
Worth = Annotated[SignedPoints, Field(ge=STEP, le=MAX_COMBINATION)]
PerFace = Annotated[tuple[Worth, ...], BeforeValidator(_per_face)]

_WORTH: TypeAdapter[int] = TypeAdapter(Worth)
_PER_FACE: TypeAdapter[tuple[int, ...] | None] = TypeAdapter(PerFace | None)


class Scoring(BaseModel):
    """What each combination is worth; None where it does not score."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    one: Worth | None = None
    five: Worth | None = None
    triples: PerFace | None = None
    four_of_a_kind: PerFace | None = None
    five_of_a_kind: PerFace | None = None
    six_of_a_kind: Annotated[PerFace | Literal["win"] | None, WrapValidator(_or_win)] = None
    straight: Worth | None = None
    low_straight: Worth | None = None
    high_straight: Worth | None = None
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
    ending: Annotated[Literal["immediate", "final-round"], BeforeValidator(lower_case)] = Field(
        description="immediate if the first to reach the target wins, or final-round if the others get a last turn"
    )
    opening: Points = 0
    min_bank: Annotated[Points, Field(le=MAX_COMBINATION)] = 0
    must_catch_up: bool = False
    roll_hot_dice: bool = False
    split_sets: bool = True
    secure_straight: bool = False
    head_starts: bool = False  # a player may begin on the board with any score
    penalty: Penalty | None = None
    score_cap: Annotated[Points, Field(le=MAX_SCORE)] | None = None
    scoring: Scoring = Field(description="the points of each combination, such as {one: 100, five: 50}")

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
    def farkle_counts(self) -> int:
        """How many values a seat's `farkles` can take."""
        return self.penalty.farkles if self.penalty else 1

    @property
    def lowest_score(self) -> int:
        return self.penalty.floor if self.penalty else 0

    @property
    def dice(self) -> int:
        """How many dice a turn starts with."""
        return MAX_DICE

    @property
    def cap(self) -> int:
        """The points at which scores and turn totals stop growing: out of reach, if the rules set no cap."""
        return NEVER * STEP if self.score_cap is None else self.score_cap

    def capped(self, points: int) -> int:
        return min(points, self.cap)
