"""Saved games, and their review."""

import random

import numpy as np
import pytest
from support.commands import farkle, refusal
from support.games import EVERY_RULE, SMALL_TWO, events_of, rules_of, warm

from farkle.advice.moves import odds
from farkle.game.engine import Decision
from farkle.kernels.errors import FarkleError
from farkle.match.match import Match
from farkle.match.players import Player, read_seats
from farkle.match.record import Heading
from farkle.match.review import Tutor

PEOPLE = [Player(name="Zoë"), Player(name="[bold]B")]


def started(path, script="", rules=SMALL_TWO["rules"], **heading):
    match = Match.start(Heading(rules=rules_of(rules), players=PEOPLE, **heading), path)
    for event in events_of(script):
        match.play(event)
    return match


def careless_game(path, rules, seed):
    match, rng = started(path, rules=rules, seed=seed), random.Random(seed)
    while not (game := match.game).winners:
        moves = [
            Decision(h.faces, then) for h in game.holds for then in ("roll", "bank") if not game.state.obstacle(h, then)
        ]
        match.play(rng.choice(moves) if moves else match.throw(game))
    return match


@pytest.mark.parametrize(
    "config",
    [
        SMALL_TWO,
        *(pytest.param(game, marks=pytest.mark.slow) for game in (EVERY_RULE, SMALL_TWO | {"precision": "single"})),
    ],
)
def test_the_result_is_the_opening_plus_luck_plus_errors(config, solved, tmp_path):
    table = solved(**config)
    for seed in range(8):
        match = careless_game(tmp_path / f"{seed}.jsonl", config["rules"], seed)
        review = farkle("review", match.record.path, "--table", table.location, "--json").json
        opening = table.position(match.states[0].seats)
        for player, result, chance in zip(review["players"], match.game.result, opening, strict=True):
            assert result - chance == pytest.approx(player["net_luck"] + player["net_errors"], abs=1e-9)
        # The sum would also hold for made-up chances, so each is checked against the position that it belongs to.
        tolerance = 1e-5 if "precision" in config else 1e-9
        for game, chances in zip(match.states[:-1], review["chances"], strict=False):
            if not game.roll:
                assert np.roll(odds(table, game.state), game.mover) == pytest.approx(chances, abs=tolerance)
        for seat, player in enumerate(review["players"]):
            costs = [mistake["cost"] for mistake in review["mistakes"] if mistake["seat"] == seat]
            assert costs == sorted(costs, reverse=True)
            assert sum(costs) == pytest.approx(-player["errors"], abs=10 * tolerance)
            assert sum(costs) == pytest.approx(player["mean_loss"] * player["decisions"])


def test_a_review_names_the_better_move(solved, tmp_path):
    table = solved(**SMALL_TWO)
    match = started(tmp_path / "game.jsonl", "523346 5r 22346 111122 1r")
    shown = farkle("review", match.record.path, "--table", table.location).out
    assert "Mistakes by [bold]B, costliest first:\n  Round 1" in shown
    assert (
        "Choosing to keep 1 and roll 5 dice lowered the chance to win by 33.55%. Best was to keep 1 1 1 1 2 2" in shown
    )
    first, second = Tutor(warm(table), match).review().standings
    assert (first.decisions, second.decisions, second.mistakes) == (0, 1, 1)
    assert first.luck < 0 < second.luck


def test_a_record_cut_anywhere_resumes_from_its_last_whole_line(solved, tmp_path):
    whole = started(tmp_path / "whole.jsonl", "115236 115r 155 155r 523346 5b 223346")
    content, cut = whole.record.path.read_bytes(), tmp_path / "cut.jsonl"
    for length in range(content.index(b"\n"), len(content)):
        cut.write_bytes(content[:length])
        match = Match.resume(cut)
        assert match.events == whole.events[: content[: length + 1].count(b"\n") - 1]
        for event in whole.events[len(match.events) :]:
            match.play(event)
        assert cut.read_bytes().rstrip() == content.rstrip()
    cut.write_bytes(content[:-9])
    review = farkle("review", cut, "--table", solved(**SMALL_TWO).location, "--json").json
    assert (review["finished"], len(review["chances"])) == (False, 7)


def test_a_record_saved_by_a_windows_editor(tmp_path):
    match = started(tmp_path / "game.jsonl", "115236 115r 155")
    match.record.path.write_bytes(b"\xef\xbb\xbf" + match.record.path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert Match.resume(match.record.path).states == match.states


def test_a_take_back_is_recorded_and_brings_new_dice(solved, tmp_path):
    match = started(tmp_path / "game.jsonl", "115236", seed=3)
    tutor, keep = Tutor(warm(solved(**SMALL_TWO)), match), Decision((5,), "roll")
    match.play(keep, first := match.throw(five_left := match.game.after(keep)))
    assert tutor.is_mistake(tutor.moments[1])
    match.take_back()
    resumed = Match.resume(match.record.path)
    assert resumed.states == match.states
    assert resumed.throw(five_left) == match.throw(five_left) != first
    match.play(better := Decision((1, 1, 5), "roll"), match.throw(match.game.after(better)))
    assert tutor.moments[1].played.hold.faces == (1, 1, 5)


def test_two_programs_cannot_both_add_to_a_game(tmp_path):
    match = started(tmp_path / "game.jsonl", "115236")
    other = Match.resume(match.record.path)
    match.play(Decision((1,), "roll"))
    with pytest.raises(FarkleError, match="another program"):
        other.play(Decision((5,), "roll"))
    assert Match.resume(match.record.path).states == match.states


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format_version": 4', '"format_version": 5', "format version 5"),
        ("farkle-game", "other", "not a Farkle game"),
        ('"keep": [1, 1, 5]', '"keep": [2]', "line 3: 2 is no hold"),
        ('"then": "roll"}', '"then": "ro', "line 3: this is no roll"),
        ("[1, 5, 5]", "[1, 5, 7]", "line 4: dice show 1 to 6"),
        ("[bold]", "\\u001b[2J", "printable"),
        ('"strategy": null', '"strategy": "os:abort"', "no strategy"),
    ],
)
def test_a_bad_record_is_refused_and_left_alone(old, new, words, tmp_path):
    path = started(tmp_path / "game.jsonl", "115236 115r 155").record.path
    path.write_text(bad := path.read_text().replace(old, new))
    for command in ("review", "play"):
        assert words in refusal(command, path)
    assert path.read_text() == bad


def test_an_opponents_rules_file_is_recorded_so_that_any_folder_finds_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "house.yaml").write_text("preset: kcd")
    by_file, by_preset = read_seats(["optimal:house.yaml", "estimate:kcd"])
    assert (by_file.name, by_file.strategy) == ("optimal:house.yaml", f"optimal:{tmp_path / 'house.yaml'}")
    assert by_preset.strategy == "estimate:kcd"
