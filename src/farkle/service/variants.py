"""Give a server's rules other dice or another target, at a visitor's request and within what it can afford."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import STEP, Die, Rules, read_points
from farkle.pipeline.dice_names import read_dice, read_dice_sets
from farkle.pipeline.planning.rough_cost import rough_cost

DiceSets = str | Sequence[Sequence[str]]
"""A line such as `odd:2,pie/lucky:2`, or each seat's dice in a list."""

HIGHEST_TARGET = 20_000
MOST_VARIANTS = 100  # each keeps some megabytes, in memory and on disk
_MOST_SECONDS = 60  # of CPU time for a solve


class Variants:
    """Counts the changed rules that games and questions use."""

    def __init__(self) -> None:
        self._tried: set[Rules] = set()

    def of(self, offered: Rules, dice_sets: DiceSets | None, target: str | None) -> Rules:
        """Change some rules as `varied` does, unless there are too many already."""
        rules = varied(offered, dice_sets, target)
        if rules == offered:
            return offered
        if rules not in self._tried and len(self._tried) >= MOST_VARIANTS:
            problem = f"this server has tried {MOST_VARIANTS} other dice and targets, the limit; start it again"
            raise FarkleError(problem, code="too-many-rules")
        self._tried.add(rules)
        return rules


def varied(offered: Rules, dice_sets: DiceSets | None, target: str | None) -> Rules:
    """Change some rules, or raise with the field at fault. What is empty stays as it is."""
    rules = offered
    if target and target.strip():
        with _blaming("target"):
            rules = _with(rules, target=_read_target(target, offered))
    if dice_sets:
        sets = _read_sets(dice_sets)
        with _blaming("dice_sets"):
            rules = _with(rules, dice_sets=sets)
    return rules


def require_quick_solve(rules: Rules) -> None:
    """Raise, with the field at fault, unless the two-player table takes about a minute at most."""
    with _blaming("dice_sets" if rules.dice_sets else "target"):
        cost = rough_cost(rules)
    if cost.cpu_seconds > _MOST_SECONDS:
        problem = "this match would take minutes to solve; lower the target, or give it to farkle serve with --set"
        raise FarkleError(problem, field="target", code="too-large")


def is_variant(rules: Rules, offered: Rules) -> bool:
    return rules == offered.model_copy(update={"target": rules.target, "dice_sets": rules.dice_sets})


@contextmanager
def _blaming(field: str) -> Iterator[None]:
    """Report a fault as one of this field."""
    try:
        yield
    except (ValueError, FarkleError) as error:
        if isinstance(error, ValidationError):
            fault = error.errors()[0]
            raise FarkleError(fault.get("ctx", {}).get("error", fault["msg"]), field=field) from None
        raise FarkleError(error, field=field) from None


def _with(rules: Rules, **changes: Any) -> Rules:
    return Rules.model_validate(dict(rules) | changes)


def _read_target(typed: str, offered: Rules) -> int:
    target = read_points(typed)
    lowest, highest = max(STEP, offered.opening), offered.capped(max(HIGHEST_TARGET, offered.target))
    if not lowest <= target <= highest:
        raise ValueError(f"under these rules the target can be from {lowest:,} to {highest:,} here")
    return target


def _read_sets(given: DiceSets) -> list[list[Die]]:
    """Read the dice. In a list, an empty name is an ordinary die, and a fault's field has the seat and the place."""
    if isinstance(given, str):
        with _blaming("dice_sets"):
            return read_dice_sets(given)
    sets: list[list[Die]] = [[] for _ in given]
    for seat, names in enumerate(given):
        for place, name in enumerate(names):
            with _blaming(f"dice_sets.{seat}.{place}"):
                if len(dice := read_dice(name.strip() or "ordinary")) != 1:
                    raise ValueError("name one die here, or give its six weights like 6-0-1-1-6-4")
            sets[seat] += dice
    return sets
