"""The reference solver in a play-off and a game of rounds: separately computed values, and that its cuts do no harm."""

import json
from itertools import product
from pathlib import Path

import pytest
from support.marks import slow_or_full_size

from reference import Game, PlayOffGame, RoundsGame, Seat

CASES = {
    case["name"]: case
    for case in json.loads((Path(__file__).parents[1] / "ending-reference-values.json").read_text())["cases"]
}
SMALL = {"target": 150, "dice": 5, "scoring": {"one": 50}}  # turns are short, so there are few scores to follow
PENALTY = {"penalty": {"farkles": 2, "points": 100, "floor": -50}}
STRAIGHTS = {"dice": 6, "secure_straight": True, "scoring": {"one": 50, "straight": 100}}


def on_board(*scores):
    return tuple(Seat(score, 0, True) for score in scores)


def seats_of(game, odds):
    farkles = odds.get("farkles", [0] * game.players)
    return tuple(
        Seat(score, count, score > 0 or not game.rules["opening"])
        for score, count in zip(odds["scores"], farkles, strict=True)
    )


@pytest.mark.parametrize("name", slow_or_full_size(["rounds-alone", "rounds-two"], longest=["rounds-two"]))
def test_reference_values_of_rounds(name):
    game = RoundsGame(CASES[name]["rules"], CASES[name]["players"])
    for odds in CASES[name]["odds"][game.players - 1 :]:  # ten whole rounds between two would take too long
        position = *seats_of(game, odds), odds["round"], odds["mover"] - 1
        assert game.turn(position, None) == pytest.approx(odds["win"], abs=1e-9)


@pytest.mark.full_size
def test_reference_values_of_a_play_off():
    game = PlayOffGame(CASES["play-off"]["rules"], 2)
    values = game.solve().__getitem__
    for odds in CASES["play-off"]["odds"]:
        assert game.turn(seats_of(game, odds), values) == pytest.approx(odds["win"], abs=1e-9)


def test_the_last_round_is_a_final_round_of_equal_turns():
    written = SMALL | {"opening": 100}
    seats = Seat(0, 0, False), Seat(100, 0, True), Seat(200, 0, True)
    expected = Game(written | {"ending": "equal-turns"}, 3).turn((*seats, 1), None)
    game = RoundsGame(written | {"ending": "rounds", "rounds": 4}, 3)
    assert game.turn((*seats, 4, 1), None) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(("players", "keys"), [(1, PENALTY), (2, PENALTY | STRAIGHTS), (2, {"dice_sets": "odd/pie"})])
def test_simplifying_the_positions_of_rounds_changes_nothing(players, keys):
    class Literal(RoundsGame):
        def _simplest(self, seats, round_, place):
            return seats

    written = SMALL | {"ending": "rounds", "rounds": 2} | keys
    position = *(Seat(100, 1, True),) * players, 1, players - 1
    expected = Literal(written, players).turn(position, None)
    assert RoundsGame(written, players).turn(position, None) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("players", "keys"),
    [
        (2, {}),
        pytest.param(2, PENALTY | STRAIGHTS, marks=pytest.mark.full_size),
        pytest.param(3, {}, marks=pytest.mark.full_size),
    ],
)
def test_cutting_a_play_off_later_changes_nothing(players, keys):
    game, longer = (PlayOffGame(SMALL | {"ending": "play-off"} | keys, players) for _ in range(2))
    longer.hopeless += 500
    position = on_board(0, 200, 100)[:players]
    assert game.turn(position, None) == pytest.approx(longer.turn(position, None), abs=1e-10)


def test_a_tie_takes_no_lead_and_a_new_leader_is_chased():
    game = PlayOffGame(SMALL | {"ending": "play-off"}, 2)
    moves = game.moves(on_board(950, 1000), None, 0, (1, 1, 2))
    assert moves[(1,), "bank"] == (0.5, 0.5)
    assert moves[(1, 1), "bank"] == pytest.approx(game.turn(on_board(1000, 1050), None)[::-1])


def test_the_moves_of_the_second_seat_are_made_with_its_dice():
    game = RoundsGame(SMALL | {"ending": "rounds", "rounds": 2, "dice_sets": "odd:5/ordinary"}, 2)
    position = *on_board(0, 100), 1, 1
    farkle = game.turn((*on_board(100, 0), 2, 0), None)[::-1]
    best = [
        max(game.moves(position, None, 50, roll).values(), default=farkle)[0] for roll in product(range(1, 7), repeat=2)
    ]
    assert game.turn(position, None, 50, 2)[0] == pytest.approx(sum(best) / 36, abs=1e-10)
