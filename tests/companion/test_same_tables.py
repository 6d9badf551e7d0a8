"""The page's solver, run under node, finds Python's graphs, refuses the same rules, and solves the same tables."""

import base64
import json
import os
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError
from support import solve_looped
from support.commands import attempt, write_config
from support.games import rules_of
from support.marks import slow_or_full_size
from support.page_scripts import in_worker
from support.random_rules import harsh_mix, random_mix

from farkle.advice.estimate import pair_chances
from farkle.companion.modules import joined
from farkle.companion.rulebook import rulebook_script
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import every_graph
from farkle.kernels.game.explore import LIFTED, WON
from farkle.pipeline.config import PRESETS, RunConfig
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.store import StoredTable

TOLERANCE = 1e-6
TO_A_TARGET = [name for name in PRESETS if not rules_of(name).rounds]  # test_solving_rounds.py has the others
MIXES = [random_mix(2 * number)["rules"] for number in range(50)]  # an even seed is for two players
HOLD_ALL = [
    {"preset": "greed", "must_hold_all": rule, "dice_sets": "balatro", "scoring": {"custom": {"aabb": 250}}}
    for rule in (True, "most-dice")
]

GRAPHS = """({ games, lifted, won }) => games.map((json) => everyGraph(rulesFrom(json)).map((graph) => ({
  ...graph,
  states: graph.states.map(({ hand, memory }) => [hand, [memory.heldSet, memory.owed]]),
  choices: graph.choices.map((own) =>
    own.map(({ options, chance }) => [
      options.map((option) => [gainOf(option), { [LIFTED]: lifted, [WON]: won }[onwardOf(option)] ?? onwardOf(option)]),
      chance,
    ])),
})))"""

REFUSALS = """(games) => games.map((typed) => {
  try {
    checkPlayable(rulesFrom(readRules(typed)));
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
  return null;
})"""

SOLVE = """async (json) => {
  const { blob } = REQUESTS.solve(rulesFrom(json), { needsRough: true }, () => {});
  return Buffer.from(await blob.arrayBuffer()).toString("base64");
}"""


def as_tuples(listed):
    return tuple(map(as_tuples, listed)) if isinstance(listed, list) else listed


