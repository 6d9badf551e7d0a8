"""What the server needs from whoever starts it: the rules on offer, and their tables."""

from typing import Literal, Protocol

from pydantic import BaseModel

from farkle.kernels.game.rules import Rules
from farkle.pipeline.store.reader import Table
from farkle.strategies.strategy import Strategy


class Readiness(BaseModel):
    state: Literal["ready", "working", "unavailable"]
    progress: float | None = None  # from 0 to 1, where it is known
    message: str = ""


class Shelf(Protocol):
    """Safe to call from many threads. Nothing in it waits for a solve."""

    offered: dict[str, Rules]
    """By name, the default first. A request can name nothing else, so the solves are bounded."""

    def table(self, rules: Rules, players: int) -> Table | None: ...

    def strategy(self, name: str, rules: Rules, players: int) -> Strategy | None:
        """None until `prepare` has made what it needs."""

    def prepare(self, rules: Rules, players: int, strategy: str) -> Readiness:
        """Start on whatever that strategy lacks, and say how far it has got."""
