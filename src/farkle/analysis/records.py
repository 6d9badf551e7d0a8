"""Write a simulation's games as CSV, one row to a game."""

import csv
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farkle.analysis.simulate import Simulation

MAX_ROWS = 10_000_000
"""The file is put together in memory."""

_ROWS_TOGETHER = 50_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _as_text(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet would take for a formula."""
    return f"'{name}" if name.lstrip(" ").startswith(_FORMULA_STARTS) else name


def games_csv(found: Simulation) -> bytes:
    assert found.records
    records, names = found.records, list(map(_as_text, found.strategies))
    by_seat: dict[str, NDArray[Any]] = {
        "score": records.scores,
        "win": records.win,
        "adjusted_win": records.adjusted_win.round(9),
        "strategy": np.broadcast_to(np.array(names, object), records.scores.shape),
    }
    columns: dict[str, NDArray[Any]] = {"game": np.arange(1, found.games + 1), "turns": records.turns}
    for figure, array in by_seat.items():
        columns |= {f"{figure}_{seat}": column for seat, column in enumerate(array.T, 1)}
    columns["rolls"] = records.rolls
    # Excel reads UTF-8 only after a byte order mark. Some other programs trip over one, so plain ASCII has none.
    encoding = "utf-8" if "".join(names).isascii() else "utf-8-sig"
    file = io.TextIOWrapper(content := io.BytesIO(), encoding, "replace", newline="")
    writer = csv.writer(file)
    writer.writerow(columns)
    for first in range(0, found.games, _ROWS_TOGETHER):
        rows = zip(*(column[first : first + _ROWS_TOGETHER].tolist() for column in columns.values()), strict=True)
        writer.writerows(rows)
    file.flush()
    return content.getvalue()
