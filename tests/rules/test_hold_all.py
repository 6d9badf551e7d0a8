"""`must_hold_all` leaves out only the holds that a larger one makes pointless."""

import pytest
from support.games import faces, rules_of
from support.page_scripts import in_worker

from farkle.game.engine import Decision, Game, IllegalMoveError, Roll
from farkle.kernels.game import legal_holds, most_dice_is_another_game, opening_seats

TWO_PAIRS = {"preset": "greed", "scoring": {"custom": {"aabb": 250}}}

# Some rules, and whether `most-dice` makes another game of them.
GAMES = [
    ("greed", False),
    ("french-5000", False),
    (TWO_PAIRS, True),
    ({"preset": "greed", "dice_sets": "ordinary/balatro"}, True),  # J 1 1 beside J 2 2 1 1
    ({"preset": "greed", "scoring": {"four_of_a_kind": 300, "five_of_a_kind": "win"}}, True),  # 6 6 6 of four 6s
    ({"preset": "greed", "scoring": {"four_of_a_kind": "2x", "five_of_a_kind": "4x"}, "extend_sets": True}, False),
]


@pytest.mark.parametrize(
    ("rule", "roll", "holds"),
    [
        (True, "11122", {"111": 1000, "11122": 350}),
        (True, "66622", {"666": 600, "2266": 250}),
        (True, "11523", {"115": 250}),
        ("most-dice", "11122", {"11122": 350}),
        ("most-dice", "66622", {"2266": 250}),
    ],
)
def test_the_holds_of_a_roll(rule, roll, holds):
    found = legal_holds(rules_of(TWO_PAIRS | {"must_hold_all": rule}), faces(roll))
    assert {"".join(map(str, hold.faces)): hold.points for hold in found} == holds


def test_a_refusal_names_every_hold():
    rules = rules_of(TWO_PAIRS)
    game = Game.start(rules, opening_seats(rules, 2)).after(Roll(faces("11122")))
    with pytest.raises(IllegalMoveError, match="must be kept: 1 1 1 or 1 1 1 2 2"):
        game.after(Decision((1,), "roll"))


def test_python_and_the_page_know_which_games_most_dice_changes():
    every, changes = [rules_of(game) for game, _ in GAMES], [changes for _, changes in GAMES]
    assert list(map(most_dice_is_another_game, every)) == changes
    given = [rules.model_dump(mode="json") for rules in every]
    assert in_worker("(games) => games.map(rulesFrom).map(mostDiceIsAnotherGame)", given) == changes
