"""Simulations: plans in batches, the luck taken out, and the games as CSV."""

import csv
import errno
from pathlib import Path

import numpy as np
import pytest
from support.commands import SMALL_PENALTY, SMALL_THREE, attempt, farkle, refusal
from support.games import EVERY_RULE, SMALL_TWO, warm

import farkle as api
from farkle.analysis import playbook, table_turns
from farkle.analysis.simulate import simulate
from farkle.cluster.settings import UnwatchedSettings
from farkle.kernels.evaluate.playout import code_of
from farkle.kernels.game import opening_seats
from farkle.pipeline.progress import SILENT
from farkle.service.clusters import running_on
from farkle.strategies.custom import Custom
from farkle.strategies.optimal import Optimal
from farkle.strategies.registry import Recipe, recipes

slow = pytest.mark.slow

EQUAL_TURNS = {"rules": {"preset": "standard", "target": 1500, "ending": "equal-turns"}}
EXACT_TARGET = {"rules": {"preset": "kcd", "target": 1000, "ending": "exact-target"}}
STRAIGHTS = {"rules": {"preset": "secure-straight", "target": 2500}}
PIGGYBACK = {"rules": {"preset": "high-stakes", "target": 1000}}
UNLIKE_DICE = {"rules": {"preset": "kcd", "target": 1500, "dice_sets": "favourable:3/even:2"}}


@pytest.fixture(scope="module")
def runner():
    with running_on(UnwatchedSettings(workers=2), SILENT) as runner:
        yield runner


def seated(table, *names):
    table = warm(table)
    return recipes(names, table.layout.rules, len(names), lambda _: table)


def opening(table):
    return table.position(opening_seats(table.layout.rules, table.layout.players))


class OneByOne(Recipe):
    """Hides a strategy's kind, so that it is asked for each plan as it is in a real game."""

    def make(self):
        hidden = Custom(self.name, None, self.rules.dice)
        hidden.plan, hidden.built_in = super().make().plan, True
        return hidden


def played(seats, games):
    book = playbook.Playbook(seats)
    found = book.new_games(np.random.PCG64(0).random_raw(games))
    book.play(found, 0, 1, lambda _: None)
    return found.states


@pytest.mark.parametrize(
    ("config", "names"),
    [
        (SMALL_THREE, ["optimal"] * 3),
        (SMALL_TWO, ["estimate"] * 5),
        pytest.param(SMALL_PENALTY, ["estimate"] * 3, marks=slow),
        pytest.param(EQUAL_TURNS, ["estimate"] * 4, marks=slow),
        pytest.param(EXACT_TARGET, ["estimate"] * 3, marks=slow),
        pytest.param(STRAIGHTS, ["optimal"] * 2, marks=slow),
        pytest.param(STRAIGHTS, ["estimate"] * 3, marks=slow),
        pytest.param(PIGGYBACK, ["estimate"] * 3, marks=slow),
        pytest.param(PIGGYBACK, ["optimal"] * 2, marks=slow),
        pytest.param(UNLIKE_DICE, ["optimal"] * 2, marks=slow),
        pytest.param({**EQUAL_TURNS, "players": 3}, ["optimal"] * 3, marks=slow),
        pytest.param(EVERY_RULE, ["optimal"] * 2, marks=slow),
        pytest.param(EVERY_RULE, ["estimate"] * 3, marks=slow),
    ],
)
def test_plans_made_in_batches_play_the_same_games_as_the_strategy_itself(config, names, solved):
    seats = seated(solved(**config), *names)
    assert (played(seats, 100) == played([OneByOne(*recipe) for recipe in seats], 100)).all()


def test_a_table_too_large_to_keep_plays_the_same_games(solved, monkeypatch):
    seats = seated(solved(**SMALL_THREE), *["optimal"] * 3)
    kept = played(seats, 50)
    monkeypatch.setattr(table_turns, "_LINE_BYTES", 0)
    assert (played(seats, 50) == kept).all()


def test_mixed_turns_are_told_from_the_others(solved):
    table = warm(solved(**SMALL_THREE))
    seats = [table.layout.lattice.seat_at(index) for index in range(table.layout.lattice.size)]
    positions = [(mover, following, last) for mover in seats for following in seats for last in seats]
    codes = np.array([list(map(code_of, position)) for position in positions], np.int32)
    found = table_turns.TableTurns(table, [Optimal(table)] * 3, for_mover=True).are_mixed(0 * codes[:, 0], codes)
    assert found.any()
    assert found.tolist() == [table.mix(position) is not None for position in positions]


