"""Games of rounds and play-offs through the commands, the terminal, both APIs, saved games and the environments."""

import io
import random
import sys
from itertools import islice

import numpy as np
import pytest
import xarray
from fastapi.testclient import TestClient
from support.commands import attempt, farkle, refusal, write_config
from support.games import ScriptedDice, random_games, rules_of, warm
from support.learning import decisions, episode, first_legal

import farkle as library
from farkle.advice.moves import advise
from farkle.game.checks import checked, in_round
from farkle.game.engine import NOBODY
from farkle.match.match import Match
from farkle.pipeline.progress import SILENT
from farkle.pipeline.stages.pace import Speedometer
from farkle.service.catalog import Catalog
from farkle.service.lookup import Lookup
from farkle.web.app import create_app

SMALL = {"preset": "minimal", "target": 1000}
PENALTY = {"farkles": 2, "points": 200, "floor": -200}
ROUNDS, PLAY_OFF = SMALL | {"ending": "rounds", "rounds": 3, "penalty": PENALTY}, SMALL | {"ending": "play-off"}
AS_OPTIONS = {"rounds": ["--set", "ending=rounds", "--set", "rounds=3"], "play-off": ["--set", "ending=play-off"]}


@pytest.fixture
def place(solved):
    return lambda rules, players=2: str(solved(rules=rules, players=players).location)


@pytest.fixture
def play(monkeypatch, tmp_path):
    """Type some lines into a game with real dice. A second call resumes it."""
    path = tmp_path / "game.jsonl"

    def typed(table, *lines, options=()):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        game = [path] if path.exists() else ["--real-dice", "--save", path]
        return farkle("play", *game, "--table", table, *options).out, Match.resume(path)

    return typed


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))
    catalogs = []

    def serve(table, *rolls):
        dice = ScriptedDice()
        dice.queue += rolls
        catalogs.append(Catalog(SILENT, [table], []))
        return TestClient(create_app(catalogs[-1], dice=dice), base_url="http://127.0.0.1:8000")

    yield serve
    for catalog in catalogs:
        catalog.close()


@pytest.fixture
def no_solving(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Lookup, "table", lambda *_, **__: pytest.fail("a table was opened before the refusal"))


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize(
    "written",
    [
        ROUNDS,
        ROUNDS | {"opening": 300, "rounds": 5},
        ROUNDS | {"preset": "secure-straight", "opening": 0},
        PLAY_OFF | {"penalty": PENALTY},
        PLAY_OFF | {"preset": "secure-straight"},
    ],
)
def test_every_position_of_a_game_is_accepted(written, players):
    for game in islice(random_games(rules_of(written), random.Random(0), players), 1500):
        state = checked(game.state)
        if state.rules.rounds:
            assert in_round(state.rules, state.seats, state.mover, game.round) == state.seats


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("--scores 0,0", "in a game of rounds the seat matters: give --mover"),
        ("--scores 1200", "give --round, from 1 to 10"),
        ("--scores 0 --round 11", "--round is from 1 to 10, not 11"),
        ("--scores 0 --round 0", "--round is from 1 to 10, not 0"),
        ("--scores 0 --mover 2", "--mover is a seat from 1 to 1"),
        ("--scores 0,500 --round 1 --mover 1", "a player on 500 has had no turn"),
        ("--scores 0 --round 2 --farkles 2", "2 farkles is impossible after 1 turn"),
        ("--scores -2500 --round 5", "cannot have taken it below -500"),
        ("--scores -500 --round 5 --farkles 2", "cannot have taken it below 0"),
        ("--scores 0,0,0 --round 9 --mover 1 --exact", "at most 2 players"),
        ("--scores 0,0 --round 1 --rules standard", "--round is only for ending: rounds"),
        ("--scores 1200 --rules standard", "one player can play only under ending: rounds"),
        ("--scores 11000,11000 --rules standard --set ending=play-off", "no more turns unless somebody is ahead"),
    ],
)
def test_a_bad_question_is_refused_before_any_solve(options, problem, monkeypatch):
    monkeypatch.setattr(Lookup, "_solved_now", lambda _: pytest.fail("a table was solved before the refusal"))
    assert problem in refusal("odds", "--rules", "facebook-rounds", *options.split())


@pytest.mark.parametrize(
    ("rules", "question", "exact"),
    [
        (ROUNDS, {"scores": [400], "round": 2}, True),
        (ROUNDS, {"scores": [1500, 1700], "round": 2, "mover": 2}, True),
        (ROUNDS, {"scores": [500, 700, 300], "round": 2, "mover": 2}, False),
        (ROUNDS, {"scores": [500, 700, 300, 0, 0, 0, 0, 0], "round": 3, "mover": 7}, True),
        (PLAY_OFF, {"scores": [1200, 1500]}, True),
        (PLAY_OFF, {"scores": [1200, 1100, 1500]}, False),
    ],
)
def test_the_command_and_both_apis_agree(rules, question, exact, place, server):
    where, typed = place(rules, min(len(question["scores"]), 2)), question | {"scores": str(question["scores"])}
    options = [word for key, value in typed.items() for word in (f"--{key}", value)]
    table, client = library.open_table(where), server(where)
    answer = farkle("odds", "--table", where, *options, "--json").json
    assert (len(answer["win"]), answer["exact"]) == (len(question["scores"]), exact)
    assert answer["win"] == list(table.odds(**question)) == client.get("/api/advice", params=typed).json()["win"]
    advice = farkle("advise", "--table", where, *options, "--roll", "115236", "--json").json
    assert advice["moves"] == client.get("/api/advice", params=typed | {"roll": "115236"}).json()["moves"]
    assert [move["win"] for move in advice["moves"]] == [move.win for move in table.advise(roll=115236, **question)]


