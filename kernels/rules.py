"""The rules of one game, as a frozen and validated value. docs/config.md describes each key."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

STEP = 50
"""Points in one step. Rules and users count in points; arrays are indexed in steps."""

MAX_TARGET = 100_000
MAX_COMBINATION = 20_000
MAX_SCORE = 200_000

_UNSUPPORTED = "is a house rule that this version cannot solve yet"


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
    if lower_case(value) == "win":
        raise ValueError(f"'win' {_UNSUPPORTED}")
    if isinstance(value, list | tuple):
        if len(value) != 6:
            raise ValueError(f"needs six values, for the faces 1 to 6, and has {len(value)}")
        return value
    return (value,) * 6


def _refuse(data: Any, *keys: str) -> Any:
    """Drop the given keys where they are switched off, and refuse them where they are on."""
    if not isinstance(data, dict):
        return data
    for key in keys:
        if data.get(key) not in (None, False):
            raise ValueError(f"{key} {_UNSUPPORTED}")
    return {key: value for key, value in data.items() if key not in keys}


Points = Annotated[int, Field(ge=0), BeforeValidator(read_points), AfterValidator(_whole_steps)]
Worth = Annotated[Points, Field(ge=STEP, le=MAX_COMBINATION)]
PerFace = Annotated[tuple[Worth, ...], BeforeValidator(_per_face)]


class Scoring(BaseModel):
    """What each combination is worth; None where it does not score."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    one: Worth | None = None
    five: Worth | None = None
    triples: PerFace | None = None
    four_of_a_kind: PerFace | None = None
    five_of_a_kind: PerFace | None = None
    six_of_a_kind: PerFace | None = None
    straight: Worth | None = None
    low_straight: Worth | None = None
    high_straight: Worth | None = None
    three_pairs: Worth | None = None
    four_and_pair: Worth | None = None
    two_triples: Worth | None = None

    @model_validator(mode="before")
    @classmethod
    def _supported(cls, data: Any) -> Any:
        return _refuse(data, "nothing")

    @model_validator(mode="after")
    def _something_scores(self) -> Self:
        if not any(worth for _, worth in self):
            raise ValueError("no combination scores, so the game cannot end")
        return self


class Rules(BaseModel):
    """One table's rules, in points."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    target: Annotated[Points, Field(ge=STEP, le=MAX_TARGET)]
    ending: Annotated[Literal["immediate", "final-round"], BeforeValidator(lower_case)]
    opening: Points = 0
    min_bank: Annotated[Points, Field(le=MAX_COMBINATION)] = 0
    split_sets: bool = True
    score_cap: Annotated[Points, Field(le=MAX_SCORE)] | None = None
    scoring: Scoring

    @model_validator(mode="before")
    @classmethod
    def _supported(cls, data: Any) -> Any:
        return _refuse(data, "secure_straight", "must_catch_up", "roll_hot_dice", "penalty")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.opening > self.target:
            raise ValueError(f"opening ({self.opening}) must be at most target ({self.target})")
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

    def least_bank(self, score: int) -> int:
        """The smallest turn total that a player with this score may bank."""
        return max(STEP, self.min_bank, self.opening if score == 0 else 0)

    def capped(self, points: int) -> int:
        """A score or a turn total, held at the cap."""
        return points if self.score_cap is None else min(points, self.score_cap)