@pytest.mark.parametrize("name", ["max-points", "one-roll", "threshold:300"])
def test_adjusted_chances_agree_with_compare(name, solved):
    common = [name, "optimal", "--table", solved(**SMALL_TWO).location, "--json"]
    exact = farkle("compare", *common).json["win_first"]
    found = farkle("simulate", *common, "--adjust", "--games", 4000, "--seed", 1).json
    assert abs(found["adjusted_win"][0] - exact) < 4 * found["adjusted_error"][0]
    assert found["adjusted_error"][0] < found["standard_error"][0] / 2
    assert sum(found["adjusted_win"]) == pytest.approx(1)


@pytest.mark.parametrize(
    "config",
    [
        SMALL_TWO,
        *(pytest.param(game, marks=slow) for game in (SMALL_PENALTY, EQUAL_TURNS, EXACT_TARGET, STRAIGHTS)),
        *(pytest.param(game, marks=slow) for game in (PIGGYBACK, UNLIKE_DICE, EVERY_RULE)),
    ],
)
def test_between_perfect_players_everything_is_luck(config, solved, runner):
    table = warm(solved(**config))
    found = simulate(runner, seated(table, "optimal", "optimal"), 300, 0, table, keep_records=True)
    assert np.abs(found.records.adjusted_win - opening(table)).max() < 1e-6
    assert found.win[0].error > 0.02


def test_luck_that_is_judged_by_the_estimate_leaves_no_bias(solved, runner):
    table, games = solved(**SMALL_THREE), 4000
    found = simulate(runner, seated(table, *["optimal"] * 3), games, 0, warm(solved(**SMALL_TWO)))
    estimated = np.array(api.open_table(str(solved(**SMALL_TWO).location)).odds([0, 0, 0]))
    margins = 4 * np.array(found.adjusted_error)
    assert (np.abs(found.adjusted_win - opening(table)) < margins).all()
    assert (np.abs(estimated - opening(table)) > 2 * margins).any()  # so the estimate's own error would have shown


def test_adjusted_games_do_not_depend_on_the_workers_or_the_memory(solved, tmp_path, monkeypatch):
    def results(workers):
        seats, file = ["optimal", "one-roll", "optimal"], tmp_path / "games.csv"
        options = ["--table", solved(**SMALL_THREE).location, "--games", 300, "--seed", 5, "--workers", workers]
        return farkle("simulate", *seats, *options, "--adjust", "--json", "--csv", file).json, file.read_bytes()

    first = results(2)
    monkeypatch.setattr(playbook, "_SLOTS", 256)
    monkeypatch.setattr(playbook, "_LOGGED_ROLLS", 500)
    assert results(1) == first


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_csv_has_the_games_that_the_json_sums_up(solved, tmp_path):
    table, file = solved(**SMALL_TWO), tmp_path / "new" / "games.csv"
    options = ["--table", table.location, "--games", 501, "--seed", 3, "--adjust", "--csv", file, "--json"]
    found = farkle("simulate", "Optimal", "threshold:1,000", *options).json
    rows = rows_of(file)
    assert [int(row["game"]) for row in rows] == list(range(1, 502))
    for column, mean in (("turns", found["turns"]), ("win_2", found["win"][1])):
        assert np.mean([float(row[column]) for row in rows]) == pytest.approx(mean)
    adjusted = [float(row["adjusted_win_1"]) for row in rows]
    assert np.mean(adjusted) == pytest.approx(found["adjusted_win"][0])
    assert np.std(adjusted, ddof=1) / 501**0.5 == pytest.approx(found["adjusted_error"][0])
    for row in rows:
        first, second = int(row["score_1"]), int(row["score_2"])
        assert max(first, second) >= 2000
        assert float(row["win_1"]) == (np.sign(first - second) + 1) / 2
    assert found["strategies"] == [rows[0]["strategy_1"], rows[0]["strategy_2"]] == ["optimal", "threshold:1000"]
    assert (found["rules_name"], found["rules"]["target"]) == ("standard target=2000", 2000)
    assert found["farkle_version"] == api.__version__

    again = api.open_table(str(table.location)).simulate(
        "optimal", "threshold:1000", games=501, seed=3, adjust=True, csv=tmp_path / "api.csv"
    )
    assert (again.adjusted_win, again.adjusted_error) == (found["adjusted_win"], found["adjusted_error"])
    assert (tmp_path / "api.csv").read_bytes() == file.read_bytes()


