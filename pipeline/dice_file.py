"""Read a file that lists dice: typed by hand, or saved from a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Die
from farkle.pipeline.dice_names import read_dice

_MOST_BYTES = 100_000

_COMMENT = re.compile(r"(?:#|//).*")
_BULLET = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")
_WHOLE_NUMBER = re.compile(r"[x\u00d7]?\s*(\d+)(?:[.,]0+)?\s*[x\u00d7]?", re.IGNORECASE)

# What a column may be headed, the surest first. A heading that only begins so, such as "Amount paid", is neither.
_DIE_HEADINGS = (r"(?:(?:my|owned) )?(?:die|dice)s?(?: (?:name|type|kind)s?)?", r"names?", r"(?:type|kind|item)s?")
_COUNT_HEADINGS = (
    r"counts?",
    r"(?:count|quantity|qty|copies|owned|have|how many)(?: (?:owned|held|of dice|dice|in .*|(?:do )?i .*|\(.*\)))?"
    r"|amount(?: owned| held| of dice)?",
)

Row = list[str]


def _delimiter(line: str) -> str:
    outside_quotes = re.sub(r'".*?("|$)', "", line)
    return min((sign for sign in "\t;," if sign in outside_quotes), key=outside_quotes.index, default=",")


def _rows(lines: list[str], delimiter: str | None = None) -> Iterator[tuple[int, Row]]:
    """Yield each row that has something in it, by the number of its first line. A cell in quotes may have several.

    Without a `delimiter`, each row may have its own.
    """
    numbered = enumerate([*lines, "\n"], 1)  # only a quotation that never ends runs into this last line
    for number, line in numbered:
        from_here = chain([line], (later for _, later in numbered))
        reader = csv.reader(from_here, delimiter=delimiter or _delimiter(line), skipinitialspace=True)
        cells = [" ".join(cell.split()) for cell in next(reader)]
        if cells and number + reader.line_num > len(lines) + 1:
            raise FarkleError(f"line {number}: a quotation mark is never closed")
        if any(cells) and not line.startswith("sep="):  # a note that some programs leave for Excel
            yield number, cells


def _plain(cell: str) -> str:
    return _BULLET.sub("", _COMMENT.sub("", cell).strip())


def _up_to_a_comment(row: Row) -> Row:
    """Give the cells of a line in a plain list, where a comment runs to the end of the line."""
    last = next((place for place, cell in enumerate(row) if _COMMENT.search(cell)), len(row))
    return list(map(_plain, row[: last + 1]))


def _columns(headings: Sequence[str], row: Row) -> list[int]:
    """List the columns that have the first of these headings which any has."""
    words = [_plain(cell).lower().rstrip(":.?") for cell in row]
    found = ([place for place, word in enumerate(words) if re.fullmatch(heading, word)] for heading in headings)
    return next(filter(None, found), [])


def _are_headings(row: Row) -> bool:
    outside_comments = _up_to_a_comment([cell.rstrip("#") for cell in row])  # as in "Item #", which is no comment
    return bool(_columns(_DIE_HEADINGS, outside_comments)) and sum(map(bool, row[: len(outside_comments)])) > 1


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


def _from_table(headings: Row, row: Row) -> list[Die]:
    """Read a row under some headings. Columns other than the die's and the count's are the user's own notes."""
    dice, counts = _columns(_DIE_HEADINGS, headings), _columns(_COUNT_HEADINGS, headings)
    for columns, wanted in ((dice, "Die"), (counts, "Count")):
        if len(columns) > 1:
            rivals = " or ".join(repr(headings[column][:40]) for column in columns[:2])
            raise ValueError(f"cannot tell whether to read {rivals}; head just one column with {wanted}")
    row = row + [""] * len(headings)
    name = _plain(row[dice[0]])
    if name.lower().rstrip(":") in ("total", "sum") or _COMMENT.match(row[dice[0]]):
        return []
    if counts:
        count = _plain(row[counts[0]])
        return _counted(name, count) if name or count else []
    if any(map(_WHOLE_NUMBER.fullmatch, map(_plain, row))):
        raise ValueError("cannot tell whether the number here is a count; head the column of counts with Count")
    return read_dice(name)


def _are_numbered(rows: list[tuple[int, Row]]) -> bool:
    return len(rows) > 2 and all(row[0] == str(place) for place, (_, row) in enumerate(rows, 1))


def _dice_in(lines: list[str]) -> list[Die]:
    read_row: Callable[[Row], list[Die]] = _from_list
    if found := next(((number, row) for number, row in _rows(lines) if _are_headings(row)), None):
        first, headings = found  # what is above them is a title
        below = _rows(["\n"] * (first - 1) + lines[first - 1 :], _delimiter(lines[first - 1]))
        rows, read_row = list(below)[1:], partial(_from_table, headings)
    else:
        typed = ((number, _up_to_a_comment(row)) for number, row in _rows(lines))
        rows = [(number, row) for number, row in typed if any(row) and not _columns(_DIE_HEADINGS, row)]
        if _are_numbered(rows):
            raise FarkleError(
                f"line {rows[0][0]}: 1, 2, 3 may be counts or the rows' numbers; head the columns, as Count and Die"
            )
    dice = []
    for number, row in rows:
        try:
            dice += read_row(row)
        except ValueError as error:
            raise FarkleError(f"line {number}: {error}") from None
    return dice


def read_dice_file(path: Path) -> list[Die]:
    """Read the dice in a file. docs/loaded-dice.md lists the forms that it may have."""
    with path.open("rb") as file:  # it may be a pipe, which has no size to ask for
        content = file.read(_MOST_BYTES + 1)
    text = content.decode(json.detect_encoding(content), errors="replace")
    if len(content) > _MOST_BYTES or "\0" in text:
        raise FarkleError(f"{path} is no short list of dice; save it as text or as CSV")
    try:
        dice = _dice_in(io.StringIO(text, newline=None).readlines())
    except FarkleError as error:
        raise FarkleError(f"{path}, {error}") from None
    if not dice:
        raise FarkleError(f"{path} lists no dice")
    return dice
