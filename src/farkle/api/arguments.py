"""Check the arguments of the Python API, so that one of the wrong type raises a `FarkleError` that names it."""

import os
import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from functools import partial
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.pipeline.changes import Changes
from farkle.strategies.registry import Contender

_Value = TypeVar("_Value")


def wrong(given: object, field: str, wanted: str) -> FarkleError:
    return FarkleError(f"`{field}` takes {wanted}, not {' '.join(reprlib.repr(given).split())}", field=field)


def optional(check: Callable[[Any, str], _Value], given: object, field: str) -> _Value | None:
    return None if given is None else check(given, field)


def whole(given: object, field: str) -> int:
    if isinstance(given, bool) or not isinstance(given, Real) or given % 1:
        raise wrong(given, field, "a whole number")
    return int(given)  # type: ignore[call-overload, no-any-return]


def answer(given: object, field: str) -> bool:
    """Check a yes or a no. Text is refused, since Python takes "no" for true."""
    if not isinstance(given, Real | np.bool_) or given not in (0, 1):
        raise wrong(given, field, "True or False")
    return bool(given)


def each(check: Callable[[Any, str], _Value], given: object, field: str) -> tuple[_Value, ...]:
    """Check the items of a list, or of anything else that has them in an order."""
    is_one_number = isinstance(given, np.ndarray) and not given.ndim
    if not isinstance(given, Iterable) or isinstance(given, str | bytes | Mapping | Set) or is_one_number:
        raise wrong(given, field, "a list")
    return tuple(check(item, field) for item in given)


def text(given: object, field: str) -> str:
    if not isinstance(given, str):
        raise wrong(given, field, "text")
    return given


def place(given: object, field: str) -> str:
    if not isinstance(given, str | os.PathLike) or "\0" in os.fsdecode(given):
        raise wrong(given, field, "a name, a path or a URL")
    return os.fsdecode(given)


def changes(given: object, field: str) -> Changes:
    if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
        raise wrong(given, field, 'a dict, like {"target": 2000}')
    return given


def strategy(given: object, field: str) -> Contender:
    if isinstance(given, str):
        return given
    if not callable(given):
        raise wrong(given, field, "a strategy's name, such as 'optimal', or a function")
    return given if isinstance(given, Hashable) else partial(given)  # strategies are keys of dicts
