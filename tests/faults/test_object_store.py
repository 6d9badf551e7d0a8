"""Tables at s3:// URLs. Each command has a process of its own, since fsspec keeps its connections."""

import json
import os
import signal
import socket
from contextlib import contextmanager

import pytest
from game import GAME, Game, error_of, succeeds
from processes import Processes, wait_until
from s3 import ACCESS_KEY, SECRET, swift
from support.commands import farkle, refusal, solved_bytes, write_config

URL = "s3://tables/first"
TINY = {"rules": {"preset": "standard", "target": 1500}, "block_size": 11}  # few requests


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with swift(tmp_path_factory.mktemp("swift")) as started, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in started.environment.items():
            patch.setenv(name, value)
        started.files.mkdir("tables")
        yield started


@pytest.fixture(scope="module")
def first_run(server, tmp_path_factory):
    """The process that solved the game into URL."""
    folder = tmp_path_factory.mktemp("first")
    started = Processes(folder)
    try:
        return succeeds(started.farkle("solve", write_config(folder, **GAME), "--output", URL))
    finally:
        started.close()


def assert_solved(server, url, game):
    parts = ("win/", "final_round/", "checkpoints/")
    stored = {key: data for key, data in server.content(url).items() if key.startswith(parts)}
    assert stored == solved_bytes(game.unbroken.location.folder)


@pytest.fixture
def tiny(tmp_path, solved):
    return Game(tmp_path, solved(**TINY), TINY)


@contextmanager
def before_the_last_depth(server, processes, tiny, url):
    """A driver that has committed every other depth, and cannot go on until this ends."""
    last_list = f"{url}/work/lists/c/0/0/0"
    with server.holding_up(last_list):
        driver = processes.farkle("solve", tiny.config, "--output", url)
        wait_until(lambda: ("GET", last_list.removeprefix("s3:/")) in server.requests())
        wait_until(lambda: depths_done(server, url) == tiny.unbroken.layout.depths - 1)
        yield driver


def depths_done(server, url):
    return json.loads(server.files.cat_file(f"{url}/zarr.json"))["attributes"]["depths_done"]


@pytest.mark.servers
def test_a_solve_gives_the_local_values_and_leaves_no_credentials(server, first_run, processes, game):
    assert_solved(server, URL, game)
    content = server.content(URL)
    assert not [key for key in content if key.startswith(("work/runs", "work/farkle.lock"))]
    verified = succeeds(processes.farkle("verify", URL))
    everything = repr(content) + first_run.out + first_run.err + verified.out + verified.err
    assert SECRET not in everything
    assert ACCESS_KEY not in everything


@pytest.mark.servers
@pytest.mark.usefixtures("first_run")
@pytest.mark.parametrize("question", [["odds"], ["odds", "--turn", 300, "--dice", 2], ["advise", "--roll", 115234]])
def test_a_question_fetches_only_what_it_needs(server, processes, game, question):
    asked = [*question, "--scores", "900,0,600", "--json", "--table"]
    earlier = len(server.requests())
    answer = succeeds(processes.farkle(*asked, URL))
    requests = [(method, path.removeprefix("/tables/first/")) for method, path in server.requests()[earlier:]]
    assert json.loads(answer.out) == farkle(*asked, game.unbroken.location).json
    fetched = {key for method, key in requests if method == "GET"}
    # Of 27 chunks of chances: the two that banking or a farkle can lead to, and perhaps the position's own.
    needed = {"win/c/0/0/1/0", "win/c/0/0/2/0"}
    assert {key for key in fetched if key.startswith("win/")} - {"win/c/1/0/0/0"} == needed
    chunks = [key for _, key in requests if "/c/" in key]
    assert len(chunks) == len(set(chunks))
    assert len(requests) <= 8  # with the header, one checkpoint and two chunks of the final round


@pytest.mark.servers
def test_a_live_drivers_lease_holds_and_a_killed_ones_expires(server, processes, tiny):
    url = "s3://tables/killed"
    with before_the_last_depth(server, processes, tiny, url) as driver:
        assert "another farkle is writing" in error_of(processes.farkle("solve", tiny.config, "--output", url))
        assert not json.loads(succeeds(processes.farkle("status", url, "--json")).out)["complete"]
        driver.kill()
    earlier = len(server.requests())
    succeeds(processes.farkle("solve", tiny.config, "--output", url))
    written = {path for method, path in server.requests()[earlier:] if method == "PUT" and "/c/" in path}
    assert written == {"/tables/killed/win/c/0/0/0"}
    assert_solved(server, url, tiny)


