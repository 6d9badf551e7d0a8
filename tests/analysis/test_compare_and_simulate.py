"""compare and simulate, against the table, the engine and each other."""

import random
import tracemalloc
from functools import wraps
from itertools import combinations_with_replacement

import numpy as np
import pytest
from support.commands import SMALL_PENALTY, SMALL_THREE, farkle, refusal
from support.games import EVERY_RULE, SMALL_TWO, mean_results, rules_of, strategies, warm
from support.random_rules import random_game

import farkle as api
from farkle.analysis import playbook
from farkle.analysis.compare import compare, compare_each
from farkle.analysis.simulate import simulate
from farkle.analysis.turn_rows import TurnFollower
from farkle.cluster.settings import LocalSettings
from farkle.kernels.evaluate import playout
from farkle.kernels.evaluate.plans import Limits, Sight
from farkle.kernels.game.points import NEVER
from farkle.kernels.game.position import opening_seats
from farkle.pipeline.progress import SILENT
from farkle.service.clusters import running_on
from farkle.strategies.custom import Custom
from farkle.strategies.registry import Recipe, recipes

BUILT_IN = ("optimal", "card", "max-points", "one-roll", "threshold:300")
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def runner():
    with running_on(LocalSettings(workers=2, dashboard="127.0.0.1:0"), SILENT) as runner:
        yield runner


def recipes_for(table, names):
    table = warm(table)
    return dict(zip(names, recipes(names, table.layout.rules, table.layout.players, lambda _: table), strict=True))


def opening(table):
    return table.position(opening_seats(table.layout.rules, table.layout.players)).tolist()


def two_player_rules(seed):
    return {"rules": random_game(random.Random(seed))["rules"]}


GAMES = [
    two_player_rules(0),
    *(pytest.param(game, marks=slow) for game in (SMALL_TWO, SMALL_PENALTY, *map(two_player_rules, range(1, 4)))),
]


@pytest.mark.parametrize(
    "config",
    [
        *GAMES,
        pytest.param({"rules": "standard"}, marks=slow),
        pytest.param(EVERY_RULE, marks=slow),
        *(pytest.param({"rules": p}, marks=slow) for p in ("go-farkle", "secure-straight")),
    ],
)
def test_optimal_against_itself_gives_the_opening(config, solved):
    table = solved(**config)
    found = farkle("compare", "optimal", "optimal", "--table", table.location, "--json").json
    assert [found["win_first"], found["win_second"]] == pytest.approx(opening(table), abs=1e-9)


@pytest.mark.parametrize(
    "config",
    [*GAMES, *(pytest.param(game, marks=pytest.mark.full_size) for game in (EVERY_RULE, {"rules": "standard"}))],
)
def test_every_pairing_agrees_with_simulation_and_none_beats_optimal(config, solved, runner):
    table = solved(**config)
    made = recipes_for(table, BUILT_IN)
    for seed, (first, second) in enumerate(combinations_with_replacement(BUILT_IN, 2)):
        exact = compare(table.layout.rules, made[first].make(), made[second].make())
        for seat, win, turns in ((0, exact.win_first, exact.turns_first), (1, exact.win_second, exact.turns_second)):
            played = simulate(runner, [made[first], made[second]][:: 1 - 2 * seat], 40_000, 2 * seed + seat)
            print(first, second, seat, win, (played.win[seat].mean - win) / played.win[seat].error)
            assert abs(played.win[seat].mean - win) < 4 * played.win[seat].error
            assert abs(played.turns.mean - turns) <= 4 * played.turns.error + 1e-3
        if first == "optimal":
            assert exact.win_first > opening(table)[0] - 1e-9
            assert exact.win_second > opening(table)[1] - 1e-9


@slow
def test_the_engine_plays_what_compare_evaluates(solved):
    table = solved(**EVERY_RULE)
    seats = strategies(table, "one-roll", "threshold:1000")
    exact = compare(table.layout.rules, *seats).win_first
    assert abs(mean_results(table.layout.rules, seats, 4000, 0)[0] - exact) < 4 * (exact * (1 - exact) / 4000) ** 0.5


