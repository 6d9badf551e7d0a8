"""How far a long job has got."""

from typing import NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int  # positions in the sweep, tasks in the other stages
    total: int
    seconds_left: float | None = None
    positions_per_second: float | None = None
