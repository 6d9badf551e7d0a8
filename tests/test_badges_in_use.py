"""Badges through the commands, the terminal, both APIs, the saved games and the environments."""

import io
import sys

import numpy as np
import pytest
from fastapi.testclient import TestClient
from support.commands import farkle, refusal
from support.games import ScriptedDice, warm
from support.learning import decisions, episode

import farkle as library
from farkle.advice.moves import advise
from farkle.game.engine import Decision, Game, Roll
from farkle.kernels.game import opening_seats
from farkle.learning.experts import opponent_for
from farkle.match.match import Match
from farkle.pipeline.progress import SILENT
from farkle.service.catalog import Catalog
from farkle.strategies.decide import decide
from farkle.strategies.registry import recipes
from farkle.web.app import create_app

REVIVE = "silver-resurrection/tin-warlord"
REROLL = "tin-fortune/gold-transmutation"
BANK = "silver-doppelganger/gold-headstart"

# The badges, the seat to move, a roll, the dice that a use acts on, and its words
EFFECTS = [
    pytest.param(REVIVE, 1, "223346", "223346", "roll 2 2 3 3 4 6 again", id="revive"),
    pytest.param(REVIVE, 2, "333526", "3335", "bank 400", id="warlord"),
    pytest.param(BANK, 1, "333526", "3335", "bank 700", id="doppelganger"),
    pytest.param(REROLL, 1, "122346", "2", "roll 2 again", id="reroll"),
    pytest.param(REROLL, 2, "112346", "2", "change a 2, making 1 1 1 3 4 6", id="change"),
]
each_effect = pytest.mark.parametrize(("badges", "mover", "roll", "dice", "words"), EFFECTS)


@pytest.fixture
def place(solved):
    return lambda badges: str(solved(rules={"preset": "kcd", "target": 1200, "badges": badges}).location)


@pytest.fixture
def play(place, monkeypatch, tmp_path):
    """Type some lines into a game with real dice. A second call resumes it."""
    path = tmp_path / "game.jsonl"

    def typed(badges, *lines, options=()):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        game = [path] if path.exists() else ["--real-dice", "--save", path]
        return farkle("play", *game, "--table", place(badges), *options).out, Match.resume(path)

    return typed


@pytest.fixture
def server(place, monkeypatch, tmp_path):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))

    def serve(badges, *rolls):
        dice = ScriptedDice()
        dice.queue += rolls
        catalogs.append(Catalog(SILENT, [place(badges)], []))
        return TestClient(create_app(catalogs[-1], dice=dice), base_url="http://127.0.0.1:8000")

    catalogs = []
    yield serve
    for catalog in catalogs:
        catalog.close()


def move(client, game, then, keep=()):
    answer = client.post(f"/api/games/{game['id']}/move", json={"step": game["step"], "then": then, "keep": keep})
    assert answer.status_code == 200, answer.text
    return answer.json()


@each_effect
def test_the_command_and_both_apis_give_the_same_moves(badges, mover, roll, dice, words, place, server):
    asked = {"scores": "300,400", "mover": mover, "roll": roll, "uses": "1,0"}
    options = [word for key, value in asked.items() for word in (f"--{key}", value)]
    answer = farkle("advise", "--table", place(badges), *options, "--json").json
    (use,) = (each for each in answer["moves"] if (each["keep"], each["then"]) == (dice, "badge"))
    assert use["action"] == f"use the badge to {words}"
    assert server(badges).get("/api/advice", params=asked).json()["moves"] == answer["moves"]
    moves = library.open_table(place(badges)).advise([300, 400], roll, mover=mover, uses=[1, 0])
    assert [each.win for each in moves] == [each["win"] for each in answer["moves"]]
    spent = farkle("advise", "--table", place(badges), *options[:-1], "0,0", "--json").json
    assert "badge" not in [each["then"] for each in spent["moves"]]


@each_effect
def test_a_use_in_the_terminal_is_announced_and_can_be_taken_back(badges, mover, roll, dice, words, play):
    out, match = play(badges, *["f"] * (mover - 1), roll, "h", f"{dice} s")
    assert f"{words}. Uses left: " in out
    assert "No:" not in out
    assert match.game.seats[mover - 1].spent == 1
    assert play(badges, "u")[1].game == match.states[-2]


@each_effect
def test_a_use_in_a_game_on_the_server(badges, mover, roll, dice, words, server):
    client = server(badges, *["223346"] * (mover - 1), roll, *["1" * len(dice)] * ("again" in words))
    game = client.post("/api/games", json={"players": [{"name": "Ann"}, {"name": "Bo"}]}).json()
    game = move(client, game, "roll")
    if mover == 2:
        game = move(client, game, "farkle") if game["roll"] else game
        assert game["farkled"] == [2, 2, 3, 3, 4, 6]
        game = move(client, game, "roll")
    assert any(use["keep"] == list(map(int, dice)) and words in use["action"] for use in game["uses"])
    after = move(client, game, "badge", dice)
    assert after["players"][mover - 1]["uses"] == game["players"][mover - 1]["uses"] - 1
    assert words in after["announcements"][0]["text"]
    assert len(after["roll"]) == (0 if "bank" in words else 6)
    assert after["verdict"]


