"""Options that several commands share."""

from itertools import pairwise
from typing import Annotated, Any

from typer import Argument, BadParameter, Context, Option
from typer.core import TyperGroup, TyperOption

Config = Annotated[
    str, Argument(metavar="CONFIG", help="A YAML run config, a ready run, a preset, or a table to go on with.")
]
TablePlace = Annotated[
    str, Argument(metavar="TABLE", help="The table's folder or URL, or the config that it is solved from.")
]
Output = Annotated[str | None, Option(help="The table's folder or URL, in place of the config's.")]
Players = Annotated[int | None, Option(help="The number of players, in place of the config's.")]
Workers = Annotated[int | None, Option(min=1, help="Tasks to run at a time.", show_default="every core")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this dask scheduler.")]
MaxTime = Annotated[
    str | None, Option(metavar="TIME", help="Stop at a checkpoint within this time: 90s, 45m, 12h or 1:30:00.")
]
Force = Annotated[bool, Option("--force", help="Replace files that were edited, or that farkle did not write.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Mover = Annotated[
    int | None,
    Option(metavar="SEAT", help="The seat to move, where that matters: 1 began, or has the first dice set or badge."),
]
Uses = Annotated[
    str | None, Option(help="The uses that each badge has left, the player to move first: 1,2.", show_default="all")
]
Round = Annotated[
    int | None,
    Option(metavar="NUMBER", help="In a game of rounds, the round, from 1.", show_default="1 if nobody has scored"),
]
StartingScores = Annotated[
    str | None,
    Option(
        help="Scores to start from, one for each seat; the first seat moves next.", show_default="0, or a head start"
    ),
]
Exact = Annotated[bool, Option("--exact", help="Refuse to give an estimate where there is no exact table.")]
TableOption = Annotated[
    str | None, Option(help="A table's folder or URL, or its config.", show_default="any that fits the rules")
]
RulesOption = Annotated[str | None, Option(help="A preset or a config file.", show_default="standard")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Replace one rule: target=2000, scoring.straight=1000. May be repeated."),
]
Seed = Annotated[int | None, Option(min=0, help="The same seed gives the same dice.", show_default="fresh")]


def flag_of(field: str) -> str:
    """Spell a Python name, such as on_board, as its option."""
    return f"--{field.replace('_', '-')}"


class WithPlainFlags(TyperGroup):
    """The commands, with no `<bool>` after a flag in their help: typer writes one, as if the flag took a value."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        _make_flags_plain(self)

    def resolve_command(self, *arguments: Any) -> Any:
        """Find the command, and refuse an option whose value was left out: typer would take the next option for it."""
        _, command, words = found = super().resolve_command(*arguments)
        options = {name: option for option in getattr(command, "params", ()) for name in option.opts}
        for word, following in pairwise(words):
            takes_value = isinstance(options.get(word), TyperOption) and not options[word].is_flag
            if takes_value and following.startswith("--") and following in options:
                raise BadParameter(f"a value is missing before {following}", param_hint=word)
        return found


def _make_flags_plain(command: Any) -> None:
    for option in command.get_params(Context(command)):
        if isinstance(option, TyperOption) and option.is_flag:
            option.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _make_flags_plain(inner)
