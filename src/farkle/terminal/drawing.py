"""Draw dice, scores, moves and reviews as text. Nothing here reads markup, so names stay as they were typed."""

import sys
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console
from rich.measure import Measurement
from rich.table import Table

from farkle.advice.moves import Move
from farkle.game.engine import Faces
from farkle.kernels.game import JOKER, DiceSet, face_of, face_text, kind_of
from farkle.kernels.turn import Chances
from farkle.text.phrases import action, cost, kept_by, percent

_PIPS = {
    1: ("     ", "  o  ", "     "),
    2: ("o    ", "     ", "    o"),
    3: ("o    ", "  o  ", "    o"),
    4: ("o   o", "     ", "o   o"),
    5: ("o   o", "  o  ", "o   o"),
    6: ("o   o", "o   o", "o   o"),
    JOKER: ("     ", "  J  ", "     "),
}
_GRAPH_ROWS = 11
_GRAPH_COLUMNS = 70
_MISTAKES_SHOWN = 3
_PLAYERS_ABREAST = 4
_LEAST_NEEDED_FIRST = ("Turn", "Farkle risk", "Cost")  # the columns of moves that a narrow terminal may lose
_GRAPH_LABEL_WIDTH = len("100% |")


def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def print_dice(roll: Faces, dice_set: DiceSet) -> None:
    console = _console()
    panels = []
    for mark in roll:
        caption = face_text(mark) + (f"\n{dice_set.name(kind_of(mark))}" if dice_set.is_mixed else "")
        die = Table(box=box.ROUNDED, show_header=False, caption=caption, caption_style="bold")
        die.add_row(
            "\n".join(_PIPS[face_of(mark)]).replace("o", "o" if console.options.ascii_only else "\N{BLACK CIRCLE}")
        )
        panels.append(die)
    console.print(Columns(panels))


def chances_line(chances: Chances, names: Sequence[str], exact: bool) -> str:
    seats = zip(names, chances, strict=True)
    return "To win: " + ", ".join(f"{name} {percent(chance, exact)}" for name, chance in seats)


def _listing(headings: Sequence[str], rows: Sequence[Sequence[str]], first_figure: int) -> Table:
    """Lay out rows whose figures are aligned to the right. Words may wrap, and nothing is cut."""
    listing = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for number, (heading, *cells) in enumerate(zip(headings, *rows, strict=True)):
        if number < first_figure:
            listing.add_column(heading, overflow="fold")
        else:
            width = max(map(cell_len, [heading, *cells]))
            listing.add_column(heading, justify="right", no_wrap=True, width=width)
    for row in rows:
        listing.add_row(*row, end_section=row[0].startswith("="))
    return listing


def _widths(listing: Table) -> Measurement:
    console = _console()
    return console.measure(listing, options=console.options.update_width(sys.maxsize))


def _print_listing(listing: Table) -> None:
    """Print a listing. One that cannot be made narrow enough is left for the terminal to wrap."""
    console = _console()
    console.width = max(console.width, _widths(listing).minimum)
    console.print("", listing, "")


def _move_cells(move: Move, best: Move) -> dict[str, str]:
    return {
        "Keep": kept_by(move),
        "Then": action(move, naming_dice=False),
        "Turn": f"{move.turn:,}",
        "Win": percent(move.win, move.exact),
        "Cost": "best" if move.share else cost(max(best.win - move.win, 0), move.exact),
        "Farkle risk": f"{move.farkle_risk:.1%}" if move.then == "roll" or (move.use and move.use.again) else "-",
    }


def print_moves(moves: list[Move]) -> None:
    """List the moves, with as many columns as the terminal has room for."""
    cells = [_move_cells(move, moves[0]) for move in moves]
    for dropped in range(len(_LEAST_NEEDED_FIRST) + 1):
        headings = [heading for heading in cells[0] if heading not in _LEAST_NEEDED_FIRST[:dropped]]
        listing = _listing(headings, [[row[heading] for heading in headings] for row in cells], first_figure=2)
        if _widths(listing).maximum <= _console().width:
            break
    _print_listing(listing)


def graph(chances: Sequence[Sequence[float]]) -> list[str]:
    """Draw each seat's chance through the game with its number. With two seats, only the first is drawn."""
    columns = min(len(chances), _GRAPH_COLUMNS, _console().width - _GRAPH_LABEL_WIDTH)
    rows = [[("." if 2 * row + 1 == _GRAPH_ROWS else " ")] * columns for row in range(_GRAPH_ROWS)]
    for column in range(columns):
        moment = chances[round(column * (len(chances) - 1) / max(columns - 1, 1))]
        for seat in reversed(range(len(moment) if len(moment) > 2 else 1)):
            rows[round((1 - moment[seat]) * (_GRAPH_ROWS - 1))][column] = str(seat + 1) if len(moment) > 2 else "*"
    labels = {0: "100%", _GRAPH_ROWS // 2: "50%", _GRAPH_ROWS - 1: "0%"}
    return [f"{labels.get(number, ''):>4} |{''.join(row)}".rstrip() for number, row in enumerate(rows)]


def print_review(review: dict[str, Any]) -> None:
    players = review["players"]
    names = [player["name"] for player in players]
    whose = names[0] if len(names) <= 2 else ", ".join(f"{seat} {name}" for seat, name in enumerate(names, 1))
    print(f"Chance of winning through the game{'' if review['finished'] else ' so far'}: {whose}")
    print(*graph(review["chances"]), sep="\n")
    for note in review.get("notes", ()):
        print(note)
    if not review["exact"]:
        print("A move counts as a mistake only if it is worse by more than they may be off.")
    rows = {
        "Chance at the start": "{opening:.2%}",
        "+ luck, in all rolls": "{net_luck:+.2%}",
        "+ errors, by all players": "{net_errors:+.2%}",
        "= result" if review["finished"] else "= chance now": "{result:.2%}",
        "Luck in own rolls": "{luck:+.2%}",
        "Own errors": "{errors:+.2%}",
        "Mistakes in unforced decisions": "{mistakes} in {decisions}",
        "Mean loss per unforced decision": "{mean_loss:.3%}",
    }
    for first in range(0, len(players), _PLAYERS_ABREAST):
        some = players[first : first + _PLAYERS_ABREAST]
        cells = [[label, *(form.format(**player) for player in some)] for label, form in rows.items()]
        _print_listing(_listing(["", *(player["name"] for player in some)], cells, first_figure=1))
    if not review["mistakes"]:
        print("Nobody made a mistake.")
        return
    for seat, player in sorted(enumerate(players), key=lambda seated: not seated[1]["person"]):
        _print_mistakes(player, [mistake for mistake in review["mistakes"] if mistake["seat"] == seat])


def _print_mistakes(player: dict[str, Any], mistakes: list[dict[str, Any]]) -> None:
    """Print all of a person's mistakes, and a computer's costliest."""
    shown = mistakes if player["person"] else mistakes[:_MISTAKES_SHOWN]
    print(f"Mistakes by {player['name']}{', costliest first:' if mistakes else ': none'}")
    for mistake in shown:
        print(f"  {mistake['situation']}\n    {mistake['lesson']}")
    if more := len(mistakes) - len(shown):
        print(f"  and {more} more, which `farkle review --json` lists")