@pytest.mark.parametrize("badges", [REVIVE, REROLL, BANK])
def test_computers_play_whole_games_on_the_server_without_a_mistake(badges, server):
    client, made = server(badges), set()
    for _ in range(3):
        game = client.post("/api/games", json={"players": [{"name": "A", "strategy": "optimal"}] * 2}).json()
        while not game["winners"]:
            made.add(game["computer"]["then"])
            game = move(client, game, game["computer"]["then"], game["computer"]["keep"])
        review = client.get(f"/api/games/{game['id']}/review").json()
        assert [player["net_errors"] for player in review["players"]] == pytest.approx([0, 0], abs=1e-9)
    assert "badge" in made


@each_effect
def test_a_use_in_an_environment(badges, mover, roll, dice, words, place):
    env = library.env(place(badges), render_mode="ansi")
    env.reset(seed=0, options={"mover": mover, "roll": roll, "uses": [1, 0]})
    agent = env.agent_selection
    (line,) = (line for line in env.render().splitlines() if line.endswith(words) and "badge" in line)
    assert env.observe(agent)["observation"][-2:].tolist() == [1, 0]
    action = 128 + sum(1 << slot for slot in slots_of(dice, roll))
    assert int(line.partition(":")[0]) == action
    env.step(action)
    assert env.observe(agent)["observation"][-2:].tolist() == [0, 0]


def slots_of(dice, roll):
    return {sorted(roll).index(face) + earlier for face in dice for earlier in range(dice.count(face))}


@pytest.mark.parametrize("badges", [REVIVE, REROLL, BANK])
def test_an_environment_offers_every_move_at_the_advised_value(badges, place):
    env, table = library.env(place(badges), regrets=True), warm(library.open_table(place(badges))._table)
    for observation, info in decisions(env, games=6):
        expected = {
            (each.hold.faces, each.then): each.win for each in advise(table, env.game.state, env.game.roll).moves
        }
        found = {(hold.faces, then): info["action_values"][action] for action, (hold, then) in env.choices.items()}
        assert found == pytest.approx(expected, abs=1e-8)
        assert env.observation_space(env.agent_selection).contains(observation)
    alone = library.gym_env(place(badges), regrets=True)
    for seed in range(5):
        assert episode(alone, lambda info: np.nanargmax(info["action_values"]), seed)[1] == 0


def test_an_expert_plans_again_after_a_use(place):
    table = library.open_table(place(REVIVE))._table
    (recipe,) = recipes(["optimal"], table.layout.rules, 2, lambda _: table)
    expert, game = opponent_for(recipe), Game.start(recipe.rules, opening_seats(recipe.rules, 2))
    farkled, rolls = Roll((2, 2, 3, 3, 4, 6)), [(1, 1, 1, 2, 3, 4), (1, 2, 2, 3, 4, 6), (2, 3, 4, 4, 4, 5)]
    for _ in range(3):
        for showing in (game.after(Roll(roll)) for roll in rolls):
            assert expert.move(showing, float) == decide(recipe.make(), showing, float)
        if game.turn_rules.uses_left:
            game = game.after(farkled).after(Decision(farkled.roll, "badge"))


def test_only_badges_with_uses_change_the_spaces():
    plain, formation, using = (
        library.env("kcd", set={"badges": badges}) for badges in (None, "priest/tin-headstart", REVIVE)
    )
    sizes = [
        (env.action_space("player_0").n, *env.observation_space("player_0")["observation"].shape)
        for env in (plain, formation, using)
    ]
    assert sizes == [(128, 67), (128, 67), (256, 69)]


def test_after_a_reroll_only_the_new_dice_are_typed_and_enter_spends_a_use(play):
    out, _ = play(REROLL, "122346", "s", "")
    assert "say which dice" in out
    assert "1 2 3 4 6 stay. Roll 1 die again" in out
    _, match = play(REROLL, "5", "")
    assert (match.states[3].roll, match.game.winners) == ((1, 2, 3, 4, 6, 5), (0,))


def test_a_review_tells_luck_from_mistakes_across_uses(place, play):
    out, match = play(REROLL, "122346", "2 s", "3", "1 b", "112346", "s 2", "1 b")
    review = farkle("review", match.record.path, "--table", place(REROLL), "--json").json
    worst = review["mistakes"][0]
    assert (worst["roll"], worst["played"]) == ([1, 1, 1, 3, 4, 6], "keep 1 and bank 100")
    assert "Best was to keep 1 1 1" in out
    table = library.open_table(place(REROLL))
    assert review["chances"][-1] == pytest.approx(table.odds([100, 100], mover=1, uses=[0, 0]))
    for seat, player in enumerate(review["players"]):
        lost = sum(mistake["cost"] for mistake in review["mistakes"] if mistake["seat"] == seat)
        assert player["errors"] == pytest.approx(-lost)


