"""`farkle rules`: list the presets, read rules back in plain words, start a config."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from farkle.cli.options import Json, Set
from farkle.kernels.errors import FarkleError, command_line
from farkle.kernels.game import hands_of
from farkle.kernels.solve.solitaire import best_solitaire
from farkle.pipeline.changes import read_changes
from farkle.pipeline.config import PRESETS, load_config
from farkle.terminal.output import note, print_facts, print_json
from farkle.text.rules import COMBINATIONS, scoring_table, sentences

app = typer.Typer(help="List, explain and write house rules.")


@app.command("list")
def list_presets(as_json: Json = False) -> None:
    """The presets."""

    # A preset's first line is a comment that says what it is.
    presets = {name: file.read_text("utf-8").splitlines()[0].lstrip("# ") for name, file in PRESETS.items()}
    if as_json:
        print_json({"presets": presets})
    else:
        print_facts(presets)


@app.command()
def show(
    rules: Annotated[str, typer.Argument(metavar="PRESET-OR-CONFIG")] = "standard",
    changes: Set = None,
    as_json: Json = False,
) -> None:
    """The rules in plain words, the chances of a farkle, and the most points per turn."""
    loaded = load_config(rules, read_changes(changes)).rules
    hands = hands_of(loaded)
    risks = list(map(hands.farkle_chance, hands.every))
    best = best_solitaire(loaded)
    if as_json:
        print_json(
            {
                "rules": loaded.model_dump(mode="json"),
                "farkle_chance": dict(zip(hands.every, risks, strict=True)),
                "expected_turn": best.points_per_turn,
                "bank_from": [dict(zip(hands.every, row, strict=True)) for row in best.thresholds],
            }
        )
        return
    print(*sentences(loaded), "", sep="\n")
    print_facts(scoring_table(loaded))
    print(f"\nPlaying for points alone makes {best.points_per_turn:,.2f} a turn in the long run:\n")
    rows = {"Dice to roll": list(map(str, hands.every)), "Chance of a farkle": [f"{risk:.1%}" for risk in risks]}
    for farkles, thresholds in enumerate(best.thresholds):
        name = f"  after {farkles} farkle{'s' * (farkles > 1)}" if farkles else "Bank from"
        rows[name] = ["never" if total is None else f"{total:,}" for total in thresholds]
    print_facts({name: "".join(f"{cell:>8}" for cell in cells) for name, cells in rows.items()})


@app.command()
def init(
    file: Annotated[Path, typer.Argument(help="The config to write.")] = Path("farkle.yaml"),
    rules: Annotated[str, typer.Option("--rules", "--preset", help="A preset or config to start from.")] = "standard",
    changes: Set = None,
) -> None:
    """Write a commented config with every rule spelt out, to edit."""
    import jinja2

    template = jinja2.Template((resources.files("farkle.configs") / "starter.yaml.jinja").read_text("utf-8"))
    loaded, file = load_config(rules, read_changes(changes)), file.expanduser()
    text = template.render(**loaded.model_dump(mode="json"), combinations=COMBINATIONS)
    try:
        with file.open("x", encoding="utf-8") as written:
            print(text, file=written)
    except FileExistsError:
        raise FarkleError(f"{file} exists already; name another file") from None
    note(f"Wrote {file}. Edit it, then check it with: {command_line('rules', 'show', str(file))}")
