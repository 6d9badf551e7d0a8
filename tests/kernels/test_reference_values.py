"""Reference values, asked for through the real commands.

Solvers written apart from this one computed them. Only cases with `outside_check` also match a published figure.
"""

import json

import numpy as np
import pytest
from support.commands import ROOT, farkle

FILES = [
    "reference-values.json",
    "five-reference-values.json",
    "badge-reference-values.json",
    "ending-reference-values.json",
]
CASES = [case for name in FILES for case in json.loads((ROOT / "tests" / name).read_text())["cases"]]
MARKS = {"standard-3p": pytest.mark.full_size, "facebook": pytest.mark.slow, "standard-5p-600": pytest.mark.slow}


def case_parameter(case):
    return pytest.param(case, id=case["name"], marks=MARKS.get(case["name"], ()))


def position_options(table, question):
    options = ["--table", table.location]
    for key in ("scores", "turn", "dice", "farkles", "mover", "uses", "round"):
        if key in question:
            options += [f"--{key}", ",".join(map(str, np.ravel(question[key])))]
    return [*options, "--json"]


@pytest.mark.parametrize("case", [case_parameter(case) for case in CASES])
def test_case(case, solved):
    table = solved(players=case["players"], rules=case["rules"])
    for question in case["odds"]:
        answer = farkle("odds", *position_options(table, question)).json
        assert answer["win"] == pytest.approx(question["win"], abs=case["tolerance"]), question
    for question in case.get("advice", []):
        moves = farkle("advise", *position_options(table, question), "--roll", question["roll"]).json["moves"]
        assert (moves[0]["keep"], moves[0]["then"], len(moves)) == (
            question["keep"],
            question["then"],
            question["moves"],
        )
        assert moves[0]["win"] == pytest.approx(question["win"], abs=case["tolerance"])
    assert farkle("verify", table.location, "--json").json["ok"]
