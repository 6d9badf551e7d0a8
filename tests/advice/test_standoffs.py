"""Games that perfect players never end."""

import numba
import pytest
from reference import PiggybackGame
from support.commands import farkle, refusal, share_compiled_code
from support.games import rules_of

from farkle.advice.caveats import MAY_STAND_OFF, STANDOFF
from farkle.kernels.solve import block, secant
from farkle.match.match import Match
from farkle.match.players import read_seats
from farkle.match.record import Heading
from farkle.match.review import Tutor
from farkle.pipeline.progress import SILENT
from farkle.service.catalog import Catalog
from farkle.web.views import game_view, rules_view

TWO_TRIES = {"preset": "high-stakes", "target": 1000, "last_die_tries": 2}
SIX_TRIES = {"preset": "high-stakes", "target": 400, "opening": 0, "last_die_tries": 6}


@pytest.fixture
def table(solved):
    return ["--table", solved(rules=TWO_TRIES).location]


def test_a_question_at_a_standoff_says_so(table):
    advice = farkle("advise", *table, "--scores", "950,950", "--turn", 3000, "--roll", "123466")
    assert STANDOFF in advice.out.splitlines()[0]
    assert STANDOFF in farkle("odds", *table, "--scores", "950,950").out
    answer = farkle("odds", *table, "--scores", "950,950", "--json").json
    assert (answer["win"], answer["notes"]) == ([0.5, 0.5], [STANDOFF])


def test_other_questions_say_that_it_can_come_to_one(table):
    answer = farkle("odds", *table, "--scores", "900,950", "--json")
    assert answer.json["notes"] == [MAY_STAND_OFF]
    assert MAY_STAND_OFF in answer.err


def test_the_json_api_announces_one(solved):
    match = Match.start(Heading(rules=rules_of(TWO_TRIES), players=read_seats(["human"] * 2), scores=(950, 950)))
    view = game_view(
        match, rules_view(match.heading.rules, Catalog(SILENT)), None, Tutor(solved(rules=TWO_TRIES), match)
    )
    assert [announcement.text for announcement in view.announcements] == [STANDOFF]


@pytest.mark.slow
def test_rules_without_a_standoff_say_nothing(solved):
    table = solved(rules=TWO_TRIES | {"last_die_tries": 1}).location
    assert "notes" not in farkle("odds", "--table", table, "--scores", "950,950", "--json").json


@pytest.mark.slow
def test_computers_stop_at_a_standoff(table):
    seats = ["--seat", "optimal", "--seat", "optimal", "--scores", "950,950", "--seed", 1]
    played = farkle("play", *table, *seats, "--no-tutor").out
    assert played.count(STANDOFF) == 1
    assert "the game stops here" in played.splitlines()[-1]
    assert "perfect players may never finish" in refusal(
        "simulate", "optimal", "optimal", *table, "--scores", "950,950"
    )


@pytest.mark.slow
@pytest.mark.parametrize("first_guess", [0.02, 0.98])
def test_waiting_is_worth_a_shared_game_whatever_the_first_guess(first_guess, tmp_path, monkeypatch):
    """Where both can wait, a whole range of chances agrees with itself. The reference starts each cycle at a half."""

    @numba.njit
    def bad_guess(_neighbours, _cells, turn):
        return 1 - first_guess if turn else first_guess

    # A kernel's callees are compiled into it, so the solver is compiled anew, and not through the cache.
    monkeypatch.setattr(secant, "first_guess", bad_guess)
    from_bad_guesses = numba.njit(error_model="numpy", _nrt=False)(secant.solve_by_secants.py_func)
    monkeypatch.setattr(block, "solve_by_secants", from_bad_guesses)
    share_compiled_code(tmp_path)
    monkeypatch.setenv("FARKLE_CACHE", str(tmp_path))
    rules = ["--rules", "high-stakes", *(f"--set={key}={value}" for key, value in SIX_TRIES.items() if key != "preset")]
    game = PiggybackGame(SIX_TRIES)
    for scores in ((300, 350), (350, 300), (250, 300), (0, 0)):
        found = farkle("odds", *rules, "--scores", ",".join(map(str, scores)), "--json").json["win"][0]
        assert found == pytest.approx(game.turn(*scores, 0), abs=1e-8), scores
    assert from_bad_guesses.signatures
    assert bad_guess.signatures
