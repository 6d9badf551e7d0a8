"""`farkle measure env`."""

from typing import Annotated

from typer import Option

from farkle.cli.options import Json, RulesOption, Set
from farkle.pipeline.changes import read_changes
from farkle.service.lookup import Lookup
from farkle.terminal.output import note, print_columns, print_json
from farkle.terminal.progress import Terminal


def env(
    rules: RulesOption = None,
    changes: Set = None,
    steps: Annotated[int, Option(min=1000, help="In each of the eight runs.")] = 500_000,
    as_json: Json = False,
) -> None:
    """Time the learning environments for two players on one core, with and without regrets."""
    from farkle.learning import require_extra

    require_extra()
    from farkle.benchmark.environments import FIRST_STEPS, paces
    from farkle.benchmark.yardstick import yardstick_seconds

    lookup, found = Lookup.of(Terminal(), None, rules, 2, read_changes(changes)), []
    yardstick = yardstick_seconds()
    for pace in paces(lookup, steps):
        found.append((pace, 1 / (pace.steps_per_second * yardstick)))
        note(f"Timed {pace.name}: {pace.steps_per_second:,.0f} steps a second.")
    if as_json:
        runs = [{**pace._asdict(), "yardsticks_per_step": yardsticks} for pace, yardsticks in found]
        print_json({"yardstick_microseconds": 1e6 * yardstick, "steps": steps, "runs": runs})
        return
    print(f"{steps:,} steps in each run; one yardstick is {1e6 * yardstick:.1f} microseconds of CPU here.\n")
    rows = [
        [pace.name, f"{pace.steps_per_second:,.0f}", f"{pace.at_first:,.0f}", f"{yardsticks:.3f}"]
        for pace, yardsticks in found
    ]
    print_columns(["Run", "Steps a second", f"In the first {min(steps, FIRST_STEPS):,}", "Yardsticks a step"], rows)
