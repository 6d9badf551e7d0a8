"""`farkle play`, through pipes and on a pseudo-terminal."""

import io
import os
import re
import subprocess
import sys

import pexpect
import pytest
from support.commands import DICE_FORMS, SMALL_THREE, farkle, refusal, require, spawn, words_of
from support.games import SMALL_TWO, at, events_of

from farkle.game.engine import Reply, Roll
from farkle.match.match import Match
from farkle.match.record import saved_games
from farkle.terminal.play import read_move


@pytest.fixture
def typing(monkeypatch, tmp_path):
    monkeypatch.setenv("FARKLE_GAMES", str(tmp_path / "games"))
    return lambda *lines: monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


def on_a_terminal(*arguments):
    require(sys.platform != "win32", "needs a pseudo-terminal")
    return pexpect.spawn(sys.executable, ["-m", "farkle", "play", *map(str, arguments)], encoding="utf-8", timeout=60)


def test_a_whole_game_on_a_terminal_by_the_hints(solved, tmp_path):
    table, path = solved(**SMALL_TWO).location, tmp_path / "game.jsonl"
    terminal = on_a_terminal("--table", table, "--seed", 4, "--save", path)
    terminal.expect("Keep> ")
    assert "\N{BLACK CIRCLE}" in terminal.before
    terminal.sendintr()
    terminal.expect(r"Resume with: farkle play (\S+) --table")
    terminal.expect(pexpect.EOF)
    assert (terminal.wait(), len(Match.resume(path).events) > 0) == (130, True)

    terminal = on_a_terminal(path, "--table", table)
    while terminal.expect(["Keep> ", "won the game"]) == 0:
        terminal.sendline("h")
        terminal.expect(r"Keep ([\d ]+) and (roll|bank)")
        keep, then = terminal.match.groups()
        terminal.expect("Keep> ")
        terminal.sendline(f"{keep} {then}")
        terminal.expect(r"To win: You \S+%, optimal \S+%")
        if Match.resume(path).game.winners:
            break
    terminal.expect("Nobody made a mistake")
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
    assert Match.resume(path).game.winners


def test_real_dice_with_slips_a_correction_and_a_take_back(solved, typing, tmp_path):
    typing(
        "1 1 5 2 3",
        "1-1-5-2-3-7",
        "115236",
        "115 b",
        "2 r",
        "115",
        "5 r",
        "u",
        "KEEP 1,1,5 and ROLL",
        "155",
        "u",
        "111",
        "b",
        "f",
    )
    shown = farkle(
        "play", "--real-dice", "--seat", "human:[red]Ann", "--seat", "human", "--table", solved(**SMALL_TWO).location
    ).out
    refused = re.findall("No: (.*)", shown)
    assert [
        words in line for words, line in zip(["this roll has 6", "1 to 6", "500", "no hold"], refused, strict=True)
    ] == [True] * 4
    assert re.search(r"Tutor: Your choice to keep 5 and .* by \d.* Best was to keep 1 and roll 5 dice", shown)
    assert "[red]Ann banked 550, making 550." in shown
    (path,) = (tmp_path / "games").iterdir()
    assert Match.resume(path).events == [*events_of("115236 115r 111 111b"), Roll(())]
    assert "Farkle! Player 2 lost the turn." in shown


def test_a_trifle_does_not_interrupt_but_the_review_counts_it(solved, typing):
    table = ["--table", solved(**SMALL_TWO).location]
    for scores, grade in (("500,500", "big mistake"), ("500,6000", "trifle")):
        typing("152334", "5 r", "q")
        shown = farkle("play", "--real-dice", "--seat", "human", "--seat", "human", "--scores", scores, *table).out
        assert [mistake["grade"] for mistake in farkle("review", *table, "--json").json["mistakes"]] == [grade]
        assert re.findall(r"Tutor: .*%, a ([a-z ]+)\.", shown) == [grade] * (grade != "trifle")


