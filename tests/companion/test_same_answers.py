"""The page's scripts, run under node, give the Python code's chances, and refuse the same moves."""

import random
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
import pytest
from support.games import EVERY_RULE, rules_of
from support.marks import slow_or_full_size
from support.page_scripts import in_worker, position_of, signs
from support.random_rules import ending_mix
from support.rounded import RoundedTable

from farkle.advice import estimate
from farkle.advice.estimate import needs_no_table
from farkle.advice.moves import advise, advise_on_offer, odds
from farkle.companion.data import table_script
from farkle.companion.offers import EDGE_UNIT
from farkle.game.checks import checked, least_turn
from farkle.game.turn_state import TurnState
from farkle.kernels.game import MAX_SEATS, STEP, Offer, Seat, Situation, ending_of, newcomer, rerolls_are_estimated
from farkle.pipeline.config import PRESETS
from farkle.pipeline.store import WarmTable

TOLERANCE = 1e-6
SHALLOW = {"penalty": {"floor": -200}}
PENALTY = {"farkles": 2, "points": 200, "floor": -200}
FIVE = {
    "preset": "five-dice",
    "target": 1500,
    "scoring": {"full_house": 750, "five_of_a_kind": ["win", 400, 600, 800, 1000, 1200]},
}
SMALL = {
    "facebook": {"preset": "facebook", "target": 1000, **SHALLOW},
    "five-dice": {"preset": "five-dice", "target": 2000},
    "french-5000": {"preset": "french-5000", "target": 2000},
    "greed": {"preset": "greed", "target": 2000},
    "wild": FIVE | {"wild_jokers": True, "dice_sets": "devils-head:2", "scoring": {"custom": {"aabb": 250}}},
    "facebook-rounds": {"preset": "facebook-rounds", "rounds": 3},
    "go-farkle": {"preset": "go-farkle", "target": 2000, "score_cap": 4750},
    "high-stakes": {"preset": "high-stakes", "target": 2000},
    "kcd": {"preset": "kcd", "target": 2000},
    "minimal": {"preset": "minimal", "target": 2000},
    "secure-straight": {"preset": "secure-straight", "target": 2000},
    "standard": {"preset": "standard", "target": 2000},
    "zilch": {"preset": "zilch", "target": 1000, **SHALLOW},
    "every-rule": EVERY_RULE["rules"],
    "every-rule-at-once": EVERY_RULE["rules"] | {"ending": "immediate"},
    "every-rule-equal-turns": EVERY_RULE["rules"] | {"ending": "equal-turns"},
    "exact-target": FIVE | {"ending": "exact-target", "min_bank": 200, "roll_hot_dice": True, "penalty": PENALTY},
    "offers": FIVE | {"piggyback": True},
    "offers-exact-target": FIVE | {"ending": "exact-target", "piggyback": True},
    "offers-equal-turns": FIVE | {"ending": "equal-turns", "piggyback": True, "must_catch_up": True, "score_cap": 2500},
    "unlike-jokers": {"preset": "kcd", "target": 1500, "dice_sets": "odd,devils-head:2,odd/lucky:2"},
    "unlike-final-round": {"preset": "standard", "target": 1500, "dice_sets": "odd:2,pie/devils-head"},
    "unlike-every-rule": EVERY_RULE["rules"]
    | {"target": 600, "ending": "equal-turns", "dice_sets": "devils-head/even:6"},
    "remembers": FIVE | {"extend_sets": True, "confirm": {"after": "triples", "points": 150}, "last_die_tries": 3},
    "two-fives": FIVE | {"two_fives": True, "bank_with_dice": 3, "last_die_tries": 2, "dice_sets": "even:2"},
    "mixed": FIVE | {"dice_sets": "even,devils-head,even"},
    "mixed-exact-target": FIVE | {"ending": "exact-target", "dice_sets": "odd:2/devils-head:5"},
    "mixed-offers": FIVE | {"piggyback": True, "dice_sets": "even:2"},
}


