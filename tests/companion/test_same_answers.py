"""The page's scripts, run under node, give the Python code's chances, refusals and scores."""

import json
import random
import shutil
import subprocess
from importlib import resources
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pytest
from support.commands import require
from support.games import EVERY_RULE, rules_of
from support.rounded import RoundedTable

from farkle.advice import estimate
from farkle.advice.estimate import needs_no_table
from farkle.advice.moves import advise, advise_on_offer, odds
from farkle.companion.data import offer_script, table_script
from farkle.companion.offers import EDGE_UNIT
from farkle.game.checks import checked, least_turn
from farkle.game.engine import Decision, Game, IllegalMoveError, Reply, Roll, Total
from farkle.game.turn_state import TurnState
from farkle.kernels.game import (
    MAX_SEATS,
    STEP,
    Offer,
    Seat,
    Situation,
    ending_of,
    face_text,
    legal_holds,
    newcomer,
    opening_seats,
)
from farkle.pipeline.config import PRESETS
from farkle.pipeline.store import WarmTable
from farkle.text.announcements import announcements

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
    "mixed": FIVE | {"dice_sets": "even,devils-head,even"},
    "mixed-exact-target": FIVE | {"ending": "exact-target", "dice_sets": "odd:2/devils-head:5"},
    "mixed-offers": FIVE | {"piggyback": True, "dice_sets": "even:2"},
}


