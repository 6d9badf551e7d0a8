"""`farkle choose`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from farkle.cli.options import Json, Set
from farkle.kernels.errors import FarkleError, command_line
from farkle.kernels.game import NO_BADGE, ORDINARY, Die
from farkle.kernels.game.badges import read_badges
from farkle.pipeline.changes import as_options, read_changes
from farkle.pipeline.config import load_config
from farkle.pipeline.dice_file import read_dice_file
from farkle.pipeline.dice_names import written_dice, written_dice_sets
from farkle.terminal.output import print_columns, print_json
from farkle.terminal.progress import Terminal
from farkle.text.phrases import percent

if TYPE_CHECKING:
    from farkle.service.choosing import Choosing

_LEFT_OUT_NAMED = 3


def _print_json(found: "Choosing") -> None:
    sets = [{**rated._asdict(), "dice": [die.label for die in rated.dice]} for rated in found.sets]
    left_out = [{"dice": [die.label for die in dice], "reason": why} for dice, why in found.left_out.items()]
    every = {"exhaustive": found.exhaustive, "all_solved": found.all_solved}
    print_json({**found._asdict(), "sets": sets, "left_out": left_out, **every})


def _print_ranking(found: "Choosing", against: list[Die], their_badge: str) -> None:
    loaded = written_dice(die for die in against if die != ORDINARY)
    badge = "" if their_badge == NO_BADGE else f" and {their_badge}"
    print(f"Your chance against a perfect player with {loaded or 'ordinary dice'}{badge}:\n")
    rows = []
    for rated in found.sets:
        starts = ["-" if win is None else percent(win, rated.exact) for win in (rated.win_first, rated.win_second)]
        win = percent(rated.win) if rated.exact else f"about {rated.win:.1%}"
        rows.append([rated.title, win, *starts, "exact" if rated.exact else "estimate"])
    print_columns(["Set", "Wins", "Going first", "Going second", "Figure"], rows)
    print()
    if found.going:
        print(f"The sets are ranked by their chance when you go {found.going}.")
    if any(rated.badge != NO_BADGE for rated in found.sets):
        print("A set counts once for each of your badges, and at least one set was solved with each.")
    if found.all_solved and all(rated.exact for rated in found.sets):
        print(f"Every possible set was solved ({found.possible:,} in all), so the first is the best.")
    elif found.solved + len(found.left_out) == found.possible:
        print(f"Of the {found.possible:,} sets, every one that can be solved was.")
    elif found.exhaustive:
        print(f"All {found.possible:,} sets were screened, and the likeliest {found.solved} solved.")
    else:
        print(
            f"The search was not exhaustive: of {found.possible:,} sets,"
            f" {found.screened:,} were screened and {found.solved} solved."
        )


def _print_left_out(left_out: dict[tuple[Die, ...], str]) -> None:
    for reason in dict.fromkeys(left_out.values()):
        names = [written_dice(dice) for dice, why in left_out.items() if why == reason]
        more = f" and {len(names) - _LEFT_OUT_NAMED} more" if len(names) > _LEFT_OUT_NAMED else ""
        print(f"Not ranked, though perhaps better: {' and '.join(names[:_LEFT_OUT_NAMED])}{more}.")
        print(f"That match cannot be solved: {reason}.")


def choose(
    own: Annotated[
        list[str] | None, Option(metavar="DICE", help="The dice that you own: odd:2,weighted,pie.", show_default=False)
    ] = None,
    own_file: Annotated[
        Path | None, Option(metavar="FILE", help="A text or CSV file of dice that you own.", show_default=False)
    ] = None,
    against: Annotated[
        list[str] | None, Option(metavar="DICE", help="The opponent's set.", show_default="ordinary dice")
    ] = None,
    own_badges: Annotated[
        list[str] | None,
        Option(metavar="BADGES", help="The badges that you own: gold-warlord,emperor.", show_default=False),
    ] = None,
    against_badge: Annotated[str, Option(metavar="BADGE", help="The opponent's badge.")] = NO_BADGE,
    going: Annotated[
        Literal["first", "second"] | None,
        Option(case_sensitive=False, help="Whether you begin the game.", show_default="either, equally often"),
    ] = None,
    finalists: Annotated[int, Option(min=1, help="Solve so many of the likeliest sets exactly.")] = 3,
    rules: Annotated[str, Option(help="A preset or a config file.")] = "kcd",
    changes: Set = None,
    as_json: Json = False,
) -> None:
    """Your dice and badge that are likeliest to win against given ones. Short sets are filled with ordinary dice."""
    from farkle.service import choosing

    if not (own or own_file or own_badges):
        raise FarkleError("name the dice that you own with --own, like odd:2,pie, or give a file with --own-file")
    if own and len(own) == 1 and Path(own[0]).suffix.lower() in (".txt", ".csv", ".tsv"):
        raise FarkleError("--own takes the dice themselves; give a file with --own-file")
    loaded = load_config(rules, read_changes(changes), players=2).rules
    matches = choosing.named_matches(loaded, own_badges or [], against_badge)
    owned = choosing.named_dice(own or [], "own") + (read_dice_file(own_file.expanduser()) if own_file else [])
    theirs = choosing.named_dice(against or [ORDINARY.name], "against")
    found = choosing.choose(matches, owned if own or own_file else [ORDINARY], theirs, going, finalists, Terminal())
    if as_json:
        _print_json(found)
        return
    best, their_badge = found.sets[0], matches[0].badge_names[1]
    _print_ranking(found, theirs, their_badge)
    _print_left_out(found.left_out)
    # The first set and the first badge are those of the player who begins.
    sets = [theirs, best.dice] if going == "second" else [best.dice, theirs]
    badges = read_badges([their_badge, best.badge] if going == "second" else [best.badge, their_badge])
    seats = ["--seat", "optimal", "--seat", "human"] if going == "second" else []
    match = {"dice_sets": written_dice_sets(sets)} | ({"badges": badges} if badges else {})
    options = as_options({**read_changes(changes), **match})
    print(f"To play it: {command_line('play', '--rules', rules, *options, *seats)}")
    people = ["human:Opponent", "human:You"] if going == "second" else ["human:You", "human:Opponent"]
    beside = command_line("play", "--rules", rules, *options, "--real-dice", "--seat", people[0], "--seat", people[1])
    print(f"For advice on a match as you play it: {beside}")
    serve = command_line("serve", "--rules", rules, *options)
    print(f"For the app with those dice: {serve}")