ASK = """async ({ json, positions, solves }) => {
  const rules = rulesFrom(json);
  await REQUESTS.open(rules, solves ? REQUESTS.solve(rules, {}, () => {}) : { sent: document.currentScript.table });
  const answers = [];
  for (const { roll, ...position } of positions) {
    const state = { rules, ...position };
    const refused = (roll ? holdsOf(state, roll) : []).flatMap((hold) =>
      ["roll", "bank"].filter((then) => obstacle(state, hold, then)).map((then) => [hold.marks, then]),
    );
    const before = await REQUESTS.advise(rules, { position, roll: "" });
    answers.push({ before, after: roll ? await REQUESTS.advise(rules, { position, roll }) : before, refused });
  }
  return answers;
}"""


def ask_page(rules, questions, table=None):
    """Put turns, each with a roll or none, to the page's adviser. Without a table it solves its own."""
    positions = [position_of(state) | {"stays": state.stays, "roll": signs(roll)} for state, roll in questions]
    shipped = ["const document = { currentScript: {} };", table_script(table)] if table else []
    return in_worker(ASK, {"json": rules.model_dump(mode="json"), "positions": positions, "solves": not table}, shipped)


def random_roll(rng, dice_set, hand, weights):
    """Draw any faces, a straight or dice all alike, by these weights."""
    kinds = dice_set.in_order(hand)
    (sides,) = rng.choices([rng.choices(range(6), k=6), range(6), [rng.randrange(6)] * 6], weights)
    return tuple(dice_set.marks(kind)[side] for kind, side in zip(kinds, sides, strict=False))


