"""The server's JSON API."""

import json
import mimetypes
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from fastapi.testclient import TestClient
from support.commands import ROOT, farkle, refusal, spawn
from support.games import SMALL_TWO, ScriptedDice, events_of, rules_of

from farkle.companion.modules import STATIC
from farkle.match.match import Match
from farkle.match.record import Heading, games_folder
from farkle.pipeline.progress import SILENT
from farkle.pipeline.version import farkle_version
from farkle.service.catalog import Catalog
from farkle.web import hosting
from farkle.web.app import create_app

AGAINST_OPTIMAL = [{"name": "<b>Ann"}, {"name": "optimal", "strategy": "optimal"}]
PEOPLE = [{"name": "Ann"}, {"name": "Bo"}]


@pytest.fixture
def dice():
    return ScriptedDice()


@pytest.fixture
def client(solved, dice, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))
    (tmp_path / "house.yaml").write_text(json.dumps({"preset": "kcd", "target": 1050}))
    with closing(Catalog(SILENT, [str(solved(**SMALL_TWO).location)], [str(tmp_path / "house.yaml")])) as shelf:
        yield TestClient(create_app(shelf, dice=dice), base_url="http://127.0.0.1:8000")


def start(client, players=AGAINST_OPTIMAL, **options):
    response = client.post("/api/games", json={"players": players, **options})
    assert response.status_code == 201, response.text
    return response.json()


def move(client, game, then, keep=(), **more):
    choice = {"then": then, "keep": keep, **more}
    return client.post(f"/api/games/{game['id']}/move", json={"step": game["step"], **choice})


def saved(game):
    return (games_folder() / f"{game['id']}.jsonl").read_bytes()


def test_bad_moves_change_nothing(client, dice):
    dice.queue += ["115236", "111", "152336"]
    fresh = start(client)
    game = move(client, fresh, "roll").json()

    def refused(status, *arguments):
        before = saved(game)
        assert move(client, *arguments).status_code == status
        assert (client.get(f"/api/games/{game['id']}").json(), saved(game)) == (game, before)

    refused(409, fresh, "roll")
    for then, keep in (
        ("roll", []),
        ("roll", [2]),
        ("roll", [1, 1, 1]),
        ("bank", [1, 1, 5]),
        ("pass", [1]),
        ("roll", [9]),
    ):
        refused(422, game, then, keep)
    game = move(client, move(client, game, "roll", [5, 1, 1]).json(), "bank", [1, 1, 1]).json()
    refused(422, game, "bank")
    game = move(client, game, "roll").json()
    assert game["computer"] == {"keep": [1], "then": "roll", "take_offer": False}
    refused(409, game, "roll", [5])
    assert not dice.queue


def test_of_simultaneous_requests_one_is_played(client):
    game = start(client)
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(pool.map(lambda _: move(client, game, "roll").status_code, range(8)))
    assert statuses == [200] + [409] * 7
    assert saved(game).count(b"\n") == 2


def test_a_whole_game_with_little_memory_and_its_review(client, solved, monkeypatch):
    game, table = start(client), solved(**SMALL_TWO).location
    monkeypatch.setattr(hosting, "GAMES_IN_MEMORY", 1)
    restarted = TestClient(create_app(Catalog(SILENT, [str(table)])), base_url="http://localhost")
    while not game["winners"]:
        choice = game["computer"] or {"then": "roll", "keep": []}
        if game["roll"] and not game["computer"]:
            best = client.get(f"/api/games/{game['id']}/hint").json()["moves"][0]
            choice = {"then": best["then"], "keep": best["keep"]}
        game = move(client, game, **choice).json()
        assert restarted.get(f"/api/games/{game['id']}").json() == game
        start(restarted)
    assert move(client, game, "roll").json() == {"detail": "the game is over", "field": None, "code": "illegal-move"}
    review = client.get(f"/api/games/{game['id']}/review").json()
    printed = farkle("review", games_folder() / f"{game['id']}.jsonl", "--table", table, "--json").json
    assert review | {"farkle_version": farkle_version()} == printed
    assert (review["mistakes"], review["chances"]) == ([], game["chances"])


