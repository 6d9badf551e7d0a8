"""List the commands that have a speed target, for `farkle measure speed` to time."""

from typing import Any

from farkle.benchmark.commands import Case
from farkle.benchmark.games import GAMES, TWELVE_DICE
from farkle.pipeline.changes import as_options

TARGET_YARDSTICK = 168e-6  # seconds, on the machine for which the targets were set


def _solving(target_seconds: float | None, preset: str, changes: dict[str, Any], players: int = 2) -> Case:
    def command(more: dict[str, Any], table: str) -> list[str]:
        return ["solve", preset, "--players", str(players), *as_options(changes | more), "--output", table]

    return Case(command({}, "{folder}/table.zarr"), target_seconds, (command({"target": 2000}, "{folder}/small.zarr"),))


def _studying(target_seconds: float, command: str, rules: str = "standard") -> Case:
    """Time a study of a table that is solved. The same study of a short game compiles its code."""
    words = [*command.split(), "--rules", rules]
    return Case(words, target_seconds, (["solve", rules], [*words, "--set", "target=1500"]))


def _simulating(target_seconds: float, seats: list[str], table: str) -> Case:
    words = ["simulate", *seats, "--seed", "0", "--games"]
    return Case([*words, "10000"], target_seconds, (["solve", table], [*words, "10"]))


def _cases() -> dict[str, Case]:
    (kcd, family), loaded = GAMES["family"], GAMES["loaded"]
    six_preset, six_a_side = GAMES["six-a-side"]
    eight = ["play", *["--seat", "max-points"] * 8, "--seed", "1", "--no-tutor", "--save", "{folder}/eight.jsonl"]
    review, choose = ["review", "{folder}/eight.jsonl"], ["choose", "--against", "lucky:2", "--own"]
    question, verify = ["odds", "--scores", "0,0"], ["verify", "high-stakes"]
    short_four = ["solve", "four-players", "--set", "target=1000", "--output", "{folder}/small.zarr"]
    return {
        "two-players": _solving(None, "standard", {}),
        "three-players": _solving(55, "standard", {}, players=3),
        "family": _solving(18, kcd, family),
        "family-free-hot-dice": _solving(15, kcd, family | {"roll_hot_dice": False}),
        "family-no-penalty": _solving(2.5, kcd, family | {"penalty": None}),
        "facebook": _solving(15, "facebook", {}),
        "facebook-changed": _solving(25, "facebook", {"scoring.three_pairs": 1500, "penalty.points": 1000}),
        "high-stakes": _solving(6, "high-stakes", {}),
        "verify-high-stakes": Case(verify, 8, (["solve", "high-stakes"], [*verify, "--sample", "3"])),
        "secure-straight-three": _solving(150, "secure-straight", {}, players=3),
        "loaded": _solving(2, *loaded),
        "six-a-side": _solving(26, six_preset, six_a_side | {"target": 8000}),
        "scoring-badges": _solving(None, *GAMES["scoring-badges"]),
        "badges": _solving(None, *GAMES["badges"]),
        "rerolling-badges": _solving(60, *GAMES["rerolling-badges"]),
        "rounds-alone": _solving(3, *GAMES["rounds-alone"], players=1),
        "rounds": _solving(10, *GAMES["rounds"]),
        "play-off": _solving(None, "standard", {"ending": "play-off"}),
        "plan-four": Case(["plan", "four-players"], 6, (short_four,)),  # `plan` itself keeps no compiled code
        "choose": Case([*choose, TWELVE_DICE], 15, ([*choose, "odd,pie", "--set", "target=1000"],)),
        "compare": _studying(2.5, "compare optimal max-points"),
        "best-reply": _studying(4, "compare best-reply threshold:350"),
        "compare-rule": _studying(5, "compare farkle.benchmark.example_rule:cautious optimal"),
        "compare-facebook": _studying(28, "compare threshold:300 optimal", "facebook"),
        "compare-high-stakes": _studying(8, "compare threshold:300 optimal", "high-stakes"),
        "simulate-three": _simulating(20, ["optimal"] * 3, "three-players"),
        "simulate-six": _simulating(60, ["estimate"] * 6, "two-players"),
        "review-eight": Case(review, 5, (["solve", "two-players"], eight, review)),
        "first-question": Case(question, 5, on_a_new_machine=True),
        "first-compare": Case(["compare", "optimal", "max-points"], 7.5, (question,), on_a_new_machine=True),
        "first-question-facebook": Case([*question, "--rules", "facebook"], None, on_a_new_machine=True),
    }


CASES = _cases()
