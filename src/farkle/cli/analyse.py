"""The commands that answer questions about whole games."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from farkle.analysis.slices import Cut
from farkle.cli.options import (
    Force,
    Json,
    Mover,
    Players,
    Round,
    RulesOption,
    Scheduler,
    Seed,
    Set,
    StartingScores,
    TableOption,
    Uses,
    Workers,
)
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Memory, opening_seats
from farkle.pipeline.changes import read_changes
from farkle.pipeline.config import rules_in_short
from farkle.service.lookup import Lookup
from farkle.service.outputs import require_replaceable, write_outputs
from farkle.strategies.card import require_plain_game
from farkle.strategies.registry import STRATEGY_NAMES
from farkle.terminal.output import note, print_facts, print_json
from farkle.terminal.progress import Terminal
from farkle.text.notation import read_count, read_scores, read_start, read_total, turn_so_far
from farkle.text.phrases import percent

if TYPE_CHECKING:
    from farkle.analysis.simulate import Simulation

_STRATEGY = f"{STRATEGY_NAMES} or your own module:function."
Others = Annotated[
    str | None,
    Option(help="With three players or more, the scores after the next player's.", show_default="half the target"),
]


def compare(
    first: Annotated[str, Argument(metavar="A", help=f"best-reply (to the other), {_STRATEGY}")],
    second: Annotated[str, Argument(metavar="B", help="Likewise.")],
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    as_json: Json = False,
) -> None:
    """The exact chance that strategy A beats strategy B, from each seat."""
    from farkle.service.comparing import compared

    lookup = Lookup.of(Terminal(), table, rules, None if table else 2, read_changes(changes))
    found = compared(lookup, first, second)
    if as_json:
        print_json({**found._asdict(), "win": found.win})
        return
    print(f"{first} wins {percent(found.win)} of its games against {second}.")
    if lookup.rules.has_unlike_seats:
        print("The strategy that you named first has the first seat's dice and badge, whoever begins.")
    print_facts(
        {
            "Going first": f"{found.win_first:.4%}, in {found.turns_first:.1f} turns on average",
            "Going second": f"{found.win_second:.4%}, in {found.turns_second:.1f} turns on average",
        }
    )


def simulate(
    seats: Annotated[list[str], Argument(metavar="SEAT...", help=f"Up to eight, in playing order: {_STRATEGY}")],
    games: Annotated[str, Option(metavar="COUNT", help="How many games to play.")] = "10,000",
    seed: Seed = None,
    scores: StartingScores = None,
    round: Round = None,
    uses: Uses = None,
    adjust: Annotated[
        bool, Option("--adjust", help="Also give the chances with the luck taken out, which needs far fewer games.")
    ] = False,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write one row for each game.")] = None,
    force: Force = False,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Play many games between strategies, and give each seat's wins with a 95% interval."""
    from farkle.service.clusters import cluster_settings
    from farkle.service.studies import csv_path, simulated, write_csv

    settings, count = cluster_settings({}, "simulate", workers, scheduler), read_count(games, "games")
    lookup = Lookup.of(Terminal(), table, rules, len(seats), read_changes(changes))
    csv = csv and csv_path(csv, count, force=force)
    start, left = read_start(lookup.rules, scores, uses, note)
    found = simulated(
        lookup,
        seats,
        count,
        seed,
        settings,
        scores=start,
        uses=left,
        round=round,
        adjust=adjust,
        keep_records=bool(csv),
    )
    if as_json:
        print_json(_simulation_as_json(found, lookup))
    else:
        _print_simulation(found)
    if csv:  # last, so that a failed write does not cost the figures
        write_csv(csv, found, force=force)


def _simulation_as_json(found: "Simulation", lookup: Lookup) -> dict[str, object]:
    adjusted = {"adjusted_win": found.adjusted_win, "adjusted_error": found.adjusted_error}
    return {
        "games": found.games,
        "seed": found.seed,
        "strategies": found.strategies,
        "scores": found.scores,
        "win": [seat.mean for seat in found.win],
        "standard_error": [seat.error for seat in found.win],
        "interval": [(seat.low, seat.high) for seat in found.win],
        **(adjusted if found.adjusted else {}),
        "turns": found.turns.mean,
        "turns_standard_error": found.turns.error,
        "rules_name": lookup.config.rules_name or rules_in_short(lookup.rules),
        "rules": lookup.rules.model_dump(mode="json"),
    }


def _print_simulation(found: "Simulation") -> None:
    games = "1 game" if found.games == 1 else f"{found.games:,} games"
    if found.scores:
        games += f" that start on {' / '.join(f'{score:,}' for score in found.scores)},"
    print(f"{games} from seed {found.seed}, of {found.turns.mean:.1f} turns on average.")
    facts = [f"{seat.mean:7.2%}  (95%: {seat.low:.2%} to {seat.high:.2%})" for seat in found.win]
    width = max(map(len, facts))
    for seat, adjusted in enumerate(found.adjusted or ()):
        without_luck = f"without luck {adjusted.mean:8.3%}  (standard error {adjusted.error:.3%})"
        facts[seat] = f"{facts[seat]:<{width}}  {without_luck}"
    print_facts({f"{seat + 1}. {name}": facts[seat] for seat, name in enumerate(found.strategies)})


