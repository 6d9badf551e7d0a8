"""What the JSON API says of a game: its dice, its holds, its announcements and the tutor's verdict."""

import re
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from support.games import SMALL_TWO, ScriptedDice, events_of, rules_of

from farkle.game.engine import Decision
from farkle.kernels.game import PUT_BACK
from farkle.match.match import Match
from farkle.match.players import read_seats
from farkle.match.record import Heading, games_folder
from farkle.pipeline.progress import SILENT
from farkle.service.catalog import Catalog
from farkle.web.app import create_app

FARKLE = "223346"


class ApiGame:
    """A saved game that has got this far, and is played on through the API."""

    def __init__(self, client, dice, script, rules=SMALL_TWO["rules"], seats=("human", "human")):
        match = Match.start(Heading(rules=rules_of(rules), players=read_seats(seats)))
        match.play(*events_of(script))
        self.client, self.dice, self.path = client, dice, match.record.path
        self.url = f"/api/games/{self.path.stem}"
        self.view = client.get(self.url).json()

    def post(self, action, **body):
        answer = self.client.post(f"{self.url}/{action}", json={"step": self.view["step"], **body})
        assert answer.status_code == 200, answer.text
        self.view = answer.json()

    def roll(self, thrown, keep=""):
        self.dice.queue.append(thrown)
        self.post("move", keep=keep, then="roll")

    def hold(self, *keep):
        return next(hold for hold in self.view["holds"] if hold["keep"] == list(keep))

    @property
    def announced(self):
        return [made["kind"] for made in self.view["announcements"]]


@pytest.fixture
def game_after(solved, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))
    dice = ScriptedDice()
    with closing(Catalog(SILENT, [str(solved(**SMALL_TWO).location)])) as catalog:
        client = TestClient(create_app(catalog, dice=dice), base_url="http://localhost", client=("127.0.0.1", 1))
        yield lambda *script, **options: ApiGame(client, dice, *script, **options)


def test_a_turn_shows_its_holds_its_refusals_and_its_dice(game_after):
    game = game_after("115236")
    assert (game.hold(1, 1, 5)["points"], game.hold(1, 1, 5)["cannot_roll"]) == (250, None)
    assert "500 in one turn to get on the board" in game.hold(1, 1, 5)["cannot_bank"]
    assert {"keep": [1, 2], "spare": [2], "why": "a 2 scores nothing in this roll"} in game.view["refused"]
    game.roll("155", keep="115")
    assert game.view["aside"] == [[1, 1, 5]]
    game.roll("122334", keep="155")
    assert (game.announced, game.view["aside"], game.view["turn"]) == (["hot-dice"], [], 450)
    game.roll("22346", keep="1")
    assert (game.announced, game.view["aside"], game.view["farkled"]) == (["farkle"], [[1]], [2, 2, 3, 4, 6])


def test_a_final_round_warns_of_a_losing_bank_and_can_end_in_a_tie(game_after):
    game = game_after("111222 111222b")
    assert (game.announced, game.view["to_beat"]) == (["bank", "final-round"], 2500)
    game.roll("666222")
    assert "loses the game" in game.hold(6, 6, 6)["bank_warning"]
    game.post("move", keep="666222", then="bank")
    assert (game.announced, game.view["winners"], game.view["to_beat"]) == (["bank", "tie"], [0, 1], None)
    (listed,) = game.client.get("/api/games").json()["games"]
    assert (listed["winners"], [seat["score"] for seat in listed["players"]]) == ([0, 1], [2500, 2500])


def test_a_secure_straight_and_an_instant_win(game_after):
    game = game_after("123456", "secure-straight")
    assert game.hold(1, 2, 3, 4, 5, 6)["secure"]
    game.roll(FARKLE, keep="123456")
    assert (game.announced, game.view["players"][0]["score"]) == (["secure-straight", "farkle"], 1000)
    game.roll("444444")
    assert game.hold(*[4] * 6)["wins"]
    assert "win the game" in game.hold(*[4] * 6)["cannot_roll"]
    game.post("move", keep="444444", then="bank")
    assert game.announced == ["instant-win", "win"]


def test_a_five_goes_back_a_set_is_confirmed_and_a_last_die_tries_again(game_after):
    rules = {"preset": "kcd", "two_fives": True, "last_die_tries": 2, "confirm": {"after": ["triples"]}}
    game = game_after("155246", rules)
    game.roll("2224", keep=[1, 5, PUT_BACK])
    assert Match.resume(game.path).events[1] == Decision((1, 5, PUT_BACK), "roll")
    assert game.view["aside"] == [[1, 5]]
    assert "must be confirmed" in game.hold(2, 2, 2)["cannot_bank"]
    game.roll("3", keep="222")
    assert (game.announced, game.view["mover"]) == (["another-try"], 0)


def test_a_verdict_names_its_move_which_can_be_taken_back(game_after):
    game = game_after(f"{FARKLE} {FARKLE} 111122")
    stale = {"step": game.view["step"]}
    game.roll("52346", keep="1")
    verdict = game.view["verdict"]
    assert (verdict["mistake"], verdict["about"]) == (True, "Round 2, on the roll 1 1 1 1 2 2")
    assert re.match(r"Player 1: .* keep 1 and roll 5 dice lowered .* Best was to keep 1 1 1 1 2 2", verdict["text"])
    assert game.client.get(f"{game.url}/hint", params=stale).status_code == 409
    assert game.view["can_take_back"]
    game.post("take-back")
    assert (game.view["roll"], game.view["verdict"], game.view["can_take_back"]) == ([1, 1, 1, 1, 2, 2], None, False)


def test_eight_seats_are_told_apart_and_judged_by_the_estimate(game_after):
    game = game_after("111122", seats=("human", *["estimate"] * 7))
    game.roll("52346", keep="1")
    assert len({seat["name"] for seat in game.view["players"]}) == 8
    assert "about" in game.view["verdict"]["text"]


@pytest.mark.parametrize(
    ("seat", "field", "words"),
    [({"name": ""}, "name", "a name has"), ({"name": "Bot", "strategy": "threshold:"}, "strategy", "needs points")],
)
def test_a_bad_seat_is_refused_at_its_field(seat, field, words, game_after):
    refusal = game_after("").client.post("/api/games", json={"players": [{"name": "Ann"}, seat]}).json()
    assert (refusal["field"], words in refusal["reason"]) == (f"players.1.{field}", True)


def test_only_a_saved_games_file_is_sent_and_not_to_another_site(game_after):
    game = game_after("115236")
    assert game.client.get(f"{game.url}/file").content == game.path.read_bytes()
    for outside in (games_folder().parent / "outside.jsonl", games_folder() / "two words.jsonl"):
        outside.write_bytes(game.path.read_bytes())
    for name in ("..%2Foutside", "two words", "missing"):
        assert game.client.get(f"/api/games/{name}/file").status_code == 404
    link = {"sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"}
    assert game.client.get(f"{game.url}/file", headers=link).status_code == 403