def test_a_game_that_can_be_worked_out_by_hand():
    """Only 1s score and one of them wins, so a turn wins unless all six dice miss."""
    rules = rules_of({"target": 100, "ending": "immediate", "scoring": {"one": 100}})
    miss = (5 / 6) ** 6
    found = compare(rules, Recipe("one-roll", rules).make(), Recipe("threshold:900", rules).make())
    assert found == pytest.approx((1 / (1 + miss), miss / (1 + miss), 1 / (1 - miss), 1 / (1 - miss)))


@pytest.mark.parametrize(
    "config", [SMALL_THREE, {"players": 4, "rules": {"preset": "minimal", "target": 300}, "block_size": 4}]
)
def test_simulation_of_more_players_gives_the_opening(config, solved):
    table = solved(**config)
    found = farkle("simulate", *["optimal"] * config["players"], "--table", table.location, "--seed", 1, "--json").json
    assert (np.abs(np.subtract(found["win"], opening(table))) < 4 * np.array(found["standard_error"])).all()
    assert all(low < win < high for win, (low, high) in zip(found["win"], found["interval"], strict=True))


def test_simulation_of_four_simple_players_agrees_with_the_engine(runner):
    rules = rules_of(EVERY_RULE["rules"])
    seats = [Recipe(name, rules) for name in ("one-roll", "threshold:1000", "max-points", "threshold:200")]
    played = mean_results(rules, [recipe.make() for recipe in seats], 3000, 0)
    for share, estimate in zip(played, simulate(runner, seats, 300_000, 0).win, strict=True):
        assert abs(share - estimate.mean) < 4 * 10 * estimate.error


def test_a_seed_fixes_the_result_whatever_the_workers_and_the_memory(solved, monkeypatch):
    def wins(seed, workers):
        table = solved(**SMALL_TWO).location
        return farkle("simulate", "optimal", "one-roll", "--table", table, "--seed", seed, "--workers", workers).out

    first = wins(5, 2)
    monkeypatch.setattr(playbook, "_SLOTS", 1024)
    assert wins(5, 1) == first != wins(6, 1).replace("seed 6", "seed 5")


def test_a_playbook_too_small_for_all_plans_still_works_most_of_them_out_once(solved, runner, monkeypatch):
    table, planned, real = solved(rules="standard"), [], playout.add_entries

    def watched(entries, known, added):
        planned.extend(map(tuple, added[:, : playout.KEY].tolist()))
        real(entries, known, added)

    monkeypatch.setattr(playout, "add_entries", watched)
    monkeypatch.setattr(playbook, "_SLOTS", 8192)  # room for 4,096 plans
    simulate(runner, [Recipe("optimal", table.layout.rules, warm(table))] * 2, 600, 0)
    assert 2 * 4096 < len(set(planned)) > 0.9 * len(planned)


def test_a_simulation_reports_progress_before_any_game_ends(solved, runner, monkeypatch):
    heard = []
    monkeypatch.setattr(runner.watcher, "advance", heard.append)
    simulate(runner, [Recipe("one-roll", solved(**SMALL_TWO).layout.rules)] * 3, 1, 0)
    legs_done = [round(progress.done, 9) for progress in heard]  # a slow leg also reports its parts
    assert legs_done == sorted(legs_done)
    assert (legs_done[0], legs_done[-1]) == (0, 20)
    assert len(set(legs_done)) > 20
    assert {progress.total for progress in heard} == {20}


@slow
def test_comparing_several_at_once_gives_each_ones_own_result(solved):
    table = solved(**SMALL_PENALTY)
    made, rules = strategies(table, "optimal", "one-roll", "max-points"), table.layout.rules
    assert compare_each(rules, made, made[0]) == [compare(rules, first, made[0]) for first in made]


@slow
def test_worker_processes_each_get_the_strategies(solved):
    command = ["simulate", "optimal", "one-roll", "--table", solved(**SMALL_TWO).location, "--seed", 5]
    assert farkle(*command, "--workers", 5).out == farkle(*command, "--workers", 1).out  # five processes; one


