"""Points, and the steps in which they are counted."""

import re
from typing import Any, NewType

STEP = 50
"""Points in one step. Rules and users count in points; arrays are indexed in steps."""

Steps = NewType("Steps", int)

NEVER = Steps(1 << 30)
"""A turn total that no turn reaches."""


def to_steps(points: int) -> Steps:
    return Steps(points // STEP)


def read_points(value: Any) -> int:
    """Read a number of points as people write it: 10000, 10,000 or 10_000."""
    text = str(value).strip()
    if not re.fullmatch(r"[-+]?([0-9]{1,9}|[1-9][0-9]{0,2}([,_ ][0-9]{3}){1,2})", text):
        if re.fullmatch(r"[-+]?[0-9]+\.[0-9.]*", text):
            raise ValueError("a full stop could mark thousands or decimals; write points like 10000 or 10,000")
        raise ValueError(f"{text[:30]!r} is not a number of points, such as 500 or 10,000")
    return int(re.sub("[,_ ]", "", text))