def test_a_missing_table_is_solved_while_games_go_on(client):
    def prepared(strategy):
        states = []
        while not states or states[-1] == "working":
            states.append(client.post("/api/prepare", json={"rules": "house", "strategy": strategy}).json()["state"])
            time.sleep(0.1)
        return states[0], states[-1]

    assert client.post("/api/games", json={"players": AGAINST_OPTIMAL, "rules": "house"}).status_code == 503
    game = start(client, [{"name": "Ann"}, {"name": "Bot", "strategy": "one-roll"}], rules="HOUSE")
    assert game["chances"] is None
    assert prepared("optimal") == prepared("card") == ("working", "ready")
    assert len(move(client, game, "roll").json()["chances"]) == 2
    start(client, [{"name": "Ann"}, {"name": "Bot", "strategy": "card"}], rules="house")
    three = client.post("/api/prepare", json={"rules": "kcd", "players": 3, "strategy": "optimal"}).json()
    assert (three["state"], "farkle solve kcd --players 3" in three["message"]) == ("unavailable", True)


def test_the_rules_shown_are_the_rules_played(tmp_path):
    files = {"gran/House.yaml": 3000, "dad/house 3.yaml": 3500, "mum/house.yaml": 4000, "aunt/ZILCH.yaml": 5000}
    for name, target in files.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(f"preset: standard\ntarget: {target}")
    with closing(Catalog(SILENT, [], [str(tmp_path / name) for name in files])) as catalog:
        client = TestClient(create_app(catalog), base_url="http://localhost")
        offered = client.get("/api/rules").json()
        assert [rules["target"] for rules in offered[:4]] == list(files.values())
        for rules in offered:
            assert start(client, PEOPLE, rules=rules["name"])["rules"] == rules


def test_a_game_with_real_dice_is_never_added_to(client):
    match = Match.start(Heading(rules=rules_of("standard"), players=PEOPLE, real_dice=True))
    match.play(*events_of("223346"))
    game = client.get(f"/api/games/{match.record.path.stem}").json()
    before = saved(game)
    taken_back = client.post(f"/api/games/{game['id']}/take-back", json={"step": game["step"]})
    assert (move(client, game, "roll").json()["code"], taken_back.json()["code"]) == ("read-only", "read-only")
    assert saved(game) == before
    assert ("real dice" in game["read_only"], game["can_take_back"]) == (True, False)


def test_other_machines_are_told_only_of_games_that_they_know(client, monkeypatch):
    ids = [start(client, PEOPLE)["id"] for _ in range(3)]
    (games_folder() / "damaged.jsonl").write_text("{")
    monkeypatch.setattr(hosting, "GAMES_LISTED", 3)

    def listed(address, **query):
        visitor = TestClient(client.app, base_url="http://localhost", client=(address, 1))
        answer = visitor.get("/api/games", params=query).json()
        older = [] if answer["next"] is None else listed(address, **query | {"skip": answer["next"]})
        return [game["id"] for game in answer["games"]] + older

    assert sorted(listed("127.0.0.1")) == sorted(ids)
    assert (listed("192.168.1.9"), listed("192.168.1.9", known=f"{ids[1]},gone")) == ([], [ids[1]])


def test_the_advisor_answers_as_the_command_does(client, solved):
    question = {"scores": "1200,600", "turn": "350", "roll": "11523"}
    options = [word for name, value in question.items() for word in (f"--{name}", value)]
    expected = farkle("advise", "--table", solved(**SMALL_TWO).location, *options, "--json").json
    assert client.get("/api/advice", params=question).json() | {"farkle_version": farkle_version()} == expected
    before_rolling = client.get("/api/advice", params={"scores": "1200,600", "turn": "600", "dice": 2}).json()["win"]
    assert before_rolling in [move["chances"] for move in expected["moves"]]
    for change, words in (
        ({"scores": "1,200,600"}, "scores 1,200,600 is ambiguous"),
        ({"rules": "/etc/x"}, "on offer"),
        ({"rule": "kcd"}, "rule: Extra"),
        ({"dice": 3}, "this roll has 3"),
    ):
        assert words in client.get("/api/advice", params=question | change).json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://127.0.0.1:8000", "sec-fetch-site": "same-origin"}, 201),
        ({"origin": "http://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:9000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"}, 403),
        ({"host": "rebound.example:8000", "origin": "http://rebound.example:8000"}, 403),
    ],
)
def test_other_sites_are_refused(headers, status, client):
    assert client.post("/api/games", json={"players": AGAINST_OPTIMAL}, headers=headers).status_code == status
    assert games_folder().exists() == (status == 201)


def test_a_link_from_another_site_opens_the_page(client):
    page = client.get("/advisor.html", headers={"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"})
    assert (page.status_code, page.headers["content-security-policy"][:18]) == (200, "default-src 'self'")


