"""What the server does about tables that are being solved elsewhere, damaged, or not wanted any more."""

import json
import shutil
import threading
import time
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from support.games import SMALL_TWO, ScriptedDice, events_of

from farkle.match.match import Match
from farkle.match.players import read_seats
from farkle.match.record import Heading
from farkle.pipeline.progress import SILENT
from farkle.pipeline.store import Location, claim
from farkle.service import background, jobs
from farkle.service.catalog import Catalog
from farkle.service.lookup import Lookup
from farkle.web.app import create_app

PEOPLE = [{"name": "Ann"}, {"name": "Bo"}]


@pytest.fixture
def lookup(tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))
    (tmp_path / "short.yaml").write_text(json.dumps(SMALL_TWO))
    lookup = Lookup.of(SILENT, None, str(tmp_path / "short.yaml"))
    shutil.rmtree(lookup.place_to_solve(), ignore_errors=True)
    yield lookup
    shutil.rmtree(lookup.place_to_solve(), ignore_errors=True)


@pytest.fixture
def client(lookup, tmp_path):
    with closing(Catalog(SILENT, [], [str(tmp_path / "short.yaml")])) as catalog:
        yield client_of(catalog)


def client_of(catalog):
    return TestClient(create_app(catalog, dice=ScriptedDice()), base_url="http://localhost")


def prepared(client, **wanted):
    while (readiness := client.post("/api/prepare", json=wanted).json())["state"] == "working":
        time.sleep(0.1)
    return readiness


def test_a_table_that_another_program_is_solving_is_waited_for(client, lookup, solved, monkeypatch):
    place, looked, is_busy = lookup.place_to_solve(), threading.Semaphore(0), background.is_claimed
    monkeypatch.setattr(background, "is_claimed", lambda location: (is_busy(location), looked.release())[0])
    with claim(Location.of(place)):
        for _ in range(3):
            assert client.post("/api/prepare", json={}).json()["state"] == "working"
            assert looked.acquire(timeout=60)
        shutil.copytree(solved(**SMALL_TWO).location.folder, place, dirs_exist_ok=True)
    assert prepared(client)["state"] == "ready"


@pytest.mark.slow
@pytest.mark.parametrize("files", ["win/c/**/*", "zarr.json"])
def test_a_damaged_table_of_the_servers_is_solved_again(files, client, lookup, solved):
    place = shutil.copytree(solved(**SMALL_TWO).location.folder, lookup.place_to_solve())
    for path in place.glob(files):
        if path.is_file():
            path.write_bytes(b"damaged")
    game = client.post("/api/games", json={"players": PEOPLE}).json()
    assert game["chances"] is None
    assert client.post(f"/api/games/{game['id']}/move", json={"step": 0, "then": "roll"}).status_code == 200
    assert client.get("/api/advice?scores=0,0").status_code == 503
    assert prepared(client, game=game["id"])["state"] == "ready"
    assert len(client.get(f"/api/games/{game['id']}").json()["chances"]) == 2


def test_a_damaged_table_of_the_users_is_left_to_them(lookup, solved, tmp_path):
    intact = solved(**SMALL_TWO).location.folder
    place = shutil.copytree(intact, tmp_path / "mine.zarr")
    shutil.rmtree(place / "win/c")
    with closing(Catalog(SILENT, [str(place)])) as catalog:
        client = client_of(catalog)
        assert client.get("/api/advice?scores=0,0").status_code == 503
        readiness = prepared(client)
        assert (readiness["state"], f"farkle solve {place}" in readiness["message"]) == ("unavailable", True)
        shutil.copytree(intact, place, dirs_exist_ok=True)
        assert client.get("/api/advice?scores=0,0").status_code == 200


def test_a_computer_that_is_not_ready_rolls_no_dice(client, lookup):
    match = Match.start(Heading(rules=lookup.rules, players=read_seats(["human", "card"])))
    match.play(*events_of("223346"))
    refused = client.post(f"/api/games/{match.record.path.stem}/move", json={"step": 1, "then": "roll"})
    assert (refused.status_code, Match.resume(match.record.path).step) == (503, 1)


def test_a_job_that_was_left_gives_way_to_one_that_is_wanted(monkeypatch):
    now, started, done = [0.0], threading.Event(), threading.Event()
    monkeypatch.setattr(jobs, "monotonic", lambda: now[0])

    def endless(stop):
        started.set()
        stop.wait()

    with closing(jobs.Jobs()) as queue:
        queue.ask("first", endless)
        assert started.wait(60)
        for now[0] in (0, 1, 2, 100):  # the first is still wanted, and then neither is
            assert not queue.ask("second", lambda stop: done.set())
        queue.ask("second", lambda stop: done.set())
        assert done.wait(60)
