"""Other dice and another target, through the server's JSON API."""

from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from support.games import ScriptedDice

from farkle.match.record import saved_games
from farkle.pipeline.progress import SILENT
from farkle.service import variants
from farkle.service.catalog import Catalog
from farkle.web.app import create_app

PEOPLE = [{"name": "Ann"}, {"name": "Bo"}]
AGAINST_OPTIMAL = [{"name": "Ann"}, {"name": "Bot", "strategy": "optimal"}]


@pytest.fixture
def dice():
    return ScriptedDice()


@pytest.fixture
def client(dice, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))
    with closing(Catalog(SILENT)) as catalog:
        yield TestClient(create_app(catalog, dice=dice), base_url="http://127.0.0.1:8000")


def move(client, game, then, keep=()):
    return client.post(f"/api/games/{game['id']}/move", json={"step": game["step"], "then": then, "keep": keep})


def test_a_line_and_lists_name_the_same_match(client):
    names = [die["name"] for die in client.get("/api/dice").json()]
    by_line = client.post("/api/rules", json={"rules": "kcd", "dice_sets": "odd:2/pie", "target": 3000}).json()
    lists = {"rules": "kcd", "dice_sets": [["Odd die", "odd", ""], ["pie"]], "target": "3,000"}
    assert client.post("/api/rules", json=lists).json() == by_line
    assert (by_line["name"], by_line["target"], by_line["dice_sets"][1][:2]) == (
        "kcd (changed)",
        3000,
        ["pie", "ordinary"],
    )
    assert (len(names), "pie" in names) == (43, True)


@pytest.mark.parametrize(
    ("asked", "field", "words"),
    [
        ({"dice_sets": [["odd"], ["pie", "luky"]]}, "dice_sets.1.1", "nearest is lucky"),
        ({"dice_sets": [["odd:2"]]}, "dice_sets.0.0", "one die"),
        ({"dice_sets": "odd:7"}, "dice_sets", "6 dice, not 7"),
        ({"dice_sets": "odd/pie", "rules": "high-stakes"}, "dice_sets", "taking over a turn"),
        ({"dice_sets": "weighted:6"}, "dice_sets", "farkle so rarely"),
        ({"dice_sets": "odd/pie", "players": [*PEOPLE, {"name": "Cy"}]}, "players", "for 2 players"),
        ({"target": 1020}, "target", "multiple of 50"),
        ({"target": 300}, "target", "from 500 to"),
        ({"target": 15_000, "rules": "go-farkle"}, "target", "to 12,750"),
        ({"target": 50_000}, "target", "20,000"),
        ({"dice_sets": "odd:2,pie", "rules": "zilch"}, "target", "minutes"),
    ],
)
def test_a_bad_match_is_refused_at_its_field(client, asked, field, words):
    refusal = client.post("/api/games", json={"players": AGAINST_OPTIMAL} | asked)
    assert (refusal.status_code, refusal.json()["field"], saved_games()) == (422, field, [])
    assert words in refusal.json()["reason"]
    assert "_" not in refusal.json()["reason"]  # as in a config's keys


def test_a_match_that_is_slow_to_solve_is_played_without_a_table(client):
    players = [{"name": "Ann"}, {"name": "Bot", "strategy": "one-roll"}]
    game = client.post("/api/games", json={"players": players, "rules": "zilch", "dice_sets": "odd:2,pie"}).json()
    assert move(client, game, "roll").status_code == 200
    for wanted in ({"game": game["id"]}, {"rules": "zilch", "dice_sets": "odd:2,pie"}):
        readiness = client.post("/api/prepare", json=wanted).json()
        assert (readiness["state"], "minutes to solve" in readiness["message"]) == ("unavailable", True)


def test_the_matches_of_one_server_are_bounded(client, monkeypatch):
    monkeypatch.setattr(variants, "MOST_VARIANTS", 2)
    targets = (1000, 1050, 1100, 1000, 10_000)
    asked = (client.post("/api/games", json={"players": PEOPLE, "target": target}) for target in targets)
    assert [answer.status_code for answer in asked] == [201, 201, 422, 201, 201]


def test_dice_are_told_apart_and_an_offer_names_them(client, dice):
    asked = {"players": PEOPLE, "rules": "high-stakes", "target": 2000, "dice_sets": "odd,pie"}
    dice.queue += ["525534", "111234", "55523"]
    game = client.post("/api/games", json=asked).json()
    for choice in (["roll"], ["bank", "555"], ["roll"]):  # Ann gets on the board
        game = move(client, game, *choice).json()
    assert (game["roll"], game["kinds"]) == ([1, 11, 21, 22, 23, 24], ["odd", "pie", "ordinary"])
    assert "say which" in move(client, game, "roll", "1").json()["detail"]
    assert move(client, game, "roll", [1, 1]).status_code == 422
    game = move(client, game, "roll", [11]).json()
    assert (game["aside"], game["roll"]) == ([[11]], [5, 25, 25, 22, 23])
    game = move(client, game, "bank", "555").json()
    assert (game["offer"], game["to_roll"]) == ([600, 2], ["ordinary"] * 2)
