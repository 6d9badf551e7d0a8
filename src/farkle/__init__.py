"""Perfect play for the dice game Farkle. The public names are loaded on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from farkle.learning.registration import register_with_gymnasium

if TYPE_CHECKING:
    from farkle.advice.moves import Move
    from farkle.api.choosing import choose
    from farkle.api.environments import env, gym_env
    from farkle.api.table import Table, open_table, solve
    from farkle.kernels.errors import FarkleError
    from farkle.kernels.evaluate.plans import Plan
    from farkle.kernels.game import Situation
    from farkle.strategies.custom import from_rule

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

_MODULES = {
    "advice.moves": ["Move"],
    "api.choosing": ["choose"],
    "api.environments": ["env", "gym_env"],
    "api.table": ["Table", "open_table", "solve"],
    "kernels.errors": ["FarkleError"],
    "kernels.evaluate.plans": ["Plan"],
    "kernels.game": ["Situation"],
    "strategies.custom": ["from_rule"],
}

register_with_gymnasium()


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("farkle.pipeline.version").farkle_version()
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"farkle.{module}"), name)
    raise AttributeError(f"module 'farkle' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
