"""The commands that answer questions about a position."""

from typing import Annotated

import typer
from typer import Option

from farkle.advice import moves
from farkle.advice.caveats import STANDOFF
from farkle.advice.successors import AnyTable
from farkle.cli.options import Exact, Json, Mover, Round, RulesOption, Set, TableOption, Uses
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.pipeline.changes import read_changes
from farkle.service.lookup import Lookup
from farkle.strategies.registry import UnknownStrategyError
from farkle.terminal.drawing import print_moves
from farkle.terminal.output import note, print_facts, print_json
from farkle.terminal.progress import Terminal
from farkle.text.notation import read_players, read_question
from farkle.text.phrases import advice_as_json, odds_as_json, percent, recommendation

Scores = Annotated[
    str, Option(help="Banked scores, the player to move first and the rest in playing order: 4200,6100.")
]
Turn = Annotated[str, Option(metavar="POINTS", help="Points set aside in this turn before the roll.")]
Kept = Annotated[
    list[str] | None,
    Option(metavar="HOLDS", help="This turn's holds so far, in order, in place of --turn and --dice: 222,15."),
]
Offered = Annotated[
    str | None, Option(metavar="TOTAL/DICE", help="Under piggybacking, what was just banked and the dice left: 600/2.")
]
Farkles = Annotated[str | None, Option(help="Under a penalty, each player's farkles in a row: 2,0.", show_default="0")]
OnBoard = Annotated[
    str | None,
    Option(
        help="Who is on the board, where a penalty took someone back to 0: yes,no.", show_default="whoever is not on 0"
    ),
]


Against = Annotated[
    str | None,
    Option(metavar="STRATEGY", help="How the one opponent plays, such as threshold:300.", show_default="perfectly"),
]


def _table_for(lookup: Lookup, state: TurnState, against: str | None, exact: bool) -> AnyTable:
    if against:
        from farkle.service.comparing import known_opponent

        try:
            return known_opponent(lookup, against)
        except UnknownStrategyError as error:
            raise FarkleError(f"{error}. The opponent's dice go in --set dice_sets=YOURS/THEIRS") from None
    return lookup.table_to_answer(state, exact=exact)


def odds(
    scores: Scores,
    turn: Turn = "0",
    dice: Annotated[
        str | None,
        Option(help="How many dice are about to be rolled; if they differ, their names.", show_default="all"),
    ] = None,
    kept: Kept = None,
    farkles: Farkles = None,
    on_board: OnBoard = None,
    mover: Mover = None,
    round: Round = None,
    uses: Uses = None,
    offer: Offered = None,
    against: Against = None,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Each player's chance of winning when the mover is about to roll."""
    lookup = Lookup.of(Terminal(), table, rules, read_players(scores), read_changes(changes))
    state, _ = read_question(
        lookup.rules,
        scores,
        turn=turn,
        dice=dice,
        farkles=farkles,
        on_board=on_board,
        mover=mover,
        offer=offer,
        kept=",".join(kept or ()),
        uses=uses,
        round=round,
        say=note,
    )
    chances = moves.odds(_table_for(lookup, state, against, exact), state)
    if as_json:
        print_json({**odds_as_json(chances), "final_round": state.in_final_round})
        return
    seats = ["Mover", "Next", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"]
    print_facts(
        {
            f"{seat:<7} {score:>6,}": f"{percent(chance, chances.exact):>7} to win"
            for seat, score, chance in zip(seats, state.scores, chances, strict=False)
        }
    )
    if STANDOFF in chances.notes:
        print(STANDOFF)


def advise(
    scores: Scores,
    roll: Annotated[
        str | None,
        Option(metavar="DICE", help="The dice just rolled: 11523. If they differ, in the set's order: 1x523x."),
    ] = None,
    turn: Turn = "0",
    kept: Kept = None,
    farkles: Farkles = None,
    on_board: OnBoard = None,
    mover: Mover = None,
    round: Round = None,
    uses: Uses = None,
    offer: Offered = None,
    against: Against = None,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """The best move for a roll or an offer, then every legal move with what it costs."""
    if (roll is None) == (not offer):
        raise typer.BadParameter("give --roll, or under piggybacking --offer, but not both")
    lookup = Lookup.of(Terminal(), table, rules, read_players(scores), read_changes(changes))
    state, faces = read_question(
        lookup.rules,
        scores,
        turn=turn,
        roll=roll,
        farkles=farkles,
        on_board=on_board,
        mover=mover,
        offer=offer,
        kept=",".join(kept or ()),
        uses=uses,
        round=round,
        say=note,
    )
    solved = _table_for(lookup, state, against, exact)
    found = moves.advise_on_offer(solved, state) if state.offer else moves.advise(solved, state, faces)
    if as_json:
        print_json(advice_as_json(state, found))
        return
    print(recommendation(state, found))
    if found.moves:
        print_moves(found.moves)
