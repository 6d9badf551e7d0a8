"""`farkle rules`: list the presets, read rules back in plain words, start a config."""

from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

import typer

from farkle.cli.options import Json, Set
from farkle.kernels.errors import FarkleError, command_line
from farkle.kernels.game import Rules, turn_graph
from farkle.kernels.game.badges import BADGES, NO_BADGE, NOT_MODELLED, TIERS
from farkle.kernels.solve.solitaire import best_solitaire
from farkle.pipeline.changes import as_typed, read_changes
from farkle.pipeline.config import PRESETS, load_config
from farkle.pipeline.dice_names import catalogue, written_dice
from farkle.pipeline.folders import create_file
from farkle.terminal.output import note, print_columns, print_facts, print_json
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
    by_dice_set = list(map(_figures, loaded.by_seat))
    if as_json:
        print_json({"rules": loaded.model_dump(mode="json"), **by_dice_set[0], "by_dice_set": by_dice_set})
        return
    print(*sentences(loaded), "", sep="\n")
    print_facts(scoring_table(loaded))
    for own_rules, figures in zip(loaded.by_seat, by_dice_set, strict=True):
        _print_figures(own_rules, figures, has_badges=bool(loaded.badges))


def _figures(rules: Rules) -> dict[str, Any]:
    """Work out one dice set's figures, by hand: its number of dice, or where they differ their names."""
    graph, dice_set, best = turn_graph(rules), rules.dice_set, best_solitaire(rules)
    hands, states = range(1, dice_set.full + 1), graph.blank_states
    names: Sequence[int | str] = hands
    if dice_set.is_mixed:
        names = [written_dice(dice_set.dice_in(hand)) for hand in hands]
    return {
        "farkle_chance": dict(zip(names, map(graph.farkle_chance, states), strict=True)),
        "expected_turn": best.points_per_turn,
        "bank_from": [
            {name: row[state - 1] for name, state in zip(names, states, strict=True)} for row in best.thresholds
        ],
    }


def _print_figures(rules: Rules, figures: dict[str, Any], *, has_badges: bool) -> None:
    brought = [written_dice(rules.dice_set.dice)] if rules.dice_sets else []
    if has_badges:
        title = rules.badge.title if rules.badges else "no badge in force"
        brought.append(title + (", spending no use of it," if rules.badge.uses else ""))
    with_dice = f" with {' and '.join(brought)}" if brought else ""
    makes = (
        "has no practical limit"
        if figures["expected_turn"] is None
        else f"makes {figures['expected_turn']:,.2f} a turn in the long run"
    )
    print(f"\nPlaying for points alone{with_dice} {makes}:\n")
    if turn_graph(rules).remembers:
        print("(These are for a turn with no set held and nothing to confirm.)")
    risks = figures["farkle_chance"]
    rows = {"Dice to roll": list(map(str, risks)), "Chance of a farkle": [f"{risk:.1%}" for risk in risks.values()]}
    for farkles, thresholds in enumerate(figures["bank_from"]):
        name = f"  after {farkles} farkle{'s' * (farkles > 1)}" if farkles else "Bank from"
        rows[name] = ["never" if total is None else f"{total:,}" for total in thresholds.values()]
    if rules.dice_set.is_mixed:  # too many hands for one line
        print_columns(list(rows), list(map(list, zip(*rows.values(), strict=True))))
    else:
        print_facts({name: "".join(f"{cell:>8}" for cell in cells) for name, cells in rows.items()})


@app.command()
def dice(as_json: Json = False) -> None:
    """The dice of Kingdom Come: Deliverance II, by the names that dice_sets and choose take."""
    if as_json:
        print_json({"dice": {name: listed.model_dump() for name, listed in catalogue().items()}})
        return
    rows = []
    for name, listed in catalogue().items():
        shares = [f"{weight / sum(listed.weights):.0%}" for weight in listed.weights]
        remark = "; ".join(["the 1 is a joker"] * listed.joker + ["disputed"] * listed.disputed)
        rows.append([name, "-".join(map(str, listed.weights)), *shares, remark])
    print_columns(["Die", "Weights", *"123456", ""], rows)
    print("\nThe weights are those that KCD-Synced/KCDS read from the game's files. Some published lists differ on the")
    print("disputed ones. To use weights of your own, write them in place of a name, like 6-0-1-1-6-4.")


@app.command()
def badges(as_json: Json = False) -> None:
    """The badges of Kingdom Come: Deliverance II, by the names that the rule `badges` takes."""
    listed, rows = {}, []
    for name, badge in sorted(BADGES.items(), key=lambda named: named[1].tier):
        if name == NO_BADGE:
            continue
        tier, is_modelled = TIERS[badge.tier - 1], badge.effect != "seventh-die"
        effect = badge.words if is_modelled else f"{badge.words}. Not modelled: {NOT_MODELLED}"
        listed[name] = {"tier": tier, "uses": badge.uses, "effect": effect, "modelled": is_modelled}
        rows.append([name, tier, effect])
    if as_json:
        print_json({"badges": listed})
        return
    print_columns(["Badge", "Tier", "Effect"], rows)
    print(f"\nGive the first seat's badge and then the second's: --set badges=gold-warlord/{NO_BADGE}")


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
    text = template.render(
        **loaded.model_dump(mode="json") | {"rules": as_typed(loaded.rules)}, combinations=COMBINATIONS
    )
    try:
        create_file(file, f"{text}\n".encode())
    except FileExistsError:
        raise FarkleError(f"{file} exists already; name another file") from None
    note(f"Wrote {file}. Edit it, then check it with: {command_line('rules', 'show', str(file))}")