@pytest.mark.servers
def test_a_stalled_driver_that_was_taken_over_writes_nothing(server, processes, tiny):
    url = "s3://tables/stalled"
    with before_the_last_depth(server, processes, tiny, url) as stalled:
        stalled.signal(signal.SIGSTOP)
    succeeds(processes.farkle("solve", tiny.config, "--output", url))
    earlier = len(server.requests())
    stalled.signal(signal.SIGCONT)
    assert "taken over by another run" in error_of(stalled)
    assert {path for method, path in server.requests()[earlier:] if method == "PUT"} <= {
        "/tables/stalled/work/farkle.lock"
    }
    assert_solved(server, url, tiny)


@pytest.mark.servers
@pytest.mark.usefixtures("first_run")
def test_a_deleted_object_is_named_and_repaired(server, processes, game):
    server.files.rm_file(f"{URL}/win/c/0/0/0/0")
    assert "win/c/0/0/0/0 is missing" in error_of(processes.farkle("odds", "--table", URL, "--scores", "0,0,0"))
    assert "win/c/0/0/0/0 is missing" in error_of(processes.farkle("status", URL))
    succeeds(processes.farkle("solve", URL))
    assert_solved(server, URL, game)


@pytest.mark.servers
def test_a_table_is_listed_and_removed(server, processes, tiny):
    url = "s3://tables/listed"
    succeeds(processes.farkle("solve", tiny.config, "--output", url))
    tables = json.loads(succeeds(processes.farkle("tables", "--json")).out)["tables"]
    (listed,) = (table for table in tables if table["table"] == url)
    assert (listed["complete"], listed["bytes"]) == (True, sum(map(len, server.content(url).values())))
    server.files.pipe_file(f"{url}/winnings.txt", b"mine")
    succeeds(processes.farkle("tables", "remove", url))
    assert server.content(url) == {"winnings.txt": b"mine"}


@pytest.mark.servers
def test_a_foreign_prefix_is_left_untouched(server, processes, game):
    server.files.pipe_file("tables/foreign/thesis.tex", b"words")
    assert "neither empty" in error_of(processes.farkle("solve", game.config, "--output", "s3://tables/foreign"))
    assert server.content("s3://tables/foreign") == {"thesis.tex": b"words"}


@pytest.mark.servers
@pytest.mark.usefixtures("server")
def test_a_missing_bucket(processes, game):
    line = error_of(processes.farkle("solve", game.config, "--output", "s3://absent/table"))
    assert "s3://absent/table" in line
    assert "bucket does not exist" in line


@pytest.mark.servers
@pytest.mark.usefixtures("first_run")
def test_wrong_credentials(processes, game, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped-secret")
    for command in (["solve", game.config, "--output", URL], ["odds", "--scores", "0,0,0", "--table", URL]):
        line = error_of(processes.farkle(*command))
        assert "check your credentials" in line
        assert "mistyped-secret" not in line


@pytest.mark.servers
@pytest.mark.usefixtures("server")
def test_an_unreachable_endpoint(processes, game, monkeypatch):
    with socket.socket() as deaf:  # our own port, on which nothing listens
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
        line = error_of(processes.farkle("solve", game.config, "--output", URL))
    assert f"cannot use {URL}: Could not connect" in line


@pytest.mark.servers
@pytest.mark.usefixtures("server")
def test_a_server_that_dies_during_the_run(processes, tiny, monkeypatch, tmp_path_factory):
    with swift(tmp_path_factory.mktemp("doomed")) as doomed:
        monkeypatch.setenv("AWS_ENDPOINT_URL", doomed.endpoint)
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
        doomed.files.mkdir("tables")
        with before_the_last_depth(doomed, processes, tiny, URL) as driver:
            doomed.process.kill()
    assert f"cannot use {URL}" in error_of(driver)


@pytest.mark.parametrize("url", ["key:hunter2@bucket/t", "key:hun/ter2@bucket/t", "bucket/t?secret=hunter2"])
def test_a_url_with_a_secret_is_refused_without_showing_it(game, url):
    line = refusal("solve", game.config, "--output", f"memory://{url}")
    assert "give credentials through the environment" in line
    assert "ter2" not in line


def test_a_url_that_is_only_a_protocol(game, monkeypatch):
    monkeypatch.chdir(game.folder)
    assert "is empty" in refusal("solve", game.config, "--output", "memory://")


def test_an_unknown_protocol(game):
    assert "cannot use nowhere://table" in refusal("solve", game.config, "--output", "nowhere://table")