@pytest.mark.parametrize(
    "games",
    [
        pytest.param([*PRESETS, *MIXES[:12], *HOLD_ALL], id="presets and mixes", marks=pytest.mark.slow),
        pytest.param(
            [*MIXES[12:], {"preset": "kcd", "dice_sets": "odd,weighted,pie,lucky,favourable,devils-head"}],
            id="more mixes",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_the_graphs_are_equal(games):
    every = list(map(rules_of, games))
    asked = {"games": [rules.model_dump(mode="json") for rules in every], "lifted": LIFTED, "won": WON}
    for game, rules, found in zip(games, every, in_worker(GRAPHS, asked), strict=True):
        for graph, page in zip(every_graph(rules), found, strict=True):
            facts = [page[key] for key in ("states", "bankable", "afterLift", "largestGain")]
            assert as_tuples(facts) == (graph.states, graph.bankable, graph.after_lift, graph.largest_gain), game
            for state, choices in enumerate(as_tuples(page["choices"]), 1):
                expected = {choice: ways / graph.throws(state) for choice, ways in graph.choices(state)}
                assert dict(choices) == pytest.approx(expected, rel=1e-10), (game, state)


ALWAYS_ONES = "1-0-0-0-0-0:6"
BASE = {"target": 1000, "ending": "immediate", "scoring": {"one": 100, "five": 50, "triples": 300, "straight": 500}}

# Rules whose keys are each in order, with words of both refusals.
ONLY_THE_GRAPH_TELLS = [
    ({"dice_sets": "0-1-0-0-0-0:6", "scoring": {"one": 100}}, "can never get on the board"),
    ({"dice_sets": f"ordinary/{ALWAYS_ONES}", "ending": "exact-target"}, "can never hit the target"),
    ({"bank_with_dice": 0, "roll_hot_dice": True}, "the game cannot end"),
    ({"dice_sets": ALWAYS_ONES, "ending": "final-round"}, "farkle so rarely"),
    ({"dice_sets": ALWAYS_ONES, "score_cap": 2000}, "farkle so rarely"),
    ({"dice_sets": ALWAYS_ONES, "roll_hot_dice": True, "must_hold_all": False}, "farkle so rarely"),
    ({"ending": "final-round", "scoring": {"one": 20000, "five": 20000}}, "too easily pass the limit"),
    ({"confirm": {"after": ["triples"], "points": 20000}}, "too much to remember"),
    ({"secure_straight": True, "confirm": {"after": ["triples"], "points": 800}}, "cannot be combined"),
    ({"secure_straight": True, "scoring": {"straight": 500, "nothing": 50}}, "straights never stop coming"),
]

# Each of these, laid over a mix, may or may not be playable.
HARSH = [
    {"piggyback": True},
    {"bank_with_dice": 0},
    {"roll_hot_dice": True, "bank_with_dice": 1},
    {"ending": "exact-target"},
    {"dice_sets": "0-0-0-0-0-1:6"},
    {"secure_straight": True, "confirm": {"after": "one", "points": 300}},
    {"two_fives": True, "dice_sets": "devils-head"},
]


def python_refusal(typed):
    try:
        layout_for(RunConfig(rules=typed))
    except (FarkleError, ValidationError) as error:
        return str(error)
    return None


def page_refusals(games):
    reader = ("rules/badge-names.js", "rules/dice-names.js", "rules/reading.js", "rules/wording.js", "rules/changes.js")
    return in_worker(REFUSALS, games, [rulebook_script({}), joined(reader)])


@pytest.mark.slow
def test_what_only_the_graph_tells_is_refused_for_the_same_reason():
    games = [BASE | changes for changes, _ in ONLY_THE_GRAPH_TELLS]
    for game, (_, words), refusal in zip(games, ONLY_THE_GRAPH_TELLS, page_refusals(games), strict=True):
        assert words in str(refusal), game
        assert words in str(python_refusal(game)), game


@pytest.mark.slow
@pytest.mark.parametrize("mixes", [MIXES[:12], MIXES[12:]])
def test_the_same_mixes_are_refused(mixes):
    games = [*mixes, *(mix | HARSH[number % len(HARSH)] for number, mix in enumerate(mixes))]
    by_python = [python_refusal(game) is not None for game in games]
    assert [refusal is not None for refusal in page_refusals(games)] == by_python
    assert 0 < sum(by_python) < len(mixes)


def largest_difference(table):
    """Solve a table's rules as the page does, and give the largest difference of any chance or offer."""
    lattice, expected = table.layout.lattice, pair_chances(table)
    solved = base64.b64decode(in_worker(SOLVE, lattice.rules.model_dump(mode="json")))
    differences = np.abs(np.frombuffer(solved, "<f8", expected.size).reshape(expected.shape) - expected)
    if lattice.rules.opening and lattice.rules.penalty:  # a player who is not on the board has no farkles counted
        differences[:, 0, 1:] = differences[..., 0, 1:] = 0
    largest = differences.max()
    if lattice.rules.piggyback:
        offers = np.frombuffer(solved, "<f4", offset=expected.nbytes).reshape(lattice.movers, lattice.size, -1)
        before, after = np.triu_indices(lattice.size, 1)
        spans = list(map(lattice.span, range(lattice.blocks_per_axis)))
        for seat, takers in product(range(lattice.movers), spans):
            found = offers[seat, takers]
            stored = np.zeros((len(found), lattice.size, lattice.size, lattice.rules.dice_set.full))
            for bankers in spans:  # only the blocks in which a score rises are stored
                stored[:, bankers, : bankers.stop] = table.offers(seat, (takers, bankers, slice(bankers.stop)))
            largest = max(largest, np.abs(found - stored[:, after, before].reshape(found.shape)).max(initial=0))
    return largest


def solved_by_looped_pass(games, folder):
    configs = [write_config(folder / str(number), rules=game) for number, game in enumerate(games)]
    done = subprocess.run([sys.executable, solve_looped.__file__, *configs], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [StoredTable.open(config.with_name("table.zarr")) for config in configs]


def small_preset(name):
    rules = rules_of(name)
    return {"preset": name, "target": 1000} | ({"penalty": {"floor": -200}} if rules.penalty else {})


@pytest.mark.parametrize(
    "games",
    [
        pytest.param(
            [*map(small_preset, TO_A_TARGET), *MIXES[:6]], id="presets and mixes 0 to 5", marks=pytest.mark.slow
        ),
        pytest.param([*MIXES[6:23], *MIXES[24:]], id="the other mixes", marks=pytest.mark.slow),
        pytest.param([MIXES[23]], id="mix 23", marks=pytest.mark.full_size),
    ],
)
def test_small_tables_are_equal(games, tmp_path):
    differences = list(map(largest_difference, solved_by_looped_pass(games, tmp_path)))
    print(f"the largest difference is {max(differences):.1e}")
    assert [pair for pair in zip(differences, games, strict=True) if not pair[0] <= TOLERANCE] == []


@pytest.mark.slow
@pytest.mark.parametrize("seed", sorted({*range(int(os.environ.get("FARKLE_HARSH_MIXES", "8"))), 18}))
def test_a_harsh_penalty_gives_the_same_table_or_the_same_refusal(seed, tmp_path):
    rules = harsh_mix(seed)
    if attempt("solve", write_config(tmp_path, rules=rules), "--workers", 1).status:
        with pytest.raises(AssertionError, match="over 10,000,000 turns"):
            in_worker(SOLVE, rules_of(rules).model_dump(mode="json"))
        return
    largest = largest_difference(StoredTable.open(tmp_path / "table.zarr"))
    print(f"the largest difference is {largest:.1e}")
    assert largest <= TOLERANCE


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        {"preset": "minimal", "target": 1000, "dice": 5, "min_bank": 5000, "dice_sets": "odd/even"},
        {"preset": "high-stakes", "target": 1000, "opening": 0, "last_die_tries": 6},
    ],
    ids=["rare banks", "standoffs"],
)
def test_a_long_game_without_a_penalty_gives_the_same_table(rules, solved):
    assert largest_difference(solved(rules=rules)) <= TOLERANCE


@pytest.mark.parametrize("name", slow_or_full_size(TO_A_TARGET, longest=["facebook", "zilch"]))
def test_a_presets_whole_table_is_equal(name, solved):
    largest = largest_difference(solved(rules=name))
    print(f"{name}: the largest difference is {largest:.1e}")
    assert largest <= TOLERANCE


BADGE_CASES = json.loads((Path(__file__).parents[1] / "badge-reference-values.json").read_text())["cases"]

BADGE_ODDS = """(cases) => cases.flatMap(({ json, odds }) => {
  const rules = rulesFrom(json);
  const [{ pairs }, { side }] = [solveExactly(rules, null, () => {}), latticeOf(rules)];
  return odds.map(({ scores, mover, uses }) => {
    const [own, other] = scores.map((score, later) => {
      const spent = rules.badges[(mover - 1 + later) % 2].uses - uses[later];
      return pairIndex(rules, { score, farkles: 0, onBoard: true, spent });
    });
    return pairs[((mover - 1) * side + own) * side + other];
  });
})"""


@pytest.mark.slow
def test_badges_give_the_reference_values():
    cases = [{"json": rules_of(case["rules"]).model_dump(mode="json"), "odds": case["odds"]} for case in BADGE_CASES]
    expected = [odds["win"][0] for case in BADGE_CASES for odds in case["odds"]]
    assert in_worker(BADGE_ODDS, cases) == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.full_size
@pytest.mark.parametrize("case", BADGE_CASES, ids=lambda case: case["name"])
def test_a_whole_table_with_badges_is_equal(case, solved):
    largest = largest_difference(solved(rules=case["rules"]))
    print(f"{case['name']}: the largest difference is {largest:.1e}")
    assert largest <= TOLERANCE


@pytest.mark.parametrize("change", ["push('newWord')", "pop()"])
def test_a_word_of_the_program_that_only_one_side_knows_is_an_error(change):
    solve = f"(json) => (LIMITS.programWords.{change}, solveRoughly(rulesFrom(json)))"
    with pytest.raises(AssertionError, match=r"disagree about (newWord|chancesFromGain)\n"):
        in_worker(solve, rules_of(small_preset("standard")).model_dump(mode="json"))


def test_the_size_of_a_solve_is_judged_before_any_is_begun():
    games = {
        "facebook": "facebook",
        "high-stakes": "high-stakes",
        "too many offers": {"preset": "high-stakes", "target": 20000},
        "too long": {"preset": "facebook", "target": 40000},
        "uses": {"preset": "kcd", "target": 8000, "badges": "gold-resurrection/gold-fortune"},
        "too many uses": {"preset": "kcd", "target": 30000, "badges": "gold-resurrection/gold-doppelganger"},
    }
    judge = "(games) => games.map((json) => sizeOfSolve(rulesFrom(json)).isTooLarge)"
    found = in_worker(judge, [rules_of(game).model_dump(mode="json") for game in games.values()])
    assert found == [False, False, True, True, False, True]
