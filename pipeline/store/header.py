"""The attributes of a table: what it is, how far it has got, and each finished depth's checkpoint."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Final, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules
from farkle.kernels.turn import Mix
from farkle.pipeline.store.errors import DamagedHeaderError, DamagedTableError, MissingTableError
from farkle.pipeline.store.layout import Layout, Sweep
from farkle.pipeline.store.location import Location, is_intact
from farkle.pipeline.store.migration import FORMAT_VERSION, READABLE_VERSIONS, stored_rules

FORMAT: Final = "farkle-table"

RESIDUAL_GOAL = {"double": 1e-9, "single": 1e-5}

ERROR_LIMIT = {"double": 1e-6, "single": 1e-3}
"""A table with a penalty is exact if its error is proved to be at most this."""

# Sweeps make forecasts for as long as the residual is so many times its goal, and has always fallen to this share.
_FORECASTS_ABOVE = 300
_FORECASTS_FALL = 0.8


class Tally(BaseModel):
    """The regret of some solved cycles, and how many of them were mixed or unsettled."""

    model_config = ConfigDict(frozen=True)

    regret: float = 0.0
    change: float = 0.0  # under a penalty: the most that a chance moved since the sweep before
    mixed_cycles: int = 0
    unsettled_cycles: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(
            regret=max(self.regret, other.regret),
            change=max(self.change, other.change),
            mixed_cycles=self.mixed_cycles + other.mixed_cycles,
            unsettled_cycles=self.unsettled_cycles + other.unsettled_cycles,
        )


class Checkpoint(BaseModel):
    """What solving a depth, or a piece of one, found besides its chunks."""

    model_config = ConfigDict(frozen=True)

    tally: Tally = Tally()
    mixes: list[tuple[tuple[int, ...], Mix]] = []  # by each seat's index, mover first

    @classmethod
    def total(cls, pieces: Sequence["Checkpoint"]) -> Self:
        tally = reduce(Tally.plus, (piece.tally for piece in pieces), Tally())
        return cls(tally=tally, mixes=sorted(mix for piece in pieces for mix in piece.mixes))

    @classmethod
    def read(cls, location: Location, group: str) -> Self:
        attributes = location.read_attributes(group)
        if not attributes or not is_intact(attributes):
            raise DamagedTableError(location, f"{group} is missing or fails its checksum")
        return cls.model_validate(attributes)

    def write(self, location: Location, layout: Layout, sweep: Sweep, depth: int) -> None:
        attributes = {"sweep": sweep.number, "depth": depth, **self.model_dump(mode="json")}
        location.write_attributes(layout.checkpoint_group(depth, sweep), attributes)


class Pace(BaseModel):
    """The speed of the run that wrote the last checkpoint."""

    positions_per_second: float
    seconds_left: float
    measured_at: float  # seconds since 1970


class Shortfall(NamedTuple):
    """How far a table that is not exact may be off."""

    error: float  # in any chance; 1 if nothing better is known
    regret: float  # what a better move could add to the mover's chance
    needs_sweeps: bool  # `farkle solve` can take it up again


class Header(BaseModel):
    """The root group's attributes. Writing them is what commits a stage or a depth."""

    model_config = ConfigDict(frozen=True)

    layout: Layout
    enumerated: bool = False
    sorted: bool = False
    depths_done: int = 0  # of the present sweep
    tally: Tally = Tally()  # likewise
    residuals: list[float] = []  # under a penalty: the `change` of each sweep before the present one
    last_sweep: bool = False  # under a penalty: the present sweep is the last
    # under a penalty: the most that any chance can be off, or None if that has not been proved
    error_bound: float | None = None
    judged_from: int = 0  # under a penalty: how many `residuals` are from before the sweeps were last begun anew
    solved_outright: bool = False  # under a penalty: one of the sweeps was an outright solve
    pace: Pace | None = None
    rules_name: str | None = None  # what the user who began the table called its rules
    farkle_version: str | None = None  # that solved the latest depth; None in a table from before this was noted

    @property
    def complete(self) -> bool:
        return self.depths_done == self.layout.depths and self.sweep.last

    @property
    def sweep(self) -> Sweep:
        if not self.layout.repeats_sweeps or self.last_sweep:
            return Sweep(len(self.residuals) + 1)
        is_far = all(residual > _FORECASTS_ABOVE * RESIDUAL_GOAL[self.layout.precision] for residual in self.residuals)
        is_falling = all(later < _FORECASTS_FALL * earlier for earlier, later in pairwise(self.residuals))
        return Sweep(len(self.residuals) + 1, last=False, forecasts=is_far and is_falling and not self.judged_from)

    @property
    def residual(self) -> float | None:
        """Under a penalty, the most that the latest whole sweep moved a chance. It bounds one turn's regret."""
        if self.complete and self.residuals:
            return self.tally.change
        return self.residuals[-1] if self.residuals else None

    @property
    def stalled(self) -> bool:
        """Whether the sweeps ended short of the residual that they aim at."""
        return self.complete and (self.residual or 0) > RESIDUAL_GOAL[self.layout.precision]

    @property
    def has_settled(self) -> bool:
        """Under a penalty, whether the latest whole sweep met both the residual's goal and the error's limit."""
        if self.error_bound is None or self.error_bound > ERROR_LIMIT[self.layout.precision]:
            return False
        return (self.residual or 0) <= RESIDUAL_GOAL[self.layout.precision]

    @property
    def shortfall(self) -> Shortfall | None:
        """Say how a finished table falls short of being exact, if it does."""
        if self.layout.repeats_sweeps and not self.has_settled:
            return Shortfall(1.0 if self.error_bound is None else self.error_bound, self.tally.regret, True)
        if self.tally.unsettled_cycles and self.tally.regret > RESIDUAL_GOAL[self.layout.precision]:
            return Shortfall(self.error_bound or 0.0, self.tally.regret, False)
        return None

    @classmethod
    def read(cls, location: Location) -> Self:
        attributes = location.read_attributes("")
        if attributes is None:
            raise MissingTableError(f"there is no table at {location}; `farkle solve` builds one")
        if attributes.get("format") != FORMAT:
            raise DamagedHeaderError(location, "is not a Farkle table, or its zarr.json is damaged")
        if attributes.get("format_version") not in READABLE_VERSIONS:
            raise FarkleError(
                f"{location} has format version {attributes.get('format_version')} and this program reads"
                f" up to version {FORMAT_VERSION}; upgrade farkle-solver"
            )
        if not is_intact(attributes):
            raise DamagedHeaderError(location, "is damaged: its zarr.json fails its checksum; solve to a new output")
        rules = stored_rules(Rules.model_validate(attributes["rules"]), attributes["format_version"])
        return cls.model_validate({**attributes, "layout": {**attributes, "rules": rules}, "tally": attributes})

    def write(self, location: Location) -> None:
        """Write the header. The layout and the tally are laid flat, where xarray's users look for them."""
        fields = self.model_dump(mode="json")
        flat = {**fields.pop("layout"), **fields.pop("tally"), **fields}
        derived = {"depths": self.layout.depths, "sweep": self.sweep.number, "complete": self.complete}
        location.write_attributes("", {"format": FORMAT, "format_version": FORMAT_VERSION, **flat, **derived})