def test_a_taken_farkle_and_unnoted_uses(place, play):
    out, match = play(REVIVE, "223346", "b", "f", "400 s s", "437", "f s")
    assert "type s to spend a use on it, or f to take it" in out
    assert "No: the badge has no use left" in out
    assert "437 is rounded down to 400" in out
    assert "Player 1 0 (Silver Resurrection, uses: 1) | Player 2 400 (Tin Warlord, uses: 0)" in out
    review = farkle("review", match.record.path, "--table", place(REVIVE), "--json").json
    assert [player["decisions"] for player in review["players"]] == [1, 0]
    odds = library.open_table(place(REVIVE)).odds([400, 0], mover=2, uses=[0, 1])
    assert review["chances"][-1] == pytest.approx(odds[::-1])
    assert play(REVIVE, "u", "u")[1].game == match.states[2]


def test_a_game_starts_from_the_head_start_and_the_uses_given(place, play):
    _, match = play(BANK, options=("--uses", "1,0"))
    assert (match.game.state.scores, match.game.state.uses, match.heading.uses) == ((0, 200), (1, 0), (1, 0))
    env = library.env(place(BANK))
    env.reset(options={"mover": 2, "roll": "122346"})
    assert env.game.state.scores == (200, 0)


def test_simulated_games_start_with_the_uses_given(place):
    table = library.open_table(place(BANK))
    options = "optimal", "optimal", "--table", place(BANK), "--games", 200, "--adjust", "--json"
    found = farkle("simulate", *options, "--scores", "0,240", "--uses", "0,0").json
    assert found["adjusted_win"] == pytest.approx(table.odds([0, 200], mover=1, uses=[0, 0]), abs=1e-5)
    found = table.simulate("optimal", "optimal", games=200, uses=[1, 0], adjust=True)
    assert found.adjusted_win == pytest.approx(table.odds([0, 200], mover=1, uses=[1, 0]), abs=1e-5)


def test_a_score_off_the_grid_is_rounded_down_with_a_note(place, server):
    asked = "odds", "--table", place(BANK), "--mover", 2, "--json", "--scores"
    typed, answer = farkle(*asked, "75,300"), farkle(*asked, "50,300").json
    assert (typed.json, "75 is rounded down to 50" in typed.err) == (answer, True)
    sent = server(BANK).get("/api/advice", params={"scores": "75,300", "mover": 2}).json()
    assert (sent["win"], sent["notes"]) == (answer["win"], [typed.err.strip()])
    with pytest.warns(UserWarning, match="rounded down"):
        assert list(library.open_table(place(BANK)).odds([75, 300], mover=2)) == answer["win"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ("--scores 0,0", "with badges the seat matters: give --mover"),
        ("--scores 0,0 --mover 1 --uses 2,0", "--uses gives 2 to the mover, who can have 0 to 1 left"),
        ("--scores 0,0 --mover 1 --uses 1", "one count for each of the 2 players, with the mover's first"),
        ("--scores 0,0 --mover 2 --uses 1,0 --set badges=gold-warlord/none", "none left; list the mover's first"),
        ("--scores 0,0 --mover 1 --uses -1,0", "--uses '-1,0' is no list of counts"),
        ("--scores 0,0 --mover 1 --uses 0,1 --set badges=gold-defence/tin-warlord", "who can have none left"),
        ("--scores 0,120 --mover 1", "a score of 120 is impossible"),
    ],
)
def test_a_bad_question_is_refused_before_any_solve(options, problem):
    assert problem in refusal("odds", "--rules", "kcd", "--set", f"badges={REROLL}", *options.split())


def test_a_comparison_says_who_has_which_badge(place):
    assert "named first has the first seat's" in farkle("compare", "optimal", "optimal", "--table", place(BANK)).out


def test_the_catalogue_says_which_badges_are_not_modelled():
    listed = farkle("rules", "badges", "--json").json["badges"]
    left_out = {name for name, badge in listed.items() if not badge["modelled"]}
    assert left_out == {"tin-might", "silver-might", "gold-might", "bird-king"}
    assert farkle("rules", "badges").out.count("Not modelled: the sources differ") == len(left_out)


@pytest.mark.slow
def test_estimated_rerolls_are_never_called_exact(solved, tmp_path):
    rules = {"preset": "kcd", "target": 600, "badges": "gold-fortune/none", "dice": 5}
    table = solved(rules=rules | {"dice_sets": "weighted,favourable:2/ordinary"}).location
    farkle("play", "--table", table, "--seat", "optimal", "--seat", "optimal", "--save", tmp_path / "game.jsonl")
    for command in (["solve", table], ["verify", table], ["review", tmp_path / "game.jsonl", "--table", table]):
        assert farkle(*command, "--json").json["exact"] is False
    assert "about " in farkle("status", table).out
    assert "too many ways" in refusal("compare", "optimal", "threshold:300", "--table", table)
