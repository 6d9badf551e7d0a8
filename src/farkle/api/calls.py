"""What every call of the Python API needs: its config, a watcher, and one kind of error."""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from farkle.api import arguments
from farkle.kernels.errors import unusable_file
from farkle.pipeline.changes import Changes
from farkle.pipeline.config import RunConfig, checked_config, load_config
from farkle.pipeline.progress import Watcher
from farkle.terminal.progress import Terminal

Config = str | os.PathLike[str] | Mapping[str, Any]


class _Quiet(Watcher):
    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)


def watcher_for(progress: bool) -> Watcher:
    return Terminal() if arguments.answer(progress, "progress") else _Quiet()


@contextmanager
def reporting_system_errors() -> Iterator[None]:
    """Raise a `FarkleError` for a path that cannot be used, as for any other fault that the user can put right."""
    try:
        yield
    except OSError as error:
        raise unusable_file(error) from error


def read_config(config: Config, changes: Changes | None, field: str = "config", **overrides: Any) -> RunConfig:
    """Read a config from its keys or its name. `field` is what the caller's own argument is called."""
    if isinstance(config, Mapping):
        return checked_config(dict(config), f"the {field}", changes, **overrides)
    return load_config(arguments.place(config, field), changes, **overrides)
