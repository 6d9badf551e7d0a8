"""List the commands that `farkle benchmark` and `farkle measure growth` time for a game of the user's choice."""

from pathlib import Path
from random import Random

from farkle.benchmark.commands import Case
from farkle.kernels.game import MAX_SEATS, STEP, face_text
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.defaults import layout_for
from farkle.strategies.card import require_plain_game

_PAIRINGS = (("one-roll", "threshold:300"), ("optimal", "max-points"), ("optimal", "optimal"), ("optimal", "card"))


def _run_file(config: RunConfig, folder: Path) -> str:
    (folder / "run.yaml").write_text(config.model_dump_json(), "utf-8")
    return str(folder / "run.yaml")


def benchmark_cases(
    config: RunConfig, table: Path, *, warm: bool, one_core: bool, stages: bool, verify: bool, study: bool
) -> dict[str, Case]:
    """The first solve starts with no compiled code and writes `table`. The rest use what it compiled."""
    rules, into, where = config.rules, [_run_file(config, table.parent), "--output"], ["--table", str(table)]
    cases = {"solve, compiling": Case(["solve", *into, str(table)])}
    if warm:
        cases["solve"] = Case(["solve", *into, "{folder}/table.zarr"])
    if one_core:
        cases["solve on one core"] = Case(["solve", *into, "{folder}/table.zarr", "--workers", "1"], one_core=True)
    if stages:
        for stage in ("enumerate", "sort"):
            cases[stage] = Case([stage, *into, str(table.with_name("stages.zarr"))])
    dice_set = rules.for_seat(0).dice_set
    roll = "".join(map(face_text, dice_set.throw(dice_set.full, Random(0)))) if rules.dice_sets else "115236"
    questions = {"advise": [0] * config.players}
    if config.players == 2 and not (rules.dice_sets or rules.badges or rules.rounds):
        # The dearest question: every chaser is close, so the whole final round is played out.
        questions["advise for eight"] = [int(layout_for(config).lattice.scores[-1])] * MAX_SEATS
    for name, scores in questions.items():
        words = ["advise", *where, "--scores", ",".join(map(str, scores)), "--mover", "1", "--roll", roll[: rules.dice]]
        cases[name] = Case(words, before=(words,))  # under an immediate ending, this is the first use of the plain pass
    if verify:
        cases["verify"] = Case(["verify", str(table)])
    if study:
        require_plain_game(rules, "--study times the card, which")
        compiling = ["compare", "optimal", "one-roll"], ["simulate", "one-roll", "one-roll", "--games", "1"]
        for pair in _PAIRINGS:
            before = tuple([*words, *where] for words in compiling) if pair == _PAIRINGS[0] else ()
            cases[f"compare {' '.join(pair)}"] = Case(["compare", *pair, *where], before=before)
            cases[f"simulate {' '.join(pair)}"] = Case(["simulate", *pair, "--games", "1000000", "--seed", "0", *where])
    return cases


def growth_cases(config: RunConfig, folder: Path) -> dict[str, Case]:
    """Each command at the game's target, and then as "NAME, large" at 3.1 times that: ten times the positions."""
    require_plain_game(config.rules, "this times the card, which")
    run_file, target, cases = _run_file(config, folder), config.rules.target, {}

    def commands_at(points: int) -> dict[str, list[str]]:
        table, page = str(folder / f"to-{points}.zarr"), "{folder}/page.html"
        return {
            "solve": ["solve", run_file, "--set", f"target={points}", "--output", table],
            "compare": ["compare", "optimal", "max-points", "--table", table],
            "card": ["card", "--output", page, "--table", table],
            "report": ["report", "--output", page, "--table", table],
            "simulate": ["simulate", "optimal", "optimal", "--games", "10000", "--seed", "0", "--table", table],
        }

    compiling, large = commands_at(target - STEP), commands_at(round(3.1 * target / STEP) * STEP)
    for name, command in commands_at(target).items():
        cases[name] = Case(command, before=(compiling[name],))
        cases[f"{name}, large"] = Case(large[name])
    return cases
