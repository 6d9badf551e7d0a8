"""plot, card and report."""

import csv
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from reference import Game
from support.commands import SMALL_THREE, attempt, farkle, refusal
from support.games import EVERY_RULE, SMALL_TWO, rules_of, warm
from support.random_rules import as_reference_position, stored_chances

from farkle.analysis.fairness import fairest_head_start
from farkle.kernels.game.position import Seat, Situation, newcomer
from farkle.strategies.card import FINISH, GO, OWING
from farkle.strategies.card_fitting import fit_card

slow = pytest.mark.slow


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("config", "others"), [(SMALL_TWO, ""), (SMALL_THREE, ",700")])
def test_the_plots_numbers_are_the_tables(config, others, solved, tmp_path):
    table = ["--table", solved(**config).location]
    farkle(
        "plot", *table, "--output", tmp_path, "--format", "SVG", "--score", 600, *(["--others", 700] if others else [])
    )
    assert ElementTree.parse(tmp_path / "map.svg").getroot().tag.endswith("svg")
    for row in rows_of(tmp_path / "map.csv")[::97]:
        scores = f"{row['score']},{row['opponent_score']}{others}"
        assert float(row["win"]) == farkle("odds", *table, "--scores", scores, "--json").json["win"][0]
    for row in [row for row in rows_of(tmp_path / "frontier.csv") if row["dice_left"] == "3"][::7]:
        for turn, expected in ((int(row["bank_from"]) - 50, "bank"), (int(row["bank_from"]) - 100, "roll")):
            question = ["--scores", f"600,{row['opponent_score']}{others}", "--turn", turn, "--roll", 5234]
            assert farkle("advise", *table, *question, "--json").json["moves"][0]["then"] == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["plot", "--others", "500"], "takes 0 scores"),
        (["plot", "--kept", "666"], "only under extend_sets"),
        (["plot", "--score", "2000"], "target"),
        (["plot", "--score", "100"], "impossible"),
        (["plot", "--output", "map.png"], "folder"),
        (["card", "--output", "house.yaml"], ".html"),
        (["report", "--games", "0"], "1 to "),
    ],
)
def test_refusals(arguments, words, solved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert words in refusal(*arguments, "--table", solved(**SMALL_TWO).location)
    assert not list(tmp_path.iterdir())


def test_the_card_prints_what_its_strategy_plays(solved, tmp_path):
    table = solved(**SMALL_TWO)
    made = farkle("card", "--table", table.location, "--output", tmp_path / "card.html", "--json").json
    assert made["win"] == farkle("compare", "card", "optimal", "--table", table.location, "--json").json["win"]
    assert 0.48 < made["win"] < 0.5
    page, card = (tmp_path / "card.html").read_text("utf-8"), fit_card(warm(table))
    assert f"cost of <b>{0.5 - made['win']:.2%}" in page
    printed = [
        GO if cell == "go" else int(cell.replace(",", "")) for cell in re.findall(r"<td[^>]*>([^<]*)</td>", page)
    ]
    bands, dice = range(len(card.bands)), range(5, -1, -1)
    bonuses = [bonus[left] for bonus in card.bonuses.values() for left in dice]
    stops = [card.stops[row, band][left] for row in ("opening", *bands, FINISH) for left in dice for band in bands]
    assert printed == bonuses + stops


@slow
@pytest.mark.parametrize(("preset", "least"), [("minimal", 0.49), ("standard", 0.485)])
def test_the_card_is_nearly_perfect(preset, least, solved):
    assert farkle("compare", "card", "optimal", "--table", solved(rules=preset).location, "--json").json["win"] >= least


SETS = {"rules": {"preset": "kcd", "extend_sets": True}}


@slow
def test_the_frontier_says_which_set_is_held(solved, tmp_path):
    table = ["--table", solved(**SETS).location]
    for kept, words in (([], "with no set held"), (["--kept", "666"], "with the set 6 6 6 held")):
        farkle("plot", *table, "--output", tmp_path, "--format", "svg", "--score", 1000, *kept)
        assert words in (tmp_path / "frontier.svg").read_text("utf-8")
    rows = [row for row in rows_of(tmp_path / "frontier.csv") if (row["lead"], row["dice_left"]) == ("0", "3")]
    bank_from = {row["held_set"]: int(row["bank_from"]) for row in rows}
    assert (len(bank_from), bank_from[""]) == (7, 500)
    for turn, expected in ((bank_from["666"] - 600, "bank"), (bank_from["666"] - 650, "roll")):
        question = ["--scores", "1000,1000", "--turn", turn, "--roll", 666234]
        assert farkle("advise", *table, *question, "--json").json["moves"][0]["then"] == expected


@slow
def test_the_card_goes_by_the_set_that_is_held(solved, tmp_path):
    table = solved(**SETS)
    assert farkle("card", "--table", table.location, "--output", tmp_path / "card.html", "--json").json["win"] > 0.49
    page, card = (tmp_path / "card.html").read_text("utf-8"), fit_card(warm(table))
    cells = [((face,) * size, left) for size in (3, 4, 5) for left in range(5 - size, -1, -1) for face in range(1, 7)]
    played = [f"{card.added_bonuses[held][left]:,} / {card.added_stops[held][left]:,}" for held, left in cells]
    assert re.findall(r"<td>([^<]* / [^<]*)</td>", page) == played


@slow
def test_the_card_goes_by_what_is_still_to_be_confirmed(solved, tmp_path):
    table = solved(rules={"preset": "kcd", "confirm": {"after": ["triples", "four_of_a_kind"]}})
    assert farkle("card", "--table", table.location, "--output", tmp_path / "card.html", "--json").json["win"] > 0.485
    cells = "".join(f"<td>{added:,}</td>" for added in fit_card(warm(table)).added_bonuses[OWING][::-1])
    assert f"still to confirm</th>{cells}" in (tmp_path / "card.html").read_text("utf-8")


def test_the_fairest_head_start_under_minimal(solved):
    """Busche and Neller (2017) give 200 points."""
    assert fairest_head_start(solved(rules="minimal")).points == (0, 200)


def test_a_head_start_below_the_opening_is_on_the_board(solved):
    rules = {"preset": "standard", "target": 1000}
    plain, wider = solved(rules=rules), solved(rules=rules | {"head_starts": True})
    ours, start = stored_chances(wider), newcomer(rules_of(rules))
    assert ours((start, Seat(500))) == pytest.approx(stored_chances(plain)((start, Seat(500))), abs=1e-10)
    for seats in ((Seat(100), start), (start, Seat(100)), (Seat(50), Seat(450))):
        position = as_reference_position(Situation(rules_of(rules), seats))
        assert ours(seats) == pytest.approx(Game(rules, 2).turn(position, ours), abs=1e-9)


class Links(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found += [value[:22] for name, value in attributes if name in ("src", "href")]


@pytest.mark.parametrize(
    "config", [SMALL_TWO, pytest.param(SMALL_THREE, marks=slow), pytest.param(EVERY_RULE, marks=slow)]
)
def test_the_report(config, solved, tmp_path):
    table, path = solved(**config), tmp_path / "report.html"
    found = farkle("report", "--table", table.location, "--output", path, "--games", 100, "--json").json
    page = path.read_text("utf-8")
    assert Links(page).found == ["data:image/png;base64,"] * 2
    assert found["opening"] == farkle("status", table.location, "--json").json["opening"]
    assert 0 < max(found["head_start"]) < 500
    assert max(found["with_head_start"]) < max(found["opening"])
    for words in (f"{found['opening'][0]:.2%}", f"{found['turns']:.1f} turns", "<b>passed</b>", "<th>one-roll</th>"):
        assert words in page


@slow
def test_the_card_of_a_three_player_table_says_that_it_is_for_two(solved, tmp_path):
    made = farkle("card", "--table", solved(**SMALL_THREE).location, "--output", tmp_path / "card.html")
    assert "is for two players" in made.err
    assert "two-player games" in made.out
    assert "<h1>Two-player Farkle" in (tmp_path / "card.html").read_text("utf-8")


@slow
def test_the_reports_second_table_is_explained_and_can_be_skipped(solved, tmp_path):
    table = solved(rules={"preset": "standard", "target": 750}).location
    report = ["report", "--table", table, "--output", tmp_path / "report.html", "--no-verify"]
    assert "Solving" not in farkle(*report, "--no-head-starts").err
    assert "were not tried" in (tmp_path / "report.html").read_text("utf-8")
    assert re.search("head starts.*--no-head-starts skips it.\nSolving", farkle(*report).err)
    assert "were not tried" not in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "output", "file"),
    [
        (["card"], "page.html", "page.html"),
        pytest.param(["plot"], "plots", "plots/frontier.csv", marks=slow),
        pytest.param(["report", "--no-verify", "--no-head-starts"], "page.html", "page.html", marks=slow),
    ],
)
def test_only_untouched_output_is_replaced(command, output, file, solved, tmp_path):
    command = [
        *command,
        "--table",
        solved(rules={"preset": "kcd", "target": 500}).location,
        "--output",
        tmp_path / output,
    ]
    farkle(*command)
    farkle(*command)
    ours = (tmp_path / file).read_bytes()
    (tmp_path / file).write_bytes(ours + b"my notes")
    assert "--force" in refusal(*command)
    assert (tmp_path / file).read_bytes() == ours + b"my notes"
    farkle(*command, "--force")
    assert (tmp_path / file).read_bytes() == ours


@pytest.mark.parametrize(
    ("command", "file"), [("card", "card.html"), ("report", "report.html"), ("plot", "plots/map.png")]
)
def test_a_file_of_the_users_is_refused_before_any_work(command, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("mine")
    status, _, said = attempt(command, "--set", "target=850")
    assert (status, said.count("\n"), "--force" in said) == (1, 1, True)
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]