def _cut(lookup: Lookup, others: str | None, mover: int | None) -> Cut:
    require_plain_game(lookup.rules, "the plot of when to bank")
    return Cut.of(lookup.table(), read_scores(others, "others") if others else None, mover)


def _memory_after(cut: Cut, kept: str | None) -> Memory:
    """Find what a turn remembers after some holds."""
    rules = cut.table.layout.rules
    if kept and not rules.extend_sets:
        raise FarkleError("`kept` changes the plot only under extend_sets, so leave it out", field="kept")
    return turn_so_far(TurnState(rules, opening_seats(rules, 2), 0, rules.dice), 0, None, kept).memory


def plot(
    output: Annotated[Path, Option(help="The folder for the two plots and their CSV files.")] = Path("plots"),
    image_format: Annotated[Literal["png", "svg"], Option("--format", case_sensitive=False)] = "png",
    score: Annotated[
        str | None, Option(metavar="POINTS", help="The mover's, for the frontier.", show_default="half the target")
    ] = None,
    kept: Annotated[
        str | None, Option(metavar="HOLDS", help="Under extend_sets, draw the frontier after these holds, such as 666.")
    ] = None,
    others: Others = None,
    mover: Mover = None,
    force: Force = False,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    players: Players = None,
    as_json: Json = False,
) -> None:
    """Draw the win-chance map and the bank-or-roll frontier, and write their numbers as CSV."""
    from farkle.analysis.plots import plot_files, plot_names

    if output.suffix.lower() in (".png", ".svg", ".csv"):
        raise FarkleError(f"--output names a folder, since there are four files; {output} looks like a file")
    own, folder = read_total(score, "score") if score else None, output.expanduser()
    require_replaceable((folder / name for name in plot_names(image_format)), force=force)
    cut = _cut(Lookup.of(Terminal(), table, rules, players, read_changes(changes)), others, mover)
    drawn = plot_files(cut, cut.middle if own is None else own, image_format, _memory_after(cut, kept))
    write_outputs({folder / name: content for name, content in drawn.items()}, force=force)
    files = [str(folder / name) for name in drawn]
    if as_json:
        print_json({"files": files})
    else:
        print(*files, sep="\n")


def _page_path(output: Path, force: bool) -> Path:
    """Check a page's path before the work, so that a slip cannot put a page over a config or a game."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise FarkleError(f"--output {output} should end in .html; a browser prints the page or saves it as PDF")
    require_replaceable([output.expanduser()], force=force)
    output.expanduser().parent.mkdir(parents=True, exist_ok=True)
    return output.expanduser()


def card(
    output: Annotated[Path, Option(help="The page to write.")] = Path("card.html"),
    force: Force = False,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    as_json: Json = False,
) -> None:
    """Write a one-page strategy card for two players, with its exact cost against perfect play."""
    from farkle.analysis.compare import require_fit
    from farkle.analysis.pages import card_page
    from farkle.service.comparing import compared
    from farkle.strategies.card_fitting import fit_card

    lookup = Lookup.of(Terminal(), table, rules, None, read_changes(changes))
    if lookup.players > 2:
        note(f"A card is for two players, so this is the two-player card for the rules of {table or rules}.")
    lookup, output = lookup.for_game(lookup.rules, 2), _page_path(output, force)
    require_plain_game(lookup.rules, "the card")
    require_fit(lookup.rules)
    found = compared(lookup, "card", "optimal")
    write_outputs({output: card_page(fit_card(lookup.table()), found).encode()}, force=force)
    if as_json:
        print_json({"file": str(output), "players": 2, **found._asdict(), "win": found.win})
    else:
        print(f"Wrote {output}. The card wins {percent(found.win)} of two-player games against perfect play.")


def report(
    output: Annotated[Path, Option(help="The page to write.")] = Path("report.html"),
    verify: Annotated[bool, Option(help="Play every stored turn again first.")] = True,
    head_starts: Annotated[bool, Option(help="Solve a second table, to try head starts below the opening.")] = True,
    games: Annotated[str, Option(metavar="COUNT", help="For each figure that has to be simulated.")] = "1,000",
    others: Others = None,
    force: Force = False,
    table: TableOption = None,
    rules: RulesOption = None,
    changes: Set = None,
    players: Players = None,
    as_json: Json = False,
) -> None:
    """Write one page on a table: advantages, the fairest head start, plots, strategies and its verification."""
    from farkle.analysis.pages import report_page
    from farkle.service.studies import reported

    lookup = Lookup.of(Terminal(), table, rules, players, read_changes(changes))
    output, count = _page_path(output, force), read_count(games, "games")
    require_plain_game(lookup.rules, "the report")
    cut = _cut(lookup, others, mover=1)
    found = reported(lookup, cut.table, count, verify=verify, head_starts=head_starts)
    write_outputs({output: report_page(cut, found).encode()}, force=force)
    if as_json:
        head_start = {"head_start": found.head_start.points, "with_head_start": found.head_start.chances}
        print_json({"file": str(output), "opening": found.opening, **head_start, "turns": found.turns.mean})
    else:
        print(f"Wrote {output}.")
