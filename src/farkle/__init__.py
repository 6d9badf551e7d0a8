"""Perfect play for the dice game Farkle. The public names come from `farkle.api`, loaded on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from farkle.api import FarkleError, Move, Plan, Situation, Table, from_rule, open_table, solve

    __version__: str

__all__ = ["FarkleError", "Move", "Plan", "Situation", "Table", "from_rule", "open_table", "solve"]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("farkle.pipeline.version").farkle_version()
    if name not in __all__:
        raise AttributeError(f"module 'farkle' has no attribute {name!r}")
    return getattr(import_module("farkle.api"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
