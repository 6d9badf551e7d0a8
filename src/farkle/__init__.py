"""Perfect play for the dice game Farkle. The public names are loaded on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from farkle.learning.registration import register_with_gymnasium

if TYPE_CHECKING:
    from farkle.api import FarkleError, Move, Plan, Situation, Table, from_rule, open_table, solve
    from farkle.api_choose import choose
    from farkle.environments import env, gym_env

    __version__: str

__all__ = [
    "FarkleError",
    "Move",
    "Plan",
    "Situation",
    "Table",
    "choose",
    "env",
    "from_rule",
    "gym_env",
    "open_table",
    "solve",
]

_NOT_IN_THE_API_MODULE = {"choose": "farkle.api_choose", "env": "farkle.environments", "gym_env": "farkle.environments"}

register_with_gymnasium()


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("farkle.pipeline.version").farkle_version()
    if name not in __all__:
        raise AttributeError(f"module 'farkle' has no attribute {name!r}")
    return getattr(import_module(_NOT_IN_THE_API_MODULE.get(name, "farkle.api")), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
