"""The page's scripts, run under node, give the Python code's chances, refusals and scores."""

import json
import random
import shutil
import subprocess
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pytest
from support.commands import farkle, require
from support.games import EVERY_RULE

from farkle.advice import estimate
from farkle.advice.moves import advise, odds
from farkle.game.checks import checked, least_turn
from farkle.game.engine import Decision, Game, IllegalMoveError, Roll
from farkle.game.turn_state import TurnState
from farkle.kernels.game import (
    MAX_SEATS,
    STEP,
    Seat,
    distinct_rolls,
    ending_of,
    hands_of,
    legal_holds,
    newcomer,
    opening_seats,
)
from farkle.pipeline.config import PRESETS
from farkle.pipeline.store import WarmTable
from farkle.text.announcements import announcements

TOLERANCE = 1e-6
SHALLOW = {"penalty": {"floor": -200}}
SMALL = {
    "facebook": {"preset": "facebook", "target": 1000, **SHALLOW},
    "go-farkle": {"preset": "go-farkle", "target": 2000, "score_cap": 4750},
    "kcd": {"preset": "kcd", "target": 2000},
    "minimal": {"preset": "minimal", "target": 2000},
    "secure-straight": {"preset": "secure-straight", "target": 2000},
    "standard": {"preset": "standard", "target": 2000},
    "zilch": {"preset": "zilch", "target": 1000, **SHALLOW},
    "every-rule": EVERY_RULE["rules"],
    "every-rule-at-once": EVERY_RULE["rules"] | {"ending": "immediate"},
}


