"""Values computed by solvers outside this project, asked for through the real commands."""

import json
from pathlib import Path

import pytest
from support import farkle

KNOWN = json.loads((Path(__file__).parent / "reference-values.json").read_text())
SLOW = {"standard-3p", "facebook"}


def case_parameter(case):
    return pytest.param(case, id=case["name"], marks=[pytest.mark.slow] if case["name"] in SLOW else [])


def position_options(table, question):
    options = [
        "--table",
        table.location,
        "--scores",
        ",".join(map(str, question["scores"])),
        "--turn",
        question["turn"],
    ]
    if "farkles" in question:
        options += ["--farkles", ",".join(map(str, question["farkles"]))]
    return [*options, "--json"]


@pytest.mark.parametrize("case", [case_parameter(case) for case in KNOWN["cases"]])
def test_case(case, solved):
    table = solved(players=case["players"], rules=case["rules"])
    for question in case["odds"]:
        answer = farkle("odds", *position_options(table, question), "--dice", question["dice"]).json
        assert answer["win"] == pytest.approx(question["win"], abs=case["tolerance"]), question
    for question in case.get("advice", []):
        moves = farkle("advise", *position_options(table, question), "--roll", question["roll"]).json["moves"]
        assert (moves[0]["keep"], moves[0]["then"], len(moves)) == (
            question["keep"],
            question["then"],
            question["moves"],
        )
        assert moves[0]["win"] == pytest.approx(question["win"], abs=case["tolerance"])
    if case["name"] not in SLOW:
        assert farkle("verify", table.location, "--json").json["ok"]
