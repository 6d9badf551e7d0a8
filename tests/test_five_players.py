"""Five players, through the commands and the library. Their values are checked under kernels/."""

import pytest
from support.commands import attempt, farkle, refusal, solved_bytes, write_config
from support.games import at

import farkle as api
from farkle.advice.doubt import doubt
from farkle.pipeline.progress import SILENT
from farkle.service.lookup import Lookup

GAME = {"players": 5, "rules": {"preset": "minimal", "target": 350}}
SCORES = [100, 300, 0, 200, 50]


def test_every_question_is_exact_once_there_is_a_table(solved):
    place = solved(**GAME).location
    farkle("tables", "add", place)
    listed = {table["table"]: table for table in farkle("tables", "--json").json["tables"]}[str(place)]
    assert (listed["players"], listed["state"]) == (5, "complete")
    rules = ["--rules", "minimal", "--set", "target=350"]
    question = [*rules, "--scores", ",".join(map(str, SCORES)), "--exact", "--json"]
    odds = farkle("odds", *question).json
    assert (odds["exact"], farkle("advise", *question, "--roll", "115236").json["exact"]) == (True, True)
    table = api.open_table(str(place))
    stored = table.to_xarray().sel({f"score_{seat}": score for seat, score in enumerate(SCORES)})
    assert stored.values.tolist() == pytest.approx(odds["win"])
    assert list(table.odds(SCORES)) == pytest.approx(odds["win"])
    opening = farkle("status", place, "--json").json["opening"]
    wins = table.simulate(*["optimal"] * 5, games=400, seed=1).win
    assert [win.mean for win in wins] == pytest.approx(opening, abs=0.07)


@pytest.mark.slow
def test_a_run_that_was_stopped_resumes_to_the_same_bytes(solved, tmp_path):
    config = write_config(tmp_path, **GAME, block_size=4)
    farkle("enumerate", config)
    farkle("sort", config)
    assert "Resume with" in attempt("solve", config, "--max-time", "0s").err
    assert "resuming from their checkpoint" in farkle("solve", config).err
    assert solved_bytes(tmp_path / "table.zarr") == solved_bytes(solved(**GAME, block_size=4).location.folder)


@pytest.mark.parametrize("command", ["plan", "solve"])
def test_six_players_are_refused(command):
    assert "a table is for 2 to 5 players, or 1 under ending: rounds, not 6" in refusal(
        command, "standard", "--players", 6
    )


def test_measuring_the_estimate_starts_no_large_solve():
    small, large = (Lookup.of(SILENT, None, "minimal", 5, {"target": target}) for target in (500, 10_000))
    assert (small.can_have_table(), large.can_have_table()) == (True, False)


def test_the_tutor_allows_a_margin_only_for_more_seats_than_were_measured():
    four, five, six = (doubt(at("kcd", *[0] * seats).state, 0.5, 0.1) for seats in (4, 5, 6))
    assert four == five < six