def random_situation_in_rounds(rng, rules, count):
    """Draw a round, half of the time the last, and scores that are near each other and the target, often with ties."""
    mover, turns = rng.randrange(count), rng.choice([rules.rounds - 1, rng.randrange(rules.rounds)])
    seats, spread = [], rng.choice([3, rules.target // STEP + 3])
    for later in range(count):
        had, score = (
            turns + (mover + later >= count),
            max(rules.opening, rules.min_bank, STEP) + STEP * rng.randrange(spread),
        )
        seat = newcomer(rules)
        if had and rng.random() < 0.8:
            seat = Seat(score, min(rng.randrange(rules.farkle_counts), had))
        seats.append(seat._replace(turns=had))
    return Situation(rules, tuple(seats), mover=mover)


def random_situation(rng, layout, count):
    """Draw seats from all over, or bunched together; a third of the time in the final round, often with ties."""
    if layout.rules.rounds:
        return random_situation_in_rounds(rng, layout.rules, count)
    rules, size = layout.rules, layout.lattice.size
    lowest = rng.choice([0, 0, rng.randrange(size)])
    seats = [layout.lattice.seat_at(rng.randrange(lowest, size)) for _ in range(count)]
    seats = [seat._replace(farkles=rng.randrange(rules.farkle_counts) * seat.on_board) for seat in seats]
    if rng.random() < 0.2:
        seats[rng.randrange(count)] = newcomer(rules)
    ending = ending_of(rules)
    mover = rng.randrange(rules.movers(count))
    if rules.most_uses:
        uses = Situation(rules, tuple(seats), mover=mover).uses
        seats = [seat._replace(spent=rng.randint(0, most)) for seat, most in zip(seats, uses, strict=True)]
    if ending.has_final_round:
        high = [Seat(rules.capped(rules.target + STEP * rng.choice([0, 1, rng.randrange(80)]))) for _ in range(2)]
        first_to_have_played = count - mover if ending.equal_turns else 1
        if rng.random() < 1 / 3 and first_to_have_played < count:
            began = rng.randrange(first_to_have_played, count)
            seats[began:] = [high[0], *(rng.choice([*high, seat]) for seat in seats[began + 1 :])]
            if ending.is_play_off:  # the mover may have led before
                seats[0] = rng.choice(
                    [seats[0], Seat(max(high[0].score - STEP * rng.randint(1, 9), rules.target - STEP))]
                )
        if rules.secure_straight and rng.random() < 0.1:  # carried there in mid-turn
            seats[0] = rng.choice(high)
    return Situation(rules, tuple(seats), mover=mover)


def random_question(rng, situation):
    """Draw an offer, or a turn total and a roll. Rare rolls, such as straights and six of a kind, come often."""
    rules, seats, mover = situation.rules, situation.seats, situation.mover
    own, graph = situation.own_rules, situation.graph
    full = situation.dice_set.full
    hand, turn = full, 0
    if seats[0].may_piggyback(rules) and seats[-1].score and rng.random() < 0.3:
        total = min(STEP * rng.randint(1, rng.choice([10, 60])), seats[-1].score)
        offer = Offer(total, rng.choice([state for state in graph.every if graph.may_bank(state)]))
        return checked(TurnState(rules, seats, turn, hand, mover=mover, offer=offer)), ()
    if rng.random() < 0.75:
        hand = rng.choice([hand, *(hand for hand in range(1, full + 1) if least_turn(own, hand))])
        turn = rules.capped(least_turn(own, hand) + STEP * rng.randrange(rng.choice([6, 20, 20, 90])))
    if turn >= (situation.ending.to_hit(seats[0].score) or np.inf) and not rules.piggyback:
        hand, turn = full, 0
    roll = random_roll(rng, situation.dice_set, hand, [8, 1, 1])
    state = TurnState(rules, seats, turn, hand, mover=mover)
    if turn:
        memory = rng.choice([memory for same, memory in graph.states if same == hand])
        state = replace(state, memory=memory, misses=rng.randrange(state.tries_left))
    return checked(state), roll


@pytest.fixture
def final_rounds_remembered(monkeypatch):
    """Have Python work each final round out once, since that takes it up to seconds."""
    work, found = estimate.long_final_round, {}

    def remembered(*arguments):
        key = tuple(each.tobytes() if isinstance(each, np.ndarray) else each for each in arguments)
        if key not in found:
            found[key] = work(*arguments)
        return found[key]

    monkeypatch.setattr(estimate, "long_final_round", remembered)


def largest_difference(table, seat_counts, questions_each, *, page_solves=False):
    """Hold the page to Python on seeded positions, and give the largest difference of any chance.

    A set of scores is drawn for each of `seat_counts`, and for each set so many questions. Unless the page
    solves its own table, Python is given offers that are rounded as an export's are,
    and for two players the unrounded ones must be as near as rounding allows.
    """
    unrounded, rng = WarmTable(table.location, table.layout), random.Random(11)
    rules = table.layout.rules
    page_solves = page_solves or bool(rules.rounds)  # it is sent no table of rounds
    table = unrounded if page_solves else RoundedTable(table.location, table.layout)
    situations = [random_situation(rng, table.layout, count) for count in seat_counts]
    questions = [random_question(rng, situation) for situation in situations for _ in range(questions_each)]
    answers = ask_page(rules, questions, None if page_solves else unrounded)
    largest = 0.0
    for (state, roll), page in zip(questions, answers, strict=True):
        advice = advise(table, state, roll) if roll else advise_on_offer(table, state)
        where = (state.seats, state.mover, state.turn, state.hand, state.offer, roll)
        moves = {(move.hold.faces, move.then, move.turn): move for move in advice.moves}
        ranked = [(tuple(move["hold"]["marks"]), move["then"], move["turn"]) for move in page["after"]["moves"]]
        every = {(hold.faces, then) for hold in state.holds(roll) for then in ("roll", "bank")}
        assert sorted(ranked) == sorted(moves), where
        assert {(tuple(marks), then) for marks, then in page["refused"]} == every - {key[:2] for key in moves}, where
        is_rounded = rules.piggyback and not page_solves and not needs_no_table(state)
        assert page["after"]["estimatesRerolls"] == rerolls_are_estimated(rules), where
        assert page["before"]["exact"] == page["after"]["exact"] == (advice.exact and not is_rounded), where
        if is_rounded and advice.exact:
            assert page["before"]["chances"] == pytest.approx(odds(unrounded, state), abs=EDGE_UNIT / 8), where
        best = next(iter(moves if page["after"].get("forPoints") else ranked), None)
        pairs = [
            ([move["risk"] for move in page["after"]["moves"]], [moves[key].farkle_risk for key in ranked]),
            (page["before"]["chances"], odds(table, state)),
            (page["after"]["chances"], moves[best].chances if moves else advice.on_next_try or advice.after_farkle),
            ([move["win"] for move in page["after"]["moves"]], [moves[key].win for key in ranked]),
        ]
        if not page["after"].get("forPoints"):  # the order
            pairs.append(([move["win"] for move in page["after"]["moves"]], [move.win for move in advice.moves]))
        difference = max(abs(a - b) for got, expected in pairs for a, b in zip(got, expected, strict=True))
        assert difference <= TOLERANCE, where
        largest = max(largest, difference)
    return largest


def test_every_preset_has_a_small_game():
    assert set(PRESETS) <= set(SMALL)


# Python compiles a pass for each scoring and number of seats, and a final round costs it the square of that number.
QUICK_SEAT_COUNTS = {
    "standard": [2, 3] * 5 + [8],
    "every-rule-equal-turns": [2] * 5 + [3],
    "offers-equal-turns": [2, 3] * 6,
    "unlike-jokers": [2] * 8,
    "unlike-final-round": [2] * 10,
    "remembers": [2, 3] * 8,
    "two-fives": [2, 3] * 6 + [5],
    "mixed-exact-target": [2] * 8,
    "mixed-offers": [2, 3] * 4,
}


@pytest.mark.slow
@pytest.mark.usefixtures("final_rounds_remembered")
@pytest.mark.parametrize("name", QUICK_SEAT_COUNTS)
def test_chances_and_refusals_at_a_small_target(name, solved):
    assert largest_difference(solved(rules=SMALL[name]), QUICK_SEAT_COUNTS[name], 5) <= TOLERANCE


@pytest.mark.usefixtures("final_rounds_remembered")
@pytest.mark.parametrize(
    "name",
    slow_or_full_size(
        [name for name in SMALL if name not in PRESETS], longest=["wild", "remembers", "unlike-every-rule"]
    ),
)
def test_chances_and_refusals_under_mixed_rules(name, solved):
    table = solved(rules=SMALL[name])
    seat_counts = [2, 3, 4] * 4 if table.layout.rules.secure_straight else [*range(2, MAX_SEATS + 1)] * 5
    largest = largest_difference(table, [2] * 35 if table.layout.rules.has_unlike_seats else seat_counts, 10)
    print(f"{name}: the largest difference is {largest:.1e}")
    assert largest <= TOLERANCE


@pytest.mark.usefixtures("final_rounds_remembered")
@pytest.mark.parametrize(
    "name", slow_or_full_size(PRESETS, longest=set(PRESETS) - {"french-5000", "greed", "kcd", "minimal"})
)
def test_chances_and_refusals_on_2000_positions(name, solved):
    table = solved(rules=name)
    rules = table.layout.rules
    questions_each = 50 if rules.secure_straight else 25 if ending_of(rules).has_final_round or rules.rounds else 1
    most_seats = 4 if rules.rounds else MAX_SEATS  # a last round of eight takes seconds for each position
    seat_counts = islice(cycle(range(2, most_seats + 1)), 2000 // questions_each)
    largest = largest_difference(table, seat_counts, questions_each)
    print(f"{name}: the largest difference is {largest:.1e}")
    assert largest <= TOLERANCE


@pytest.mark.slow
@pytest.mark.parametrize("name", ["offers-equal-turns", "remembers", "mixed-offers"])
def test_chances_and_refusals_from_the_pages_own_table(name, solved):
    assert largest_difference(solved(rules=SMALL[name]), [2] * 12, 5, page_solves=True) <= TOLERANCE


@pytest.mark.parametrize("seed", slow_or_full_size(range(24), longest=set(range(24)) - {1, 2, 7}))
def test_rounds_and_play_offs_from_the_pages_own_table(seed, solved):
    table = solved(rules=ending_mix(seed))
    seat_counts = [2] * 10 if table.layout.rules.has_unlike_seats else [2, 3, 4] * 5
    largest = largest_difference(table, seat_counts, 3, page_solves=True)
    if table.layout.rules.rounds and not table.layout.rules.has_unlike_seats:
        largest = max(largest, largest_difference(solved(rules=ending_mix(seed), players=1), [1] * 15, 3))
    print(f"mix {seed}: the largest difference is {largest:.1e}")
    assert largest <= TOLERANCE


@pytest.mark.slow
def test_a_play_off_from_pythons_table(solved):
    assert largest_difference(solved(rules=ending_mix(2)), [2, 3] * 5, 3) <= TOLERANCE


BADGE_GAMES = {
    "revive-bank": {"badges": "silver-resurrection/tin-warlord", "dice_sets": "odd:2/ordinary", "min_bank": 250},
    "double-change": {"badges": "silver-doppelganger/gold-transmutation", "dice_sets": "ordinary/devils-head,pie"},
    "rerolls": {"badges": "silver-fortune/gold-swap-out", "dice": 5, "dice_sets": "odd/ordinary", "opening": 300},
    "jokers": FIVE
    | {"ending": "immediate", "target": 600, "badges": "silver-balatro/gold-headstart", "dice_sets": "devils-head:2"},
    "scoring": {"badges": "carpenter/emperor", "dice_sets": "devils-head"},
    "estimated": {"badges": "none/gold-fortune", "dice": 5, "dice_sets": "ordinary/3-1-1-1-7-3,11-2-3-5-2-1:2"},
}


@pytest.mark.parametrize("name", slow_or_full_size(BADGE_GAMES, longest=["estimated"]))
def test_badges_give_the_same_table_moves_and_chances(name, solved):
    table = solved(rules={"preset": "kcd", "target": 800} | BADGE_GAMES[name])
    assert largest_difference(table, [2] * 30, 4) <= TOLERANCE
    assert largest_difference(table, [2] * 10, 2, page_solves=True) <= TOLERANCE


@pytest.mark.slow
def test_the_chances_are_the_same_while_some_dice_stay(solved):
    table = solved(rules={"preset": "kcd", "target": 800} | BADGE_GAMES["rerolls"])
    rules, rng, states = table.layout.rules, random.Random(5), []
    for mover in [0, 1] * 15:
        state, roll = random_question(rng, Situation(rules, (Seat(300), Seat(400)), mover=mover))
        for use in state.uses_on(roll)[-2:]:
            again = state.dice_set.hand_of(use.again)
            states.append(replace(state, seats=(Seat(300, spent=1), Seat(400)), hand=again, stays=use.showing))
    answers = ask_page(rules, [(state, ()) for state in states], table)
    assert sum(bool(state.stays) for state in states) > 20
    expected = [odds(table, state)[0] for state in states]
    assert [page["before"]["chances"][0] for page in answers] == pytest.approx(expected, abs=TOLERANCE)


def test_might_does_nothing_and_is_marked_unless_it_is_cancelled():
    script = """async ({ json, position }) => {
      const answers = [];
      for (const badges of [null, "tin-might/none", "tin-might/tin-defence"]) {
        const rules = rulesFrom({ ...json, badges });
        await REQUESTS.open(rules, REQUESTS.solve(rules, {}, () => {}));
        answers.push(await REQUESTS.advise(rules, { position, roll: "" }));
      }
      return answers;
    }"""
    rules = rules_of({"preset": "kcd", "target": 500})
    position = position_of(TurnState(rules, (Seat(0), Seat(0)), 0, 6))
    answers = in_worker(script, {"json": rules.model_dump(mode="json"), "position": position})
    assert [(page["exact"], page["ignoresMight"]) for page in answers] == [(True, False), (False, True), (True, False)]
    assert answers[1]["chances"] == pytest.approx(answers[0]["chances"], abs=TOLERANCE)


def test_a_certain_win_is_exactly_1_in_an_estimate():
    rules = rules_of({"preset": "kcd", "target": 500, "dice_sets": "1-0-0-0-2-0:3,1-0-0-0-6-0:3"})  # these always score
    state = TurnState(rules, (Seat(400), Seat(450), Seat(450)), 0, rules.dice_set.full)
    ((before, after, _),) = map(dict.values, ask_page(rules, [(state, (1, 5, 5, 15, 15, 15))]))
    assert (before["exact"], before["chances"], after["chances"]) == (False, [1, 0, 0], [1, 0, 0])
    assert {move["win"] for move in after["moves"] if move["then"] == "roll"} == {1}