def ask_page(table, folder, **questions):
    """Export a table, and put questions to the exported scripts."""
    node = shutil.which("node")
    require(node, "needs node on PATH")
    farkle("export", folder, "--table", table.location)
    asked = json.dumps({"folder": str(folder / "companion"), **questions})
    done = subprocess.run([node, Path(__file__).with_name("ask_page.js")], input=asked, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def digits(faces):
    return "".join(map(str, faces))


def as_sent(seats):
    return [{"score": seat.score, "farkles": seat.farkles, "onBoard": seat.on_board} for seat in seats]


def random_seats(rng, layout, count):
    """Draw seats from all over, or bunched together; a third of the time in the final round, often with ties."""
    rules, size = layout.rules, layout.lattice.size
    lowest = rng.choice([0, 0, rng.randrange(size)])
    seats = [layout.lattice.seat_at(rng.randrange(lowest, size)) for _ in range(count)]
    seats = [seat._replace(farkles=rng.randrange(rules.farkle_counts) * seat.on_board) for seat in seats]
    if rng.random() < 0.2:
        seats[rng.randrange(count)] = newcomer(rules)
    if ending_of(rules).has_final_round:
        high = [Seat(rules.capped(rules.target + STEP * rng.choice([0, 1, rng.randrange(80)]))) for _ in range(2)]
        if rng.random() < 1 / 3:
            began = rng.randrange(1, count)
            seats[began:] = [high[0], *(rng.choice([*high, seat]) for seat in seats[began + 1 :])]
        if rules.secure_straight and rng.random() < 0.1:  # carried there in mid-turn
            seats[0] = rng.choice(high)
    return tuple(seats)


def random_question(rng, rules, seats):
    """Draw a turn total and a roll. Rare rolls, such as straights and six of a kind, come often."""
    dice, turn = rules.dice, 0
    if rng.random() < 0.75:
        dice = rng.choice([rules.dice, *(hand for hand in hands_of(rules).every if least_turn(rules, hand))])
        turn = rules.capped(least_turn(rules, dice) + STEP * rng.randrange(rng.choice([6, 20, 20, 90])))
    rare = [tuple(range(1, dice + 1)), (rng.randint(1, 6),) * dice, rng.choice(list(distinct_rolls(dice)))[0]]
    roll = rng.choice([*rare, *(tuple(rng.choices(range(1, 7), k=dice)) for _ in range(7))])
    return checked(TurnState(rules, seats, turn, dice)), roll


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


def largest_difference(table, folder, seat_counts, questions_each):
    """Hold the page to Python on seeded positions, and give the largest difference of any chance.

    A set of scores is drawn for each of `seat_counts`, and for each set so many turn totals with a roll.
    """
    table, rng = WarmTable(table.location, table.layout), random.Random(11)
    rules, score_sets = table.layout.rules, [random_seats(rng, table.layout, count) for count in seat_counts]
    questions = [random_question(rng, rules, seats) for seats in score_sets for _ in range(questions_each)]
    sent = [
        {"seats": as_sent(state.seats), "turn": state.turn, "dice": state.dice, "roll": digits(roll)}
        for state, roll in questions
    ]
    largest = 0.0
    for (state, roll), page in zip(questions, ask_page(table, folder, positions=sent)["positions"], strict=True):
        advice, where = advise(table, state, roll), (state.seats, state.turn, roll)
        moves = {(digits(move.hold.faces), move.then): move for move in advice.moves}
        ranked = [(move["hold"]["keep"], move["then"]) for move in page["after"]["moves"]]
        every = {(digits(hold.faces), then) for hold in legal_holds(rules, roll) for then in ("roll", "bank")}
        assert sorted(ranked) == sorted(moves), where
        assert set(map(tuple, page["refused"])) == every - set(moves), where
        assert [move["turn"] for move in page["after"]["moves"]] == [moves[key].turn for key in ranked], where
        assert page["before"]["exact"] == page["after"]["exact"] == advice.exact, where
        pairs = [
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


@pytest.mark.slow
@pytest.mark.usefixtures("final_rounds_remembered")
@pytest.mark.parametrize("name", SMALL)
def test_chances_and_refusals_at_a_small_target(name, solved, tmp_path):
    # Python compiles a pass for each number of seats, and a final round costs it the square of that number.
    seat_counts = {"standard": [2, 3, 4, 8], "kcd": [2, 8], "go-farkle": [2, 4]}.get(name, [2, 3])
    largest_difference(solved(rules=SMALL[name]), tmp_path, [*seat_counts, *seat_counts[:2] * 5], 5)


@pytest.mark.full_size
@pytest.mark.usefixtures("final_rounds_remembered")
@pytest.mark.parametrize("name", PRESETS)
def test_chances_and_refusals_on_2000_positions(name, solved, tmp_path):
    table = solved(rules=name)
    rules = table.layout.rules
    questions_each = 50 if rules.secure_straight else 25 if ending_of(rules).has_final_round else 1
    seat_counts = islice(cycle(range(2, MAX_SEATS + 1)), 2000 // questions_each)
    print(f"{name}: the largest difference is {largest_difference(table, tmp_path, seat_counts, questions_each):.1e}")


def seeded_game(rng, rules, players):
    """Play at random, illegal tries included. Gives the page's steps, and the engine's game after each or None.

    Some whole turns are given to the page as only a total or a farkle.
    """
    game, steps, expected = Game.start(rules, opening_seats(rules, players)), [], []

    def note(step, before, event, after):
        said = [made.kind for made in announcements(before, event, after, ["A"] * players)]
        seen = {"seats": as_sent(after.seats), "mover": after.mover, "turn": after.turn, "dice": after.dice}
        steps.append(step)
        expected.append(seen | {"winners": list(after.winners), "said": said})

    while not game.winners:
        by_total, turns = rng.random() < 0.3, game.turns
        while game.turns == turns:
            straight, alike = tuple(range(1, game.dice + 1)), (rng.randint(1, 6),) * game.dice
            (roll,) = rng.choices([tuple(rng.choices(range(1, 7), k=game.dice)), straight, alike], [100, 6, 1])
            # What a total cannot say has to be tapped, and so has the turn's total before it.
            if any(hold.secure or hold.wins for hold in legal_holds(rules, roll)):
                if by_total and game.turn:
                    continue
                by_total = False
            showing = game.after(Roll(roll))
            if not showing.roll:
                note({"kind": "farkle", "roll": "" if by_total else digits(roll)}, game, Roll(roll), showing)
                game = showing
            while showing.roll:
                hold, then = rng.choice(showing.holds), rng.choice(["roll", "bank"])
                step = {"kind": "move", "roll": digits(roll), "keep": digits(hold.faces), "then": then}
                total = {"kind": "total", "points": showing.state.with_hold(hold)[1]}
                try:
                    game = showing.after(Decision(hold.faces, then))
                except IllegalMoveError:
                    if not by_total or hands_of(rules).may_bank(hold.dice_left):
                        steps.append(total if by_total else step)
                        expected.append(None)
                    continue
                if not by_total or then == "bank":
                    note(total if by_total else step, showing, Decision(hold.faces, then), game)
                break
    return {"seats": as_sent(opening_seats(rules, players)), "steps": steps}, expected


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL)
def test_whole_games_score_as_the_engine_does(name, solved, tmp_path):
    table, rng = solved(rules=SMALL[name]), random.Random(11)
    rules = table.layout.rules
    games, expected = zip(*(seeded_game(rng, rules, 2 + number % 7) for number in range(70)), strict=True)
    for by_page, by_engine in zip(ask_page(table, tmp_path, games=games)["games"], expected, strict=True):
        for seen in filter(None, by_page):
            seen["said"] = [kind for kind in seen["said"] if kind != "keep"]
        assert by_page == by_engine
    met = {kind for game in expected for seen in filter(None, game) for kind in seen["said"]}
    due = {"penalty": rules.penalty, "secure-straight": rules.secure_straight, "win": True}
    assert {kind for kind, applies in due.items() if applies} <= met
