"""Read a file that lists dice: typed by hand, or saved from a spreadsheet."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Die
from farkle.pipeline.dice_names import read_dice

_MOST_BYTES = 100_000

_COMMENT = re.compile(r"(?:#|//).*")
_BULLET = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")
_WHOLE_NUMBER = re.compile(r"[x\u00d7]?\s*(\d+)(?:[.,]0+)?\s*[x\u00d7]?", re.IGNORECASE)
_DIE_HEADING = re.compile(r"(?:(?:my|owned) )?(?:die|dice|(?:die |dice )?(?:name|type|kind)|item)s?:?")
_COUNT_HEADING = re.compile(r"(?:count|quantity|qty|amount|owned|copies|have|how many)\b.*")

Row = list[str]


def _rows(text: str) -> Iterator[tuple[int, Row]]:
    """Yield each line that has something in it, by its number, as cells without comments."""
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("sep="):  # a note that some programs leave for Excel
            continue
        outside_quotes = re.sub(r'".*?"', "", line).strip(" ")
        delimiter = min((sign for sign in "\t;," if sign in outside_quotes), key=outside_quotes.index, default=",")
        cells = list[str]()
        for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []):
            if cell.strip() == "#" and not cells and delimiter in line[:3]:  # the heading of the rows' numbers
                cells.append("no")
                continue
            cells.append(_BULLET.sub("", _COMMENT.sub("", cell).strip()))
            if _COMMENT.search(cell):
                break
        if any(cells):
            yield number, cells


def _column(heading: re.Pattern[str], row: Row) -> int | None:
    return next((place for place, cell in enumerate(row) if heading.fullmatch(cell.lower())), None)


def _counted(name: str, count: str) -> list[Die]:
    if not (number := _WHOLE_NUMBER.fullmatch(count)):
        raise ValueError(f"the count of {name[:40]!r} must be a whole number, such as 2 or 0, not {count[:40]!r}")
    if len(read_dice(name)) != 1:
        raise ValueError(f"a count must stand beside the name of one die, not {name[:40]!r}")
    return read_dice(f"{name}:{number[1]}")


def _from_list(row: Row) -> list[Die]:
    """Read a line with no headings above it: some dice, or one die and its count."""
    cells = list(filter(None, row))
    counts = list(filter(_WHOLE_NUMBER.fullmatch, cells))
    if not counts:
        return read_dice(",".join(cells))
    if len(cells) != 2 or len(counts) != 1:
        raise ValueError("cannot tell which number is a count; write it like odd:2, or head the columns Die and Count")
    return _counted(cells[1 - cells.index(counts[0])], counts[0])


def _from_table(headings: Row, die_column: int, row: Row) -> list[Die]:
    """Read a row under some headings. Columns other than the die's and the count's are the user's own notes."""
    row, count_column = row + [""] * len(headings), _column(_COUNT_HEADING, headings)
    if row[die_column].lower().rstrip(":") in ("total", "sum"):
        return []
    if count_column is not None:
        return _counted(row[die_column], row[count_column]) if row[die_column] or row[count_column] else []
    if any(map(_WHOLE_NUMBER.fullmatch, row)):
        raise ValueError("cannot tell whether the number here is a count; head the column of counts with Count")
    return read_dice(row[die_column])


def _are_numbered(rows: list[tuple[int, Row]]) -> bool:
    return len(rows) > 2 and all(row[0] == str(place) for place, (_, row) in enumerate(rows, 1))


def read_dice_file(path: Path) -> list[Die]:
    """Read the dice in a file. docs/loaded-dice.md lists the forms that it may have."""
    with path.open("rb") as file:  # it may be a pipe, which has no size to ask for
        content = file.read(_MOST_BYTES + 1)
    text = content.decode(json.detect_encoding(content), errors="replace")
    if len(content) > _MOST_BYTES or "\0" in text:
        raise FarkleError(f"{path} is no short list of dice; save it as text or as CSV")
    rows = list(_rows(text))
    read_row: Callable[[Row], list[Die]] = _from_list
    for place, (_, row) in enumerate(rows):
        if (die_column := _column(_DIE_HEADING, row)) is not None and sum(map(bool, row)) > 1:
            rows, read_row = rows[place + 1 :], partial(_from_table, row, die_column)  # what is above it is a title
            break
    else:
        rows = [(number, row) for number, row in rows if _column(_DIE_HEADING, row) is None]
        if _are_numbered(rows):
            raise FarkleError(f"{path}: 1, 2, 3 may be counts or the rows' numbers; head the columns, as Count and Die")
    dice = []
    for number, row in rows:
        try:
            dice += read_row(row)
        except ValueError as error:
            raise FarkleError(f"{path}, line {number}: {error}") from None
    if not dice:
        raise FarkleError(f"{path} lists no dice")
    return dice