STRATEGIES = """
import farkle

def arrays(situation):
    return situation.totals, situation.totals >= 300

@farkle.from_rule
def lifted(situation, turn, dice_left):
    return turn >= 300

def unlifted(situation, turn, dice_left):
    return True

def scalar(situation):
    return True

def narrow(situation):
    return situation.totals, situation.totals * [1, 2] > 0

def never(situation):
    return 0, False
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(STRATEGIES)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_a_users_strategy_equals_the_built_in_one_that_it_copies(mine, solved):
    def results(name):
        common = [name, "optimal", "--table", solved(**SMALL_TWO).location, "--json"]
        return farkle("compare", *common).json["win"], farkle("simulate", *common, "--seed", 0).json["win"][0]

    expected = results("threshold:300")
    for name in ("mine:arrays", "mine.py:lifted"):
        assert results(name) == pytest.approx(expected, abs=1e-11)


@pytest.mark.slow
def test_a_rule_shares_its_plans_only_if_it_never_reads_the_situation(solved):
    def blind(situation, turn, dice_left):
        return turn >= 300 and dice_left <= 3

    def looks_late(situation, turn, dice_left):
        return blind(situation, turn, dice_left) or (turn > 5000 and min(situation.scores) < 0)

    lifted = api.from_rule(blind)
    seeing = [api.from_rule(looks_late), api.from_rule(blind, looks_late), wraps(lifted)(lambda s: lifted(s))]
    assert [Custom("mine", each, 6).sight for each in (lifted, *seeing)] == [Sight.NONE, *[Sight.ALL] * 3]
    table = api.open_table(solved(**SMALL_TWO).location.folder)
    assert table.compare(lifted, "one-roll") == pytest.approx(table.compare(seeing[0], "one-roll"), abs=1e-12)
    rng = random.Random(0)
    with pytest.raises(api.FarkleError, match="cannot be random"):
        table.compare(api.from_rule(lambda *_: rng.random() < 0.5), "one-roll")


@pytest.mark.parametrize("command", ["compare", "simulate"])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mine:unlifted", "missing 2 required"),
        ("mine:scalar", "from_rule"),
        ("mine:narrow", "broadcast"),
        ("mine:absent", "cannot load"),
        ("best", "no strategy"),
    ],
)
def test_a_bad_strategy(command, name, words, mine):
    assert words in refusal(command, name, "one-roll", "--rules", "kcd")


@slow
def test_games_that_cannot_end_or_fit(mine, tmp_path, solved):
    assert "no end" in refusal(
        "compare", "threshold:100000", "threshold:100000", "--table", solved(**SMALL_TWO).location
    )
    assert "hardly ever" in refusal("simulate", "mine:never", "mine:never", "--table", solved(**SMALL_TWO).location)
    (tmp_path / "long.yaml").write_text("preset: standard\ntarget: 100000")
    assert "too large" in refusal("compare", "optimal", "one-roll", "--rules", "long.yaml")
    assert "two players" in refusal("compare", "optimal", "one-roll", "--table", solved(**SMALL_THREE).location)


@slow
def test_kcd_optimal_against_max_points(solved, monkeypatch):
    """farklesolved simulated 52.80% if its opponent stops on reaching the target, and 53.54% if not; each +- 0.18."""
    table = solved(rules="kcd")
    optimal, max_points = strategies(table, "optimal", "max-points")
    assert compare(table.layout.rules, optimal, max_points).win == pytest.approx(0.5280, abs=0.0018)

    def blind_to_the_target(rules, strategy, mover):
        follower = TurnFollower(rules, strategy, mover)
        if strategy is max_points:
            follower.turns.layers.limits[..., Limits._fields.index("winning")] = NEVER
        return follower

    monkeypatch.setattr("farkle.analysis.compare.TurnFollower", blind_to_the_target)
    assert compare(table.layout.rules, optimal, max_points).win == pytest.approx(0.5354, abs=0.0018)


@pytest.mark.slow
@pytest.mark.parametrize(("piggyback", "win"), [(False, 0.5742589227), (True, 0.5587918898)])
def test_long_last_turns_do_not_all_stay_in_memory(piggyback, win, solved):
    rules = {"preset": "minimal", "target": 200, "roll_hot_dice": True, "ending": "final-round", "piggyback": piggyback}
    table = api.open_table(str(solved(rules=rules | {"scoring": {"triples": 5000, "straight": 5000}}).location))
    assert table.compare("optimal").win_first == pytest.approx(win, abs=1e-9)  # which also compiles
    tracemalloc.start()
    try:
        table.compare("optimal")
        assert tracemalloc.get_traced_memory()[1] < 30e6  # bytes; all the plans together take over twice that
    finally:
        tracemalloc.stop()