def test_a_lone_game_is_resumed_and_reviewed(place, play):
    table = place(ROUNDS, 1)
    out, match = play(table, "111234", "1 b", options=("--seat", "human", "--scores", 300, "--round", 2))
    assert "=== Round 2 of 3, target 1,000 === You 300 === To play: You\n" in out
    assert "Last round!" in out
    assert match.heading.round == 2
    out, match = play(table, "123346", "1 b", "y", "")
    assert "Banking now loses the game: it leaves you on 500, short of 1,000." in out
    assert "You ended on 500, short of the target of 1,000." in out
    assert match.game.winners == (NOBODY,)
    assert "You ended on 1,000, and reached the target of 1,000." in play(table, "u", "u", "600", "")[0]
    farkle("tables", "add", table)
    review = farkle("review", match.record.path, "--json").json
    assert review["chances"][0] == list(library.open_table(table).odds([300], round=2))
    assert (review["exact"], review["chances"][-1]) == (True, [1])
    assert review["mistakes"][0]["situation"].startswith("Round 2, on 300 against 1,000")


@pytest.mark.parametrize(("rules", "players"), [(ROUNDS, 1), (ROUNDS, 2), (ROUNDS, 3), (PLAY_OFF, 2), (PLAY_OFF, 3)])
def test_computers_play_to_the_end_without_a_mistake(rules, players, place, tmp_path):
    where, path = ("--table", place(rules, min(players, 2))), tmp_path / "game.jsonl"
    assert "Final scores" in farkle("play", *["--seat", "estimate"] * players, *where, "--seed", 1, "--save", path).out
    review = farkle("review", path, *where, "--json").json
    assert review["chances"][-1] == pytest.approx(Match.resume(path).game.result)
    assert (review["finished"], review["mistakes"]) == (True, [])


def test_the_terminal_names_each_leader_of_a_play_off(place, play):
    out, _ = play(place(PLAY_OFF), "1000", "1200")
    assert "Play-off! Player 1 took the lead. There is one more turn to beat 1,000." in out
    assert "\nPlayer 2 took the lead." in out
    out, match = play(place(PLAY_OFF), "f", "")
    assert "=== Play-off, led by Player 2 === Player 1 1,000 | Player 2 1,200 === To play: Player 1, with 1,200" in out
    assert match.game.winners == (1,)


def after_moves(client, game, *moves):
    for keep, then in moves:
        move = {"step": game["step"], "keep": keep, "then": then}
        game = client.post(f"/api/games/{game['id']}/move", json=move).json()
    return game


def test_the_server_hosts_a_lone_game(place, server):
    client = server(place(ROUNDS, 1), "223346")
    assert client.post("/api/prepare", json={"players": 1}).json()["state"] == "ready"
    game = client.post("/api/games", json={"players": [{"name": "Ann"}], "round": 3}).json()
    assert (game["round"], game["rules"]["rounds"], game["to_beat"]) == (3, 3, 1000)
    game = after_moves(client, game, ("", "roll"))
    assert (game["winners"], game["chances"][-1], game["announcements"][-1]["kind"]) == ([NOBODY], [0], "loss")
    assert client.get(f"/api/games/{game['id']}/review").json()["finished"]
    alone = client.post("/api/games", json={"players": [{"name": "Ann"}], "rules": "standard"})
    assert "only under ending: rounds" in alone.json()["detail"]


def test_the_server_hosts_a_play_off_but_not_with_the_card(place, server):
    client, people = server(place(PLAY_OFF), "111234"), [{"name": "Ann"}, {"name": "Bo"}]
    game = after_moves(
        client, client.post("/api/games", json={"players": people}).json(), ("", "roll"), ("111", "bank")
    )
    assert (game["leader"], game["to_beat"], game["announcements"][-1]["kind"]) == (0, 1000, "lead")
    assert client.post("/api/prepare", json={"strategy": "card"}).json()["state"] == "unavailable"
    refused = client.post("/api/games", json={"players": [people[0], {"name": "Card", "strategy": "card"}]})
    assert refused.json()["detail"] == "the card is not worked out for ending: play-off"