def ask_page(rules, table=None, **questions):
    """Put questions to the page's scripts. Keeping score takes no table."""
    node = shutil.which("node")
    require(node, "needs node on PATH")
    data = [offer_script({"asked": rules}), *([table_script(table)] if table else [])]
    asked = json.dumps({"folder": str(resources.files("farkle.companion") / "static"), "data": data, **questions})
    done = subprocess.run([node, Path(__file__).with_name("ask_page.js")], input=asked, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def signs(marks):
    return "".join(map(face_text, marks)).lower()


def as_kept(dice_set, roll, keep):
    """Name a hold as the page does. Where the dice differ, it is the roll with x for the dice that are left."""
    if not dice_set.is_mixed:
        return signs(keep)
    return "".join(signs([m]) if roll[: place + 1].count(m) <= keep.count(m) else "x" for place, m in enumerate(roll))


def random_roll(rng, dice_set, hand, weights):
    """Draw any faces, a straight or dice all alike, by these weights."""
    kinds = dice_set.in_order(hand)
    (sides,) = rng.choices([rng.choices(range(6), k=6), range(6), [rng.randrange(6)] * 6], weights)
    return tuple(dice_set.marks(kind)[side] for kind, side in zip(kinds, sides, strict=False))


def as_sent(seats):
    return [{"score": seat.score, "farkles": seat.farkles, "onBoard": seat.on_board} for seat in seats]


def offer_as_sent(offer):
    return offer and offer._asdict()


def random_situation(rng, layout, count):
    """Draw seats from all over, or bunched together; a third of the time in the final round, often with ties."""
    rules, size = layout.rules, layout.lattice.size
    lowest = rng.choice([0, 0, rng.randrange(size)])
    seats = [layout.lattice.seat_at(rng.randrange(lowest, size)) for _ in range(count)]
    seats = [seat._replace(farkles=rng.randrange(rules.farkle_counts) * seat.on_board) for seat in seats]
    if rng.random() < 0.2:
        seats[rng.randrange(count)] = newcomer(rules)
    ending = ending_of(rules)
    mover = rng.randrange(rules.movers(count))
    if ending.has_final_round:
        high = [Seat(rules.capped(rules.target + STEP * rng.choice([0, 1, rng.randrange(80)]))) for _ in range(2)]
        first_to_have_played = count - mover if ending.equal_turns else 1
        if rng.random() < 1 / 3 and first_to_have_played < count:
            began = rng.randrange(first_to_have_played, count)
            seats[began:] = [high[0], *(rng.choice([*high, seat]) for seat in seats[began + 1 :])]
        if rules.secure_straight and rng.random() < 0.1:  # carried there in mid-turn
            seats[0] = rng.choice(high)
    return Situation(rules, tuple(seats), mover=mover)


def random_question(rng, situation):
    """Draw an offer, or a turn total and a roll. Rare rolls, such as straights and six of a kind, come often."""
    rules, seats, mover = situation.rules, situation.seats, situation.mover
    own, graph = situation.own_rules, situation.graph
    hand, turn = graph.size, 0
    if seats[0].may_piggyback(rules) and seats[-1].score and rng.random() < 0.3:
        total = min(STEP * rng.randint(1, rng.choice([10, 60])), seats[-1].score)
        offer = Offer(total, rng.randint(1, graph.bankable))
        return checked(TurnState(rules, seats, turn, hand, mover=mover, offer=offer)), ()
    if rng.random() < 0.75:
        hand = rng.choice([hand, *(hand for hand in graph.every if least_turn(own, hand))])
        turn = rules.capped(least_turn(own, hand) + STEP * rng.randrange(rng.choice([6, 20, 20, 90])))
    if turn >= (situation.ending.to_hit(seats[0].score) or np.inf) and not rules.piggyback:
        hand, turn = graph.size, 0
    roll = random_roll(rng, situation.dice_set, hand, [8, 1, 1])
    return checked(TurnState(rules, seats, turn, hand, mover=mover)), roll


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


def largest_difference(table, seat_counts, questions_each):
    """Hold the page to Python on seeded positions, and give the largest difference of any chance.

    A set of scores is drawn for each of `seat_counts`, and for each set so many questions. Python is given offers
    that are rounded as the page's are, and for two players the unrounded ones must be as near as rounding allows.
    """
    unrounded, rng = WarmTable(table.location, table.layout), random.Random(11)
    table, rules = RoundedTable(table.location, table.layout), table.layout.rules
    situations = [random_situation(rng, table.layout, count) for count in seat_counts]
    questions = [random_question(rng, situation) for situation in situations for _ in range(questions_each)]
    sent = [
        {"seats": as_sent(state.seats), "mover": state.mover, "turn": state.turn, "hand": state.hand}
        | {"offer": offer_as_sent(state.offer), "roll": signs(roll)}
        for state, roll in questions
    ]
    largest = 0.0
    for (state, roll), page in zip(questions, ask_page(rules, unrounded, positions=sent)["positions"], strict=True):
        advice = advise(table, state, roll) if roll else advise_on_offer(table, state)
        where = (state.seats, state.mover, state.turn, state.hand, state.offer, roll)
        moves = {(move.hold.faces, move.then, move.turn): move for move in advice.moves}
        ranked = [(tuple(move["hold"]["marks"]), move["then"], move["turn"]) for move in page["after"]["moves"]]
        every = {(hold.faces, then) for hold in state.holds(roll) for then in ("roll", "bank")}
        assert sorted(ranked) == sorted(moves), where
        assert {(tuple(marks), then) for marks, then in page["refused"]} == every - {key[:2] for key in moves}, where
        is_rounded = rules.piggyback and not needs_no_table(state)
        assert page["before"]["exact"] == page["after"]["exact"] == (advice.exact and not is_rounded), where
        if is_rounded and advice.exact:
            assert page["before"]["chances"] == pytest.approx(odds(unrounded, state), abs=EDGE_UNIT / 8), where
        pairs = [
            (page["risks"], [moves[key].farkle_risk for key in ranked]),
            (page["before"]["chances"], odds(table, state)),
            (page["after"]["chances"], moves[ranked[0]].chances if moves else advice.after_farkle),
            ([move["win"] for move in page["after"]["moves"]], [moves[key].win for key in ranked]),
            ([move["win"] for move in page["after"]["moves"]], [move.win for move in advice.moves]),  # the order
        ]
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
    "exact-target": [2, 3] * 6,
    "kcd": [3, 4, 8] * 4,
    "offers": [2, 3] * 6,
    "offers-exact-target": [2, 3] * 6,
    "offers-equal-turns": [2, 3] * 6,
    "unlike-jokers": [2] * 8,
    "unlike-final-round": [2] * 10,
    "mixed": [2, 3] * 3 + [5],
    "mixed-exact-target": [2] * 8,
    "mixed-offers": [2, 3] * 4,
}


@pytest.mark.slow
@pytest.mark.usefixtures("final_rounds_remembered")
@pytest.mark.parametrize("name", QUICK_SEAT_COUNTS)
def test_chances_and_refusals_at_a_small_target(name, solved):
    assert largest_difference(solved(rules=SMALL[name]), QUICK_SEAT_COUNTS[name], 5) <= TOLERANCE


