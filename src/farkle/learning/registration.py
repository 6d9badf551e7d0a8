"""Make `gymnasium.make("farkle:Farkle-v0")` work, whichever of the two packages a program imports first.

Gymnasium expects `import farkle` to register the id. To import Gymnasium for that would slow every command down, so
the id is registered as soon as the program itself has imported it.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

ID, ENTRY_POINT = "Farkle-v0", "farkle:gym_env"


def _register(gymnasium: ModuleType) -> None:
    # The environment checks the order of calls itself, and a wrapper would hide `choices`, `game` and `action_masks`.
    gymnasium.register(ID, ENTRY_POINT, order_enforce=False, disable_env_checker=True)


class _RegisteringLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _register(module)


class _GymnasiumFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "gymnasium" else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _RegisteringLoader(name, spec.loader.path)
        return spec


def register_with_gymnasium() -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _GymnasiumFinder())
