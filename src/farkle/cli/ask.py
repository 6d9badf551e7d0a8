"""The commands that answer questions about a position."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from farkle.cli.options import Json, RulesOption, TableOption
from farkle.cli.output import print_facts, print_json
from farkle.text.phrases import advice_as_json, percent, recommendation

if TYPE_CHECKING:
    from farkle.game.turn_state import Position
    from farkle.service.lookup import Lookup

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


def _question(
    scores: str, turn: str, dice: int, farkles: str | None, on_board: str | None, table: str | None, rules: str | None
) -> tuple["Lookup", "Position"]:
    from farkle.service.lookup import Lookup
    from farkle.text.notation import read_players, read_position

    lookup = Lookup.of(table, rules, read_players(scores))
    return lookup, read_position(lookup.rules, scores, turn, dice, farkles, on_board)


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
    from farkle.advice import moves as advice

    lookup, position = _question(scores, turn, dice, farkles, on_board, table, rules)
    with lookup.naming_the_repair():
        chances = advice.odds(lookup.table(), position)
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
    from farkle.advice import moves as advice
    from farkle.terminal.drawing import print_moves
    from farkle.text.notation import read_roll

    faces = read_roll(roll)
    lookup, position = _question(scores, turn, len(faces), farkles, on_board, table, rules)
    with lookup.naming_the_repair():
        found = advice.advise(lookup.table(), position, faces)
    if as_json:
        print_json(advice_as_json(position, found))
        return
    print(recommendation(position, found))
    if found.moves:
        print_moves(found.moves)