def test_a_name_stays_text_in_a_spreadsheet(solved, tmp_path):
    def formula(situation):
        return situation.totals, situation.totals >= 300

    formula.__name__ = '=SUM(1,"2")'
    table = api.open_table(str(solved(**SMALL_TWO).location))
    assert table.simulate(formula, "one-roll", games=2, csv=tmp_path / "games.csv").adjusted_win is None
    row = rows_of(tmp_path / "games.csv")[0]
    assert row["strategy_1"] == '\'=SUM(1,"2")'
    assert "adjusted_win_1" not in row


def test_a_name_that_is_not_ascii_is_marked_as_utf_8_for_excel(solved, tmp_path):
    def größer(situation):
        return situation.totals, situation.totals >= 300

    api.open_table(str(solved(**SMALL_TWO).location)).simulate(größer, "one-roll", games=2, csv=tmp_path / "games.csv")
    content = (tmp_path / "games.csv").read_bytes()
    assert (content[:8], "größer".encode() in content) == (b"\xef\xbb\xbfgame,", True)


def test_the_csv_counts_the_rolls_of_all_players(tmp_path):
    options = ["--rules", "kcd", "--set", "target=500", "--games", 200, "--seed", 1, "--csv", tmp_path / "games.csv"]
    farkle("simulate", "threshold:50", "threshold:50", *options)  # which bank after one roll
    assert all(row["rolls"] == row["turns"] for row in rows_of(tmp_path / "games.csv"))
    farkle("simulate", "threshold:50", "threshold:500", *options)
    further = [int(row["rolls"]) - int(row["turns"]) for row in rows_of(tmp_path / "games.csv")]
    assert (min(further), max(further) > 3) == (0, True)


@pytest.mark.parametrize("scores", [(0, 600), (1500, 2300)])
def test_games_from_some_scores_have_the_chances_of_those_scores(scores, solved):
    table = api.open_table(str(solved(**SMALL_TWO).location))
    options = ["--table", table.place, "--scores", ",".join(map(str, scores)), "--games", 2000, "--seed", 1, "--json"]
    found = farkle("simulate", "optimal", "optimal", *options).json
    assert found["scores"] == list(scores)
    assert found["win"][0] == pytest.approx(table.odds(scores)[0], abs=4 * found["standard_error"][0])
    assert table.simulate("optimal", "optimal", games=2000, seed=1, scores=scores).win[0].mean == found["win"][0]


def test_a_bad_csv_path_is_refused_before_any_game(tmp_path, monkeypatch):
    monkeypatch.setattr("farkle.service.studies.simulated", None)
    (notes := tmp_path / "notes.csv").write_text("mine")
    command = ["simulate", "one-roll", "one-roll", "--csv"]
    assert "is a folder; --csv names a file" in refusal(*command, tmp_path)
    assert "--force" in refusal(*command, notes)
    assert "cannot write" in refusal(*command, notes / "games.csv")
    assert "cannot write" in refusal(*command, tmp_path / ("long" * 100))
    assert "--csv takes at most" in refusal(*command, tmp_path / "games.csv", "--games", "20,000,000")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.csv", "mine")]


def test_a_failed_write_loses_neither_the_earlier_file_nor_the_figures(tmp_path, monkeypatch):
    (file := tmp_path / "games.csv").write_text("mine")
    real = Path.write_bytes

    def disk_full(path, content):
        if path.parent != tmp_path:
            return real(path, content)
        real(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", disk_full)
    result = attempt("simulate", "one-roll", "one-roll", "--games", 10, "--seed", 7, "--csv", file, "--force")
    assert result.status != 0
    assert "No space left on device; no file was changed; seed 7" in result.err
    assert "10 games from seed 7" in result.out
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("games.csv", "mine")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("simulate one-roll one-roll --games 1 --adjust", "--adjust needs more than one game"),
        ("simulate one-roll one-roll --csv --adjust", "--csv: a value is missing before --adjust"),
        ("simulate one-roll one-roll --scores 0,100,250", "--scores needs one for each of the 2 seats"),
        ("simulate one-roll one-roll --scores 0,10000", "the game is over"),
        ("solve kcd --output --json", "--output: a value is missing before --json"),
        ("simulate card:kcd one-roll", "only optimal and estimate can play by other rules"),
        ("simulate optimal:minimal one-roll one-roll", "estimate:minimal needs only the two-player table"),
    ],
)
def test_a_slip_is_named_and_writes_nothing(words, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = ["--rules", "minimal"] * words.startswith("simulate")
    assert cause in refusal(*words.split(), *rules)
    assert not list(tmp_path.iterdir())
