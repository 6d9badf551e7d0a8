"""Find what the user has changed in dask's own config, and name it when dask fails.

dask is not imported here, since a bad setting can break its import too.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from traceback import walk_tb
from typing import Any

from farkle.kernels.errors import FarkleError, cause_of

_DASK = {"dask", "distributed", "dask_jobqueue"}


def _flattened(section: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in section.items():
        name = prefix + str(key).replace("_", "-")
        settings |= _flattened(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return settings


def changed_settings() -> list[str]:
    """Name the settings that differ from dask's defaults, in the sections that dask knows."""
    config = sys.modules["dask"].config
    defaults = config.merge(*config.defaults)
    usual = _flattened(defaults)
    sections = {name.partition(".")[0] for name in usual} | {"logging"}  # which has no default
    return [
        name
        for name, value in _flattened(config.config).items()
        if name.partition(".")[0] in sections and value != usual.get(name)
    ]


def unless_changed(settings: dict[str, Any]) -> dict[str, Any]:
    """Leave out of our own settings those that the user has made."""
    changed = changed_settings()
    return {name: value for name, value in settings.items() if name not in changed}


def settings_hint() -> str:
    """End a message with the settings that may be its cause."""
    if "dask" not in sys.modules:  # its import failed, which is when it reads them
        return "; check dask's config files and DASK_ variables"
    changed = changed_settings()
    return f"; check {', '.join(changed)} in dask's config files or DASK_ variables" if changed else ""


def _raised_by_dask(error: Exception) -> bool:
    packages = [frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in walk_tb(error.__traceback__)]
    return [package for package in packages if package in {*_DASK, "farkle"}][-1] in _DASK


@contextmanager
def explaining_dask_errors() -> Iterator[None]:
    """Turn an error in dask's own code into one line. The errors of our code, tasks included, pass as they are."""
    try:
        yield
    except Exception as error:
        if isinstance(error, FarkleError) or not _raised_by_dask(error):
            raise
        cause: BaseException = error
        while cause.__cause__:  # dask wraps it in several layers of "failed to start"
            cause = cause.__cause__
        raise FarkleError(f"dask failed: {cause_of(cause)}{settings_hint()}") from error