def test_a_typed_roll_gets_its_best_move_once_and_enter_makes_it(solved, typing, tmp_path):
    table = ["--table", solved(rules={"preset": "five-dice", "target": 1500, "piggyback": True}).location]
    seats = ["--seat", "human:You", "--seat", "human:Opponent", "--scores", "500,500"]
    typing("", "66612", "?", "", "", "q")  # the first Enter has no roll, and the last answers an offer
    shown = farkle("play", "--real-dice", *seats, *table).out
    on_the_roll = ["advise", "--scores", "500,500", "--roll", "66612", *table]
    assert shown.count(farkle(*on_the_roll).out.splitlines()[0]) == 1
    (path,) = (tmp_path / "games").iterdir()
    match = Match.resume(path)
    best = farkle(*on_the_roll, "--json").json["moves"][0]
    assert match.events[:2] == [Roll((6, 6, 6, 1, 2)), (tuple(map(int, best["keep"])), best["then"])]
    assert [type(event) for event in match.events[2:]] == [Reply]
    assert "Tutor:" not in shown


def test_a_bank_that_loses_is_asked_about_and_the_review_puts_people_first(solved, typing):
    wasted = ["f", "666123", "1 r", "f"] * 4
    table = ["--table", solved(**SMALL_TWO).location]
    typing(*wasted, "111222", "666234", "b", "n", "b", "y")
    shown = farkle("play", "--real-dice", "--seat", "threshold:350", "--seat", "human:Ann", *table).out
    assert shown.count("Banking now loses the game: it leaves you on 600, short of 2,500.") == 2
    mine, _ = shown.partition("Mistakes by Ann")[2].split("Mistakes by threshold:350")
    assert mine.count("Choosing to") == 5


def test_a_resumed_game_is_the_unbroken_one(typing, tmp_path):
    def game(name, *sittings):
        path = tmp_path / name
        for number, lines in enumerate(sittings):
            typing(*lines)
            start = ["--opponent", "one-roll", "--rules", "minimal", "--seed", 9, "--save", path]
            assert "Resume with" in farkle("play", "--no-tutor", *([path] if number else start)).err
        return Match.resume(path).events

    assert game("whole", "rbrbrb") == game("broken", "rbq", "r", "brb")


def test_players_that_need_no_table_start_at_once_under_any_rules(typing, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_CACHE", str(tmp_path / "cache"))
    seats = [word for name in ("one-roll", "max-points", "Threshold:1,000", "one-roll") for word in ("--seat", name)]
    shown = farkle("play", "--rules", "zilch", "--no-tutor", *seats).out
    assert re.search(r"Final scores: one-roll \(1\) .* threshold:1000 ", shown)
    assert not (tmp_path / "cache/tables").exists()


def test_resume_and_review_find_the_last_game(solved, typing):
    table = ["--table", solved(**SMALL_THREE).location]
    assert "no unfinished game" in refusal("play", "--resume")
    typing("r")
    farkle("play", "--opponent", "optimal", "--opponent", "optimal", *table)
    assert "optimal (3)" in farkle("play", "--resume", *table).out
    assert "so far: 1 You, 2 optimal (2)" in farkle("review", *table).out
    assert "other rules" in refusal("review", "--rules", "kcd")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--opponent", "optimla"], "no strategy"),
        (["--opponent", "threshold"], "threshold:350"),
        (["--seat", "human"], "otherwise a game needs two"),
        (["--opponent", "one-roll"] * 8, "2 to 8 players"),
        (["--opponent", "one-roll"] * 2 + ["--exact"], "no finished 3-player table"),
        (["--opponent", "optimal"] * 2 + ["--no-tutor"], "farkle solve standard --players 3"),
        (["--seat", "human:\x1b[2J", "--seat", "human"], "printable"),
        (["--seat", "human:\N{RIGHT-TO-LEFT OVERRIDE}nnA", "--seat", "human"], "printable"),
        (["--seat", "human:\N{ZERO WIDTH SPACE}", "--seat", "human"], "printable"),
        (["--opponent", "one-roll", "--no-tutor", "--save", __file__], "exists already"),
    ],
)
def test_refusals(arguments, words, typing, tmp_path):
    assert words in refusal("play", *arguments)
    assert not (tmp_path / "games").exists()


AT_A_TABLE = ["play", "--real-dice", "--no-tutor", "--rules", "kcd"]


@pytest.mark.parametrize("form", DICE_FORMS)
def test_a_move_takes_dice_in_any_form(form):
    dice = form.format(1, 1, 5, 5, 5)
    for text in (f"{dice} bank", f"hold {dice} and then bank", f"bank {dice}"):
        assert read_move(" ".join(text.split()), at("standard", 0, 0)) == ((1, 1, 5, 5, 5), "bank")


