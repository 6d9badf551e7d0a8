"""Read and write durations, sizes and counts, the same way everywhere."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ByteSize

from farkle.kernels.errors import FarkleError


def _with_whole_unit(size: Any) -> Any:
    return re.sub(r"(?i)(?<=[kmgtp]i)$", "B", size.strip()) if isinstance(size, str) else size


Size = Annotated[ByteSize, BeforeValidator(_with_whole_unit)]
"""A config's count of bytes, such as 8GB, 8GiB or Kubernetes' 8Gi."""


def read_seconds(text: str) -> float:
    if re.fullmatch(r"\d+:[0-5]\d:[0-5]\d", text):
        hours, minutes, seconds = map(float, text.split(":"))
        return 3600 * hours + 60 * minutes + seconds
    units = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]*)", text.lower())
    if not match or match[2] not in units:
        raise FarkleError(f"`max_time` {text} is no time; write it like 90s, 45m, 12h or 1:30:00", field="max_time")
    return float(match[1]) * units[match[2]]


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def size(count: float) -> str:
    if count < 1e5:
        return f"{count / 1e3:.0f} kB"
    if count >= 1e12:
        return f"{count / 1e12:,.1f} TB"
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