def test_the_page_is_at_the_root_and_at_its_earlier_address(client):
    pages = [client.get(path).text for path in ("/", "/index.html", "/advisor.html")]
    assert pages == [(STATIC / "index.html").read_text("utf-8")] * 3
    manifest = client.get("/companion/manifest.webmanifest").json()
    assert (manifest["name"], manifest["start_url"]) == ("Farkle", "../")


def test_files_have_our_own_types_whatever_the_system_says(monkeypatch):
    wanted = {
        "/": "text/html",
        "/companion/shared/old-browser.js": "text/javascript",
        "/companion/style.css": "text/css",
    }
    wanted |= {"/companion/main.js": "text/javascript", "/companion/icon-192.png": "image/png"}
    mimetypes.init()
    for suffix in (".html", ".js", ".css", ".png"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")  # as Windows' registry may
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    with closing(Catalog(SILENT)) as catalog:
        client = TestClient(create_app(catalog), base_url="http://localhost")
        assert {path: client.get(path).headers["content-type"].partition(";")[0] for path in wanted} == wanted


def test_a_repeated_start_gets_the_same_game_even_after_a_restart(client):
    asked = {"rules": "kcd", "key": "0123456789abcdef"}
    game = start(client, PEOPLE, **asked)
    with closing(Catalog(SILENT)) as catalog:
        restarted = TestClient(create_app(catalog), base_url="http://localhost")
        assert start(restarted, PEOPLE, **asked)["id"] == game["id"]
    assert start(client, PEOPLE[::-1], **asked)["id"] != game["id"]
    assert start(client, PEOPLE)["id"] != start(client, PEOPLE)["id"]


def test_limits(client, monkeypatch):
    def status(**body):
        return client.post("/api/games", json={"players": AGAINST_OPTIMAL} | body).status_code

    assert status(rules="x" * 20_000) == 413
    assert status(players=AGAINST_OPTIMAL * 5) == status(players=[{"name": "a\nb"}] * 2) == 422
    assert status(players=[{"name": "a", "strategy": "os:abort"}] * 2) == 422
    assert client.get("/api/games/..%2Fhouse").status_code == 404
    monkeypatch.setattr(hosting, "MAX_SAVED_GAMES", 2)
    assert [status() for _ in range(3)] == [201, 201, 429]


def test_the_manual_lists_every_route(client):
    documented = set(re.findall(r"`(GET|POST) (/api/[^`?]*)", (ROOT / "docs/app-developers.md").read_text("utf-8")))
    paths = client.get("/api/openapi.json").json()["paths"]
    assert documented == {(method.upper(), path) for path in paths for method in paths[path]}


def test_the_command_listens_on_loopback_and_stops_cleanly():
    with spawn("serve", "--port", 0) as server:
        try:
            port = re.search(r":(\d+)/", server.stderr.readline())[1]
            with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/") as page:
                assert b"companion/main.js" in page.read()
            assert {link.laddr.ip for link in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
            assert "cannot listen" in refusal("serve", "--port", port)
        finally:
            server.terminate()
        assert (server.stderr.read(), server.wait()) == ("Stopped. Every game is saved.\n", 0)


def test_five_seats_get_the_estimate_and_are_told_so(client):
    game = start(client, [{"name": "Ann"}, *[{"name": "estimate", "strategy": "estimate"}] * 4])
    assert (game["exact"], sum(game["chances"][0])) == (False, pytest.approx(1))
    game = move(client, game, "roll").json()
    assert client.get(f"/api/games/{game['id']}/hint").json()["exact"] is False
    assert client.get("/api/advice", params={"scores": "0,0,0,0,0"}).json()["exact"] is False
    assert client.get("/api/advice", params={"scores": "0,0"}).json()["exact"] is True
    refused = client.post("/api/prepare", json={"players": 5, "strategy": "optimal"}).json()
    assert (refused["state"], "choose the strategy estimate" in refused["message"]) == ("unavailable", True)


def test_an_offer_is_taken_or_left_with_the_first_roll(client, dice):
    players = [{"name": "Ann"}, {"name": "Bot", "strategy": "max-points"}]
    match = Match.start(Heading(rules=rules_of("high-stakes"), players=players, scores=(500, 500)))
    match.play(*events_of("666623 6666b"))
    game = client.get(f"/api/games/{match.record.path.stem}").json()
    assert (game["offer"], game["computer"]["take_offer"]) == ([1000, 2], True)
    assert move(client, game, "roll").status_code == 409
    dice.queue.append("12")
    game = move(client, game, **game["computer"]).json()
    assert (game["turn"], game["roll"]) == (1000, [1, 2])
    assert game["announcements"][0]["text"] == "Bot took over 1,000 with 2 dice."