def test_dice_that_are_held_wait_for_roll_or_bank(typing):
    typing("[1, 1, 5, 2, 3, 6]", "hold 5", "u", "hold 1", "r", "(1 5 2 2 3)", "b")
    shown = farkle(*AT_A_TABLE).out
    assert "No:" not in shown
    assert "keeping 1. Roll or bank>" in shown
    assert Match.resume(saved_games()[0]).events == events_of("115236 1r 15223 15b")


@pytest.mark.parametrize("name", ["\U0001f469\u200d\U0001f52c", "\u0639\u0644\u06cc\u200c\u0631\u0636", "Mary\xa0Ann"])
def test_names_with_joiners_and_no_break_spaces(name, typing, tmp_path):
    typing()
    played = farkle(*AT_A_TABLE, "--seat", f"human:{name}", "--seat", "human", "--save", tmp_path / name)
    assert Match.resume(tmp_path / name).names[0] == name
    assert name in farkle(*words_of(played.err.partition("Resume with: farkle ")[2])).out


def test_a_name_that_the_terminal_cannot_encode():
    seats = ["--seat", "human:\u0141ucja", "--seat", "one-roll", "--no-tutor", "--seed", 1]
    game = spawn(
        "play", *seats, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, stdin=subprocess.PIPE, encoding="latin-1"
    )
    shown, said = game.communicate("\x81\nq\n")  # cp1252 has no such byte
    assert game.returncode == 0, said
    assert "?ucja" in shown


def test_saved_games_are_listed_and_system_files_are_not_games(solved, typing, tmp_path):
    typing("115236", "b")
    farkle(*AT_A_TABLE[:3], "--table", table := solved(**SMALL_TWO).location, "--seat", "human:Ann", "--seat", "human")
    (path,) = saved_games()
    path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
    listing = farkle("games", "--json")
    assert ([(game["game"], game["finished"]) for game in listing.json["games"]], listing.err) == (
        [(str(path), False)],
        "",
    )
    assert re.search(rf"unfinished +Ann 0 \| Player 2 0 +{re.escape(str(path))} +standard target=", farkle("games").out)
    assert str(path) in farkle("play", "--resume", "--no-tutor").err
    assert str(path) in farkle("review", "--table", table).err


def test_a_narrow_terminal_shows_whole_dice_and_figures(solved, typing, monkeypatch):
    table = ["--table", solved(**SMALL_TWO).location]

    def shown(columns):
        monkeypatch.setenv("COLUMNS", columns)
        typing("115236", "r")
        text = farkle("play", "--real-dice", *table).out + farkle("review", *table).out
        return text.count("\N{BLACK CIRCLE}"), re.findall(r"[\d.]+%", text), "\N{HORIZONTAL ELLIPSIS}" in text

    assert shown("32") == shown("20") == shown("120")


def test_five_with_real_dice_from_a_paper_sheet(solved, typing, tmp_path):
    seats = [word for name in ("Ann", "Bo", "Cy", "Di", "Ed") for word in ("--seat", f"human:{name}")]
    table, path = ["--table", solved(**SMALL_TWO).location], tmp_path / "game.jsonl"
    typing("320", "300", "u", "350", "400", "f", "155234", "155 r", "100", "1,200", "bank 600", "f", "f", "f", "600")
    said = farkle("play", "--real-dice", *seats, "--scores", "500,0,900,1500,1500", "--save", path, *table).out
    for words in ("a multiple of 50", "you need 500", "200 in hand already", "Final round!", "To win: Ann about"):
        assert words in said
    game = Match.resume(path).game
    assert ([seat.score for seat in game.seats], game.winners) == ([850, 0, 2100, 2100, 1500], (2, 3))
    review = farkle("review", path, *table, "--json").json
    assert (review["exact"], [player["result"] for player in review["players"]]) == (False, [0, 0, 0.5, 0.5, 0])
    assert "no finished 5-player table" in refusal("review", path, *table, "--exact")


def test_impossible_starting_scores_save_nothing(typing):
    assert "one for each of the 2 seats" in refusal("play", "--real-dice", "--scores", "0,0,0")
    assert "the least is 500" in refusal("play", "--real-dice", "--scores", "0,100")
    assert not saved_games()


def test_a_slip_that_ends_a_game_with_real_dice_can_be_taken_back(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("11550\nu\n550\nq\n"))
    farkle("play", "--rules", "kcd", "--real-dice", "--no-tutor", "--save", tmp_path / "game.jsonl")
    assert [seat.score for seat in Match.resume(tmp_path / "game.jsonl").game.seats] == [550, 0]
