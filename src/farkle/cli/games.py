"""The commands that play a game, review it and list the saved ones."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from farkle.cli.options import Exact, Json, Round, RulesOption, Seed, Set, StartingScores, TableOption, Uses
from farkle.cli.signals import SignalledError, stopping_on_signals
from farkle.kernels.errors import FarkleError, command_line
from farkle.match.match import Match
from farkle.match.players import read_seats
from farkle.match.record import Heading, games_folder, saved_games
from farkle.match.review import Tutor
from farkle.pipeline.changes import Changes, as_options, read_changes
from farkle.pipeline.config import rules_in_short
from farkle.service.lookup import Lookup
from farkle.strategies.registry import STRATEGY_NAMES, recipes
from farkle.terminal.drawing import print_review
from farkle.terminal.output import note, print_columns, print_json
from farkle.terminal.play import TerminalGame
from farkle.terminal.progress import Terminal
from farkle.text.notation import read_start
from farkle.text.phrases import review_as_json, scoreboard

SavedGame = Annotated[
    Path | None, Argument(metavar="[GAME]", help="A saved game's file, or its id from the browser.", show_default=False)
]


def _saved(game: Path | None, unfinished: bool) -> Match:
    """Open a saved game, or the one played last if none is named."""
    named = (
        [path for path in (game.expanduser(), games_folder() / f"{game.name}.jsonl") if path.exists()] if game else []
    )
    for path in (named or [game])[:1] if game else saved_games():
        match = Match.resume(path)
        if game or not (unfinished and match.game.winners):
            if not game:
                note(f"The game in {path}")
            if match.record.was_cut_off:
                note("Its last line was cut off, and is left out.")
            return match
    raise FarkleError(f"there is no {'unfinished ' * unfinished}game in {games_folder()}")


def _rules_of(match: Match) -> str:
    return match.heading.rules_name or rules_in_short(match.heading.rules)


def _lookup_for(match: Match, table: str | None, rules: str | None, changes: Changes) -> Lookup:
    is_given = table or rules or changes  # the default rules may be for other numbers of players than the game's
    lookup = Lookup.of(Terminal(), table, rules, len(match.names) if is_given else None, changes)
    if is_given and lookup.rules != match.heading.rules:
        raise FarkleError(f"{match.record.path} was played under other rules than those given: {_rules_of(match)}")
    return lookup.for_game(match.heading.rules, len(match.names))


def play(
    game: SavedGame = None,
    opponent: Annotated[
        list[str] | None, Option(metavar="STRATEGY", help=f"{STRATEGY_NAMES}. Repeat for more.", show_default="optimal")
    ] = None,
    seat: Annotated[
        list[str] | None,
        Option(metavar="WHO", help="Every seat in order, in place of --opponent: human, human:NAME or a strategy."),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the last unfinished game.")] = False,
    tutor: Annotated[bool, Option(help="Show the chances, give hints and point out mistakes.")] = True,
    real_dice: Annotated[bool, Option("--real-dice", help="Keep score for a game with real dice.")] = False,
    scores: StartingScores = None,
    round: Round = None,
    uses: Uses = None,
    seed: Seed = None,
    save: Annotated[Path | None, Option(help="The file for a new game.", show_default="in the games folder")] = None,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    exact: Exact = False,
) -> None:
    """Play a game in the terminal, or go on with a saved one."""
    match = _saved(game, unfinished=True) if game or resume else None
    if match and (opponent or seat or real_dice or scores or uses or save or seed is not None or round is not None):
        raise FarkleError("a saved game keeps its seats, scores, dice and file; leave those options out")
    if opponent and seat:
        raise FarkleError("give --opponent or --seat, not both")
    if match:
        lookup, heading = _lookup_for(match, table, rules, read_changes(changes)), match.heading
    else:
        players = read_seats(seat or ["human", *(opponent or ["human" if real_dice else "optimal"])])
        lookup = Lookup.of(Terminal(), table, rules, len(players), read_changes(changes))
        start, left = read_start(lookup.rules, scores, uses, note)
        named = lookup.config.rules_name
        heading = Heading(
            rules=lookup.rules,
            rules_name=named,
            players=players,
            seed=seed,
            real_dice=real_dice,
            scores=start,
            uses=left,
            round=round,
        )
        heading.first_game()  # which refuses impossible scores before anything is solved or saved
    names = [player.strategy for player in heading.players if player.strategy]
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (it gives `input` line editing)

    options = [word for name, value in (("--table", table), ("--rules", rules)) if value for word in (name, value)]
    options += as_options(read_changes(changes))
    options += ["--exact"] if exact else []
    made = {recipe.name: recipe.make() for recipe in recipes(names, lookup.rules, lookup.players, lookup.table_for)}
    solved = lookup.best_table(exact=exact) if tutor else None
    status = 0
    try:
        with stopping_on_signals():
            match = match or Match.start(heading, save and save.expanduser())
            teacher = Tutor(solved, match) if solved else None
            TerminalGame(match, made.__getitem__, teacher, solved or lookup.opened).run()
            if teacher and match.game.winners:
                print()
                print_review(review_as_json(teacher.review(lookup.watcher), match.names, finished=True))
    except (EOFError, SignalledError) as stop:
        print()
        status = 128 + stop.number if isinstance(stop, SignalledError) else 0
    if match and match.game.winners:
        note(f"Saved. Review it with: {command_line('review', str(match.record.path), *options)}")
    elif match:
        options += [] if tutor else ["--no-tutor"]
        note(f"Saved. Resume with: {command_line('play', str(match.record.path), *options)}")
    raise typer.Exit(status)


def review(
    game: SavedGame = None,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Luck, skill and the costliest mistakes of a saved game; the last one if none is named."""
    match = _saved(game, unfinished=False)
    lookup = _lookup_for(match, table, rules, read_changes(changes))
    tutor = Tutor(lookup.best_table(exact=exact), match)
    found = review_as_json(tutor.review(lookup.watcher), match.names, bool(match.game.winners))
    (print_json if as_json else print_review)(found)


def _game_as_json(match: Match) -> dict[str, object]:
    return {
        "game": str(match.record.path),
        **match.heading.model_dump(
            mode="json", include={"started", "rules", "rules_name", "players", "farkle_version"}
        ),
        "scores": [seat.score for seat in match.game.seats],
        "finished": bool(match.game.winners),
    }


def _game_as_row(match: Match) -> list[str]:
    return [
        f"{match.heading.started.astimezone():%Y-%m-%d %H:%M}",
        "finished" if match.game.winners else "unfinished",
        scoreboard(match.game, match.names),
        str(match.record.path),
        _rules_of(match),
    ]


def games(as_json: Json = False) -> None:
    """List the saved games, the most recently played first."""
    matches = []
    for path in saved_games():
        try:
            matches.append(Match.resume(path))
        except FarkleError as error:
            note(f"Left out: {error}")
    if as_json:
        print_json({"games": list(map(_game_as_json, matches))})
    elif matches:
        print_columns(["Started", "State", "Scores", "Game", "Rules"], list(map(_game_as_row, matches)))
    else:
        print(f"There is no game in {games_folder()}.")
