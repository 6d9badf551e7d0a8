"""Under node: the page's values in games of rounds and play-offs, and its advice to a player who is alone."""

import json
from pathlib import Path

import pytest
from support.games import rules_of
from support.page_scripts import in_page, in_worker, position_of

from farkle.companion.site import exported_files
from farkle.game.turn_state import TurnState
from farkle.kernels.game import STEP, Seat, newcomer
from farkle.kernels.solve.solitaire import best_solitaire

CASES = json.loads((Path(__file__).parents[1] / "ending-reference-values.json").read_text())["cases"]
THREE_ROUNDS = {"preset": "standard", "ending": "rounds", "rounds": 3, "opening": 0, "target": 2000}

ADVISE = """async (questions) => {
  const answers = [];
  for (const { json, position, roll } of questions) {
    const rules = rulesFrom(json);
    await prepareAdvice(rules, () => {}, position.seats.length);
    answers.push({ ...(await adviceFor({ rules, ...position }, roll)), version: adviceSource.status.version });
  }
  return answers;
}"""


def question(written, *seats, roll="", mover=0, turn=0):
    rules = rules_of(written)
    position = position_of(TurnState(rules, seats, turn, rules.dice, mover=mover))
    return {"json": rules.model_dump(mode="json"), "position": position, "roll": roll}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_reference_values(case):
    rules, questions = rules_of(case["rules"]), []
    for odds in case["odds"]:
        mover, farkles = odds.get("mover", 1) - 1, odds.get("farkles", [0, 0])
        seats = [
            Seat(score, farkles[later], turns=odds.get("round", 1) - 1 + (mover + later > 1))
            if score
            else newcomer(rules)
            for later, score in enumerate(odds["scores"])
        ]
        questions.append(question(case["rules"], *seats, mover=mover))
    for odds, page in zip(case["odds"], in_page(ADVISE, questions), strict=True):
        assert page["exact"]
        assert page["chances"] == pytest.approx(odds["win"], abs=1e-6)


@pytest.mark.parametrize("players", [1, 2])
def test_another_target_needs_no_other_solve(players):
    seats = [Seat(0)] * players
    low, high = in_page(ADVISE, [question(THREE_ROUNDS | {"target": target}, *seats) for target in (1000, 3000)])
    assert low["version"] == high["version"]
    assert low["chances"][0] > high["chances"][0] + 0.3 if players == 1 else low["chances"] == high["chances"]


@pytest.mark.parametrize(
    "wanted", ["medianScore(rulesFrom(short))", "checkedSetup({ ...blankSetup(), isAlone: false })"]
)
def test_nothing_waits_for_the_median_of_rules_that_were_left(wanted):
    call = f"""async ([long, short]) => {{
      const left = medianScore(rulesFrom(long)).catch((error) => error.message);
      await {wanted};
      return left;
    }}"""
    both = [rules_of(THREE_ROUNDS | {"rounds": rounds}).model_dump(mode="json") for rounds in (10, 1)]
    assert in_page(call, both) == "its worker stopped"


def test_the_median_is_the_last_score_that_is_reached_half_the_time():
    median = in_page("(json) => medianScore(rulesFrom(json))", rules_of(THREE_ROUNDS).model_dump(mode="json"))
    reached, beyond = in_page(
        ADVISE, [question(THREE_ROUNDS | {"target": median + more}, Seat(0)) for more in (0, STEP)]
    )
    assert reached["chances"][0] >= 0.5 > beyond["chances"][0]


@pytest.mark.slow
@pytest.mark.parametrize("changes", [{}, {"roll_hot_dice": True, "min_bank": 350}, {"secure_straight": True}])
def test_once_the_score_to_beat_is_decided_each_turn_is_played_for_points(changes):
    written = THREE_ROUNDS | changes | {"penalty": None}
    mean = best_solitaire(rules_of(written)).points_per_turn
    questions = [
        question(written, Seat(2000, turns=1)),
        question(written | {"target": 50_000}, Seat(500, turns=1)),
        question(written, Seat(1950, turns=1)),
        question(written, Seat(2000, turns=2), roll="115234"),
    ]
    passed, hopeless, still_open, rolled = in_page(ADVISE, questions)
    assert (passed["forPoints"], passed["chances"]) == ("passed", [1])
    assert hopeless["forPoints"] == "out-of-reach"
    assert [passed["meanScore"], hopeless["meanScore"]] == pytest.approx([2000 + 2 * mean, 500 + 2 * mean], abs=1e-4)
    assert not {"forPoints", "meanScore"} & set(still_open)
    scores = [move["meanScore"] for move in rolled["moves"]]
    assert scores == sorted(scores, reverse=True)
    assert rolled["meanScore"] == scores[0] > 2250
    assert (rolled["moves"][0]["then"], rolled["moves"][0]["share"]) == ("roll", 1)


def test_a_score_that_a_penalty_can_still_undo_is_not_passed():
    written = {"preset": "facebook-rounds", "target": 3000}
    safe, at_risk = in_page(ADVISE, [question(written, Seat(3000, farkles, turns=9)) for farkles in (1, 2)])
    assert (safe["forPoints"], at_risk.get("forPoints")) == ("passed", None)


def test_dice_that_win_at_once_add_no_points():
    script = "({ json, ...asked }) => REQUESTS.advise(rulesFrom(json), asked)"
    written = THREE_ROUNDS | {"dice": 5, "scoring": {"five_of_a_kind": "win"}, "preset": "five-dice"}
    without = written | {"scoring": {"five_of_a_kind": None}}
    wins, plain = (in_worker(script, question(rules, Seat(2000, turns=2)))["meanScore"] for rules in (written, without))
    assert plain - 10 < wins < plain


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "shipped"), [({"ending": "rounds", "rounds": 2}, 0), ({"ending": "play-off"}, 1)])
def test_an_export_leaves_a_game_of_rounds_to_the_page(ending, shipped, solved):
    files = exported_files({"house": solved(rules={"target": 200, "dice": 5, "scoring": {"one": 50}} | ending)})
    assert sum("/tables/" in path for path in files) == shipped
