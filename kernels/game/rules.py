"""The rules of one game, as a frozen and validated value. docs/config.md describes each key."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

STEP = 50
"""Points in one step. Rules and users count in points; arrays are indexed in steps."""

MAX_PLAYERS = 4
MAX_TARGET = 100_000
MAX_COMBINATION = 20_000
MAX_SCORE = 200_000
MAX_FARKLES = 6
LOWEST_FLOOR = -50_000


def read_points(value: Any) -> int:
    """A number of points as people write it: 10000, 10,000 or 10_000."""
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
        return (value,) * 6
    if len(value) != 6:
        raise ValueError(
            f"needs six values, for the faces 1 to 6, and has {len(value)}; in a list, write 1000 and not 1,000"
        )
    return value


def _or_win(value: Any, otherwise: ValidatorFunctionWrapHandler) -> Any:
    return "win" if lower_case(value) == "win" else otherwise(value)


SignedPoints = Annotated[int, BeforeValidator(read_points), AfterValidator(_whole_steps)]
Points = Annotated[SignedPoints, Field(ge=0)]
Worth = Annotated[SignedPoints, Field(ge=STEP, le=MAX_COMBINATION)]
PerFace = Annotated[tuple[Worth, ...], BeforeValidator(_per_face)]


class Seat(NamedTuple):
    """What a player carries from turn to turn."""

    score: int
    farkles: int = 0  # in a row; counted only under a penalty
    on_board: bool = True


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

    farkles: Annotated[int, Field(ge=1, le=MAX_FARKLES)]
    points: Worth
    floor: Annotated[SignedPoints, Field(ge=LOWEST_FLOOR, le=0)]


class Rules(BaseModel):
    """One table's rules, in points."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    target: Annotated[Points, Field(ge=STEP, le=MAX_TARGET)]
    ending: Annotated[Literal["immediate", "final-round"], BeforeValidator(lower_case)]
    opening: Points = 0
    min_bank: Annotated[Points, Field(le=MAX_COMBINATION)] = 0
    must_catch_up: bool = False
    roll_hot_dice: bool = False
    split_sets: bool = True
    secure_straight: bool = False
    head_starts: bool = False  # a player may begin on the board with any score
    penalty: Penalty | None = None
    score_cap: Annotated[Points, Field(le=MAX_SCORE)] | None = None
    scoring: Scoring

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
    def has_final_round(self) -> bool:
        return self.ending == "final-round"

    @property
    def farkle_counts(self) -> int:
        """How many values a seat's `farkles` can take."""
        return self.penalty.farkles if self.penalty else 1

    @property
    def lowest_score(self) -> int:
        return self.penalty.floor if self.penalty else 0

    @property
    def newcomer(self) -> Seat:
        return Seat(0, on_board=not self.opening)

    def least_bank(self, seat: Seat, *, after_straight: bool = False, lead: int | None = None) -> int:
        """The smallest turn total that may be banked; `lead` is the leading score in the final round."""
        return max(
            0 if after_straight else STEP,
            self.min_bank,
            0 if seat.on_board else self.opening,
            lead - seat.score if self.must_catch_up and lead is not None else 0,
        )

    def after_bank(self, seat: Seat, turn: int) -> Seat:
        return Seat(self.capped(seat.score + turn))

    def after_straight(self, seat: Seat, points: int) -> Seat:
        """A secure straight is banked at once, but it does not end a run of farkles."""
        return Seat(self.capped(seat.score + points), seat.farkles if seat.on_board else 0)

    def after_farkle(self, seat: Seat) -> Seat:
        if not self.penalty or not seat.on_board or self.has_won(seat):
            return seat
        if seat.farkles + 1 < self.penalty.farkles:
            return seat._replace(farkles=seat.farkles + 1)
        return Seat(max(seat.score - self.penalty.points, self.penalty.floor))

    def at_risk(self, seat: Seat) -> bool:
        """Whether a farkle that comes after a secure straight would be penalised."""
        return bool(self.secure_straight and self.penalty) and (
            self.after_straight(seat, 0).farkles + 1 == self.farkle_counts
        )

    def has_won(self, seat: Seat) -> bool:
        return not self.has_final_round and seat.score >= self.target

    def capped(self, points: int) -> int:
        """A score or a turn total, held at the cap."""
        return points if self.score_cap is None else min(points, self.score_cap)
