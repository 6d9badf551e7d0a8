"""The commands that answer questions about a position."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from farkle.cli.options import Json
from farkle.cli.output import percent, print_facts, print_json

if TYPE_CHECKING:
    from farkle.cli.lookup import Lookup
    from farkle.play.advice import Advice, Move
    from farkle.play.position import Position

Scores = Annotated[
    str, Option(help="Banked scores, the player to move first and the rest in playing order: 4200,6100.")
]
Turn = Annotated[str, Option(metavar="POINTS", help="Points set aside in this turn before the roll.")]
Farkles = Annotated[str | None, Option(help="Under a penalty, each player's farkles in a row: 2,0.", show_default="0")]
OnBoard = Annotated[
    str | None,
    Option(
        help="Who is on the board, where a penalty took someone back to 0: yes,no.", show_default="whoever is not on 0"
    ),
]
TableOption = Annotated[str | None, Option(help="A table's folder or URL.", show_default="from the cache")]
RulesOption = Annotated[str | None, Option(help="A preset or a config file.", show_default="standard")]


def _question(
    scores: str, turn: str, dice: int, farkles: str | None, on_board: str | None, table: str | None, rules: str | None
) -> tuple["Lookup", "Position"]:
    from farkle.cli.lookup import Lookup
    from farkle.play.notation import read_answers, read_counts, read_scores, read_total
    from farkle.play.position import Position, seats_of

    banked = read_scores(scores)
    lookup = Lookup(table, rules, len(banked))
    counts, opened = read_counts(farkles) if farkles else None, read_answers(on_board) if on_board else None
    return lookup, Position(
        lookup.rules, seats_of(lookup.rules, banked, counts, opened), read_total(turn, "--turn"), dice
    )


def odds(
    scores: Scores,
    turn: Turn = "0",
    dice: Annotated[int, Option(help="Dice about to be rolled.")] = 6,
    farkles: Farkles = None,
    on_board: OnBoard = None,
    table: TableOption = None,
    rules: RulesOption = None,
    as_json: Json = False,
) -> None:
    """Each player's chance of winning when the mover is about to roll."""
    from farkle.play import advice

    lookup, position = _question(scores, turn, dice, farkles, on_board, table, rules)
    with lookup.table() as opened:
        chances = advice.odds(opened, position)
    if as_json:
        print_json({"win": chances, "final_round": position.in_final_round})
        return
    seats = ["Mover", "Next", "Third", "Fourth"]
    print_facts(
        {
            f"{seat:<6} {score:>6,}": f"{percent(chance):>7} to win"
            for seat, score, chance in zip(seats, position.scores, chances, strict=False)
        }
    )


def advise(
    scores: Scores,
    roll: Annotated[str, Option(metavar="DICE", help="The dice just rolled: 11523.")],
    turn: Turn = "0",
    farkles: Farkles = None,
    on_board: OnBoard = None,
    table: TableOption = None,
    rules: RulesOption = None,
    as_json: Json = False,
) -> None:
    """The best move for a roll, then every legal move with what it costs."""
    from farkle.play import advice
    from farkle.play.notation import read_roll

    faces = read_roll(roll)
    lookup, position = _question(scores, turn, len(faces), farkles, on_board, table, rules)
    with lookup.table() as opened:
        found = advice.advise(opened, position, faces)
    sentence = _sentence(position, found)
    if as_json:
        moves = [_move_as_json(move, found.moves[0]) for move in found.moves]
        print_json({"advice": sentence, "moves": moves, "farkle": not moves, "after_farkle": found.after_farkle})
        return
    print(sentence)
    if found.moves:
        _print_moves(found.moves)


def _move_as_json(move: "Move", best: "Move") -> dict[str, Any]:
    return {
        "keep": "".join(map(str, move.hold.faces)),
        "then": move.then,
        "win": move.win,
        "cost": max(best.win - move.win, 0),
        "farkle_risk": move.farkle_risk,
        "points": move.hold.points,
        "turn": move.turn,
        "dice_left": move.hold.dice_left,
        "secure": move.hold.secure,
        "wins_at_once": move.wins_at_once,
        "share": move.share,
        "chances": move.chances,
    }


def _dice(move: "Move") -> str:
    return " ".join(map(str, move.hold.faces))


def _then(move: "Move") -> str:
    if move.wins_at_once:
        return "win at once"
    left = move.hold.dice_left
    action = f"bank {move.turn:,}" if move.then == "bank" else f"roll {left} {'die' if left == 1 else 'dice'}"
    return f"secure {move.hold.points:,}, then {action}" if move.hold.secure else action


def _sentence(position: "Position", advice: "Advice") -> str:
    if not advice.moves:
        return f"Farkle: nothing scores, so the turn ends with a {percent(advice.after_farkle[0])} chance to win."
    best = advice.moves[0]
    played = [move for move in advice.moves if move.share]
    words = ", or ".join(
        f"keep {_dice(move)} and {_then(move)}" + (f" ({move.share:.0%} of the time)" if len(played) > 1 else "")
        for move in played
    )
    if best.wins_at_once:
        return f"{words.capitalize()}."
    mover, reason = position.seats[0], ""
    if position.lead is not None:
        reason = f" in this last turn, which has {position.lead:,} to beat"
    elif best.turn < (least := position.rules.least_bank(mover)) and not best.hold.secure:
        reason = f" (you need {least:,} to {'bank' if mover.on_board else 'get on the board'})"
    return f"{words.capitalize()}{reason}, for a {percent(best.win)} chance to win."


def _print_moves(moves: list["Move"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    listing = Table("Keep", "Then", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("Turn", "Win", "Cost", "Farkle risk"):
        listing.add_column(heading, justify="right")
    for move in moves:
        cost = "best" if move.share else percent(max(moves[0].win - move.win, 0))
        risk = f"{move.farkle_risk:.1%}" if move.then == "roll" else "-"
        listing.add_row(_dice(move), _then(move), f"{move.turn:,}", percent(move.win), cost, risk)
    Console().print(listing)