@pytest.mark.full_size
@pytest.mark.usefixtures("final_rounds_remembered")
@pytest.mark.parametrize("name", [name for name in SMALL if name not in PRESETS])
def test_chances_and_refusals_under_mixed_rules(name, solved):
    table = solved(rules=SMALL[name])
    seat_counts = [2, 3, 4] * 4 if table.layout.rules.secure_straight else [*range(2, MAX_SEATS + 1)] * 5
    largest = largest_difference(table, [2] * 35 if table.layout.rules.has_unlike_dice else seat_counts, 10)
    print(f"{name}: the largest difference is {largest:.1e}")
    assert largest <= TOLERANCE


@pytest.mark.full_size
@pytest.mark.usefixtures("final_rounds_remembered")
@pytest.mark.parametrize("name", PRESETS)
def test_chances_and_refusals_on_2000_positions(name, solved):
    table = solved(rules=name)
    rules = table.layout.rules
    questions_each = 50 if rules.secure_straight else 25 if ending_of(rules).has_final_round else 1
    seat_counts = islice(cycle(range(2, MAX_SEATS + 1)), 2000 // questions_each)
    largest = largest_difference(table, seat_counts, questions_each)
    print(f"{name}: the largest difference is {largest:.1e}")
    assert largest <= TOLERANCE


def seeded_game(rng, rules, players):
    """Play at random, illegal tries included. Gives the page's steps, and the engine's game after each or None.

    Some turns are ended by only a total or a farkle.
    """
    game, steps, expected = Game.start(rules, opening_seats(rules, players)), [], []

    def note(step, before, event, after):
        said = [made.kind for made in announcements(before, event, after, ["A"] * players)]
        seen = {"seats": as_sent(after.seats), "mover": after.mover, "turn": after.turn, "hand": after.hand}
        steps.append(step)
        expected.append(seen | {"offer": offer_as_sent(after.offer), "winners": list(after.winners), "said": said})

    def attempt(step, before, event):
        """Give the game after an event, or None if the engine refuses it."""
        try:
            after = before.after(event)
        except IllegalMoveError:
            steps.append(step)
            expected.append(None)
            return None
        note(step, before, event, after)
        return after

    while not game.winners:
        if rng.random() < 0.05:
            game = attempt({"kind": "reply", "takes": True}, game, Reply(True)) or game
        if rng.random() < 0.15:
            total = Total(STEP * rng.randrange(rng.choice([4, 20])), rng.randint(0, game.dice_set.full))
            game = attempt({"kind": "total", "points": total.total, "hand": total.hand}, game, total) or game
        elif rng.random() < (0.3 if rules.penalty else 0.05):
            game = attempt({"kind": "farkle", "roll": ""}, game, Roll(()))
        elif game.offer and rng.random() < 0.9:
            reply = Reply(rng.random() < 0.5)
            game = attempt({"kind": "reply", "takes": reply.take_offer}, game, reply)
        else:
            roll = random_roll(rng, game.dice_set, game.hand, [100, 6, 1])
            if game.offer or not game.state.holds(roll):
                game = attempt({"kind": "farkle", "roll": signs(roll)}, game, Roll(roll)) or game
                continue
            showing, game = game.after(Roll(roll)), None
            while not game:
                keep = rng.choice(legal_holds(showing.state.own_rules, roll)).faces
                decision, kept = Decision(keep, rng.choice(["roll", "bank"])), as_kept(showing.dice_set, roll, keep)
                step = {"kind": "move", "roll": signs(roll), "keep": kept, "then": decision.then}
                game = attempt(step, showing, decision)
    return {"seats": as_sent(opening_seats(rules, players)), "steps": steps}, expected


@pytest.mark.parametrize("name", SMALL)
def test_whole_games_score_as_the_engine_does(name):
    rules, rng = rules_of(SMALL[name]), random.Random(11)
    seat_counts = [2] * 35 if rules.has_unlike_dice else [*range(2, MAX_SEATS + 1)] * 5
    games, expected = zip(*(seeded_game(rng, rules, count) for count in seat_counts), strict=True)
    for by_page, by_engine in zip(ask_page(rules, games=games)["games"], expected, strict=True):
        for seen in filter(None, by_page):
            seen["said"] = [kind for kind in seen["said"] if kind != "keep"]
        assert by_page == by_engine
    met = {kind for game in expected for seen in filter(None, game) for kind in seen["said"]}
    due = {"penalty": rules.penalty, "secure-straight": rules.secure_straight, "offer": rules.piggyback, "win": True}
    assert {kind for kind, applies in due.items() if applies} <= met