@pytest.mark.parametrize(("rules", "players"), [(ROUNDS, 1), (ROUNDS, 2), (ROUNDS, 3), (PLAY_OFF, 2)])
def test_an_environment_offers_every_move_at_the_advised_value(rules, players, place):
    where = place(rules, min(players, 2))
    env, table = library.env(where, players, regrets=True), warm(library.open_table(where)._table)
    for observation, info in decisions(env, games=5):
        moves = advise(table, env.game.state, env.game.roll).moves
        found = {(hold.faces, then): info["action_values"][action] for action, (hold, then) in env.choices.items()}
        assert found == pytest.approx({(move.hold.faces, move.then): move.win for move in moves}, abs=1e-8)
        assert env.observation_space(env.agent_selection).contains(observation)
    one_agent = library.gym_env(where, ["estimate"] * (players - 1), regrets=True)
    for seed in range(5):
        assert episode(one_agent, lambda info: np.nanargmax(info["action_values"]), seed)[1] == 0


def test_a_lone_agent_sees_the_round_and_can_fall_short(place):
    env = library.gym_env(place(ROUNDS, 1), [], render_mode="ansi")
    observation, _ = env.reset(options={"scores": [400], "round": 2, "roll": "123346"})
    assert observation[-1] == pytest.approx(2 / 3)
    assert env.step(0)[1:3] == (0, True)  # an illegal action
    _, info = env.reset(options={"scores": [400], "round": 3, "roll": "123346"})
    assert env.step(info["action_mask"].nonzero()[0][-1])[1:3] == (0, True)
    assert env.render().splitlines() == ["Round 3 of 3, target 1,000", "agent 500", "agent fell short of the target."]
    assert episode(env, first_legal, seed=0)[0] in (0, 1)


def test_only_rounds_change_the_spaces():
    spaces = [library.env({"rules": rules}).observation_space("player_0") for rules in (SMALL, PLAY_OFF, ROUNDS)]
    assert spaces[0] == spaces[1]
    assert [space["observation"].shape for space in spaces[1:]] == [(67,), (68,)]


@pytest.mark.parametrize(
    ("rules", "scores", "more"),
    [(ROUNDS, [300], {"round": 2}), (ROUNDS, [1300, 1500], {"round": 2}), (PLAY_OFF, [1200, 1500], {})],
)
def test_simulated_games_start_from_the_position_given(rules, scores, more, place):
    where, seats = place(rules, len(scores)), ["optimal"] * len(scores)
    table, options = library.open_table(where), [word for key in more for word in (f"--{key}", more[key])]
    expected = pytest.approx(table.odds(scores, mover=1, **more), abs=1e-5)
    options += ["--table", where, "--games", 200, "--adjust", "--json", "--scores", scores]
    assert farkle("simulate", *seats, *options).json["adjusted_win"] == expected
    assert table.simulate(*seats, games=200, scores=scores, adjust=True, **more).adjusted_win == expected


@pytest.mark.parametrize("ending", AS_OPTIONS)
def test_the_studies_that_know_neither_ending_say_so(ending, no_solving, tmp_path):
    (tmp_path / "by_scores.py").write_text("def play(game):\n    return game.totals, game.totals > game.scores[1]\n")
    for words in (
        "report",
        "card",
        "plot --mover 1",
        "choose --own odd",
        "play --opponent optimal --opponent card",
        "simulate optimal card",
        "compare optimal card",
        "compare optimal best-reply",
        "compare optimal by_scores:play",
        "odds --scores 0,0 --mover 1 --against optimal",
        "benchmark --study",
        "measure growth",
        "measure estimate",
        "measure offers",
    ):
        assert f"ending: {ending}" in refusal(*words.split(), *AS_OPTIONS[ending]), words
    borrowing = "compare", "optimal:standard", "one-roll"
    assert f"this game's is {ending}" in refusal(*borrowing, *AS_OPTIONS[ending])


def test_a_table_of_rounds_is_described_and_opens_with_xarray(place):
    where = place(ROUNDS, 1)
    status = farkle("status", where, "--json").json
    assert f"1 player to 1,000 over 3 rounds, {status['positions']:,} positions" in farkle("status", where).out
    with xarray.open_datatree(where, engine="zarr", consolidated=False) as tree:
        first_turn = tree["turns_left/3"].win
        assert status["positions"] == 3 * first_turn.isel(chance=0).size
        assert status["opening"] == [float(first_turn.sel(lead=-1000)[0, 0, 0])]
    with pytest.raises(library.FarkleError, match="open_datatree"):
        library.open_table(where).to_xarray()


def test_a_solve_of_rounds_stops_at_a_checkpoint_and_resumes(place, tmp_path, monkeypatch):
    config, table = write_config(tmp_path, rules=ROUNDS), tmp_path / "table.zarr"
    with monkeypatch.context() as patch:
        patch.setattr(Speedometer, "seconds_to_next_checkpoint", lambda *_: 3600)
        attempt("solve", config, "--max-time", "10m")
    assert farkle("status", table, "--json").json["depths_done"] == 1
    assert farkle("solve", table, "--json").json["opening"] == farkle("status", place(ROUNDS), "--json").json["opening"]
