"""`farkle choose`."""

from contextlib import closing
from typing import Annotated

from typer import Option

from farkle.cli.options import Json, Set
from farkle.kernels.errors import FarkleError, command_line
from farkle.kernels.game import ORDINARY, Die
from farkle.pipeline.changes import as_options, read_changes
from farkle.pipeline.config import load_config
from farkle.pipeline.dice_names import read_dice, written_dice, written_dice_sets
from farkle.terminal.output import print_columns, print_json
from farkle.terminal.progress import Terminal
from farkle.text.phrases import percent

MOST_OWNED = 500
_LEFT_OUT_NAMED = 3


def _dice(texts: list[str], field: str, most: int) -> list[Die]:
    try:
        dice = read_dice(",".join(texts))
    except ValueError as error:
        raise FarkleError(f"`{field}` takes dice: {error}", field=field) from None
    if not 0 < len(dice) <= most:
        raise FarkleError(f"`{field}` takes 1 to {most} dice, like odd:2,pie, not {len(dice)}", field=field)
    return dice


def _print_left_out(left_out: dict[tuple[Die, ...], str]) -> None:
    for reason in dict.fromkeys(left_out.values()):
        names = [written_dice(dice) for dice, why in left_out.items() if why == reason]
        more = f" and {len(names) - _LEFT_OUT_NAMED} more" if len(names) > _LEFT_OUT_NAMED else ""
        print(f"Not ranked, though perhaps better: {' and '.join(names[:_LEFT_OUT_NAMED])}{more}.")
        print(f"That match cannot be solved: {reason}.")


def choose(
    own: Annotated[list[str], Option(metavar="DICE", help="The dice that you own: odd:2,weighted,pie.")],
    against: Annotated[
        list[str] | None, Option(metavar="DICE", help="The opponent's set.", show_default="ordinary dice")
    ] = None,
    finalists: Annotated[int, Option(min=1, help="Solve so many of the likeliest sets exactly.")] = 3,
    rules: Annotated[str, Option(help="A preset or a config file.")] = "kcd",
    changes: Set = None,
    as_json: Json = False,
) -> None:
    """The set of your dice that is likeliest to win against a given one. Short sets are filled with ordinary dice."""
    from farkle.service import choosing

    loaded = load_config(rules, read_changes(changes), players=2).rules
    if loaded.dice_sets:
        raise FarkleError("choose takes its dice from --own and --against, so leave dice_sets out of the rules")
    owned, theirs = _dice(own, "own", MOST_OWNED), _dice(against or [ORDINARY.name], "against", loaded.dice)
    with closing(Terminal()) as watcher:
        found = choosing.choose(loaded, owned, theirs, finalists, watcher)
    if as_json:
        sets = [
            {**rated._asdict(), "dice": [die.label for die in rated.dice], "exact": rated.exact} for rated in found.sets
        ]
        every = {"exhaustive": found.screened == found.possible, "all_solved": found.solved == found.possible}
        left_out = [{"dice": [die.label for die in dice], "reason": why} for dice, why in found.left_out.items()]
        print_json({**found._asdict(), "sets": sets, "left_out": left_out, **every})
        return
    rows = []
    for rated in found.sets:
        starts = ["-" if chance is None else percent(chance) for chance in (rated.win_first, rated.win_second)]
        win = percent(rated.win) if rated.exact else f"about {rated.win:.1%}"
        rows.append([written_dice(rated.dice), win, *starts, "exact" if rated.exact else "estimate"])
    print_columns(["Set", "Wins", "Going first", "Going second", "Figure"], rows)
    if found.solved == found.possible:
        print(f"\nEvery one of the {found.possible:,} sets was solved, so the first is the best.")
    elif found.solved + len(found.left_out) == found.possible:
        print(f"\nOf the {found.possible:,} sets, every one that can be solved was.")
    elif found.screened == found.possible:
        print(f"\nAll {found.possible:,} sets were screened, and the likeliest {found.solved} solved exactly.")
    else:
        print(
            f"\nThe search was not exhaustive: of {found.possible:,} sets,"
            f" {found.screened:,} were screened and {found.solved} solved."
        )
    _print_left_out(found.left_out)
    options = as_options({**read_changes(changes), "dice_sets": written_dice_sets([found.sets[0].dice, theirs])})
    print(f"To play it: {command_line('play', '--rules', rules, *options)}")
    serve = command_line("serve", "--rules", rules, *options)
    print(f"For the companion with those dice, open /advisor.html after: {serve}")
