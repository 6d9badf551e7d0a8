"""Draw dice, scores, moves and reviews as text. Nothing here reads markup, so names stay as they were typed."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from farkle.advice.moves import Move
from farkle.game.engine import Faces, Game
from farkle.kernels.game import spaced
from farkle.kernels.turn import Chances
from farkle.text.phrases import action, percent

_PIPS = {
    1: ("     ", "  o  ", "     "),
    2: ("o    ", "     ", "    o"),
    3: ("o    ", "  o  ", "    o"),
    4: ("o   o", "     ", "o   o"),
    5: ("o   o", "  o  ", "o   o"),
    6: ("o   o", "o   o", "o   o"),
}
_GRAPH_ROWS = 11
_GRAPH_COLUMNS = 70
_MISTAKES_SHOWN = 3


def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def print_dice(faces: Faces) -> None:
    console = _console()
    dice = Table.grid(padding=(0, 1))
    panels = []
    for face in faces:
        die = Table(box=box.ROUNDED, show_header=False, caption=str(face), caption_style="bold")
        die.add_row("\n".join(_PIPS[face]).replace("o", "o" if console.options.ascii_only else "\N{BLACK CIRCLE}"))
        panels.append(die)
    dice.add_row(*panels)
    console.print(dice)


def scoreboard(game: Game, names: Sequence[str]) -> str:
    return " | ".join(
        f"{name} {seat.score:,}" + (f" (farkles: {seat.farkles})" if seat.farkles else "")
        for name, seat in zip(names, game.seats, strict=True)
    )


def chances_line(chances: Chances, names: Sequence[str]) -> str:
    return "To win: " + ", ".join(f"{name} {percent(chance)}" for name, chance in zip(names, chances, strict=True))


def _listing(left: Sequence[str], right: Sequence[str]) -> Table:
    listing = Table(*left, box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in right:
        listing.add_column(heading, justify="right")
    return listing


def print_moves(moves: list[Move]) -> None:
    listing = _listing(("Keep", "Then"), ("Turn", "Win", "Cost", "Farkle risk"))
    for move in moves:
        cost = "best" if move.share else percent(max(moves[0].win - move.win, 0))
        risk = f"{move.farkle_risk:.1%}" if move.then == "roll" else "-"
        listing.add_row(spaced(move.hold.faces), action(move), f"{move.turn:,}", percent(move.win), cost, risk)
    _console().print(listing)


def graph(chances: Sequence[Sequence[float]]) -> list[str]:
    """Draw each seat's chance through the game with its number. With two seats, only the first is drawn."""
    columns = min(len(chances), _GRAPH_COLUMNS)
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
    whose = names[0] if len(names) == 2 else ", ".join(f"{seat} {name}" for seat, name in enumerate(names, 1))
    print(f"Chance of winning through the game{'' if review['finished'] else ' so far'}: {whose}")
    print(*graph(review["chances"]), sep="\n")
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
    listing = _listing([""], names)
    for label, form in rows.items():
        listing.add_row(label, *(form.format(**player) for player in players), end_section=label.startswith("="))
    _console().print(listing)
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
