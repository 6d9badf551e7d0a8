"""The reference solver under the keys that change a turn: separately computed values, worked examples and mixes."""

import json
from itertools import product
from pathlib import Path

import pytest

from reference import SPARE_FIVE, WIN, Game, PiggybackGame, Seat, after_holds, choices, die, holds, read_rules
from reference.rolls import tabulate
from reference.table_top import as_table_top, may_bank

CASES = json.loads((Path(__file__).parents[1] / "turn-reference-values.json").read_text())["cases"]


def faces(signs):
    """`j` is a joker, and `s` the 5 that is rolled again under `two_fives`."""
    return tuple(sorted({"j": 7, "s": SPARE_FIVE}.get(sign) or int(sign) for sign in signs))


def after(rules, kept):
    return after_holds(rules, map(faces, kept.split() if isinstance(kept, str) else kept))


def rules_of(preset, **keys):
    return {"preset": preset, **keys}


def confirming(preset, *keys, points=50, **more):
    return rules_of(preset, confirm={"after": list(keys), "points": points}, **more)


def even(position):
    return (1 / len(position),) * len(position)


class From(Game):
    """Two players without a penalty, in the positions that can follow some scores."""

    def __init__(self, written, scores):
        super().__init__(written, 2)
        self.low, self.high = sorted(scores)

    def positions(self):
        return [
            seats for seats in super().positions() if min(seats).score >= self.low and max(seats).score >= self.high
        ]


def check_odds(case, questions):
    game = From(case["rules"], questions[0]["scores"])
    values = game.solve().__getitem__
    for odds in questions:
        seats = tuple(Seat(score, 0, score > 0 or not game.rules["opening"]) for score in odds["scores"])
        chances = game.turn(seats, values, *after(game.rules, odds.get("kept", [])))
        assert chances == pytest.approx(odds["win"], abs=1e-10), odds


@pytest.mark.parametrize(
    "case", [case for case in CASES if not case["name"].startswith("confirm")], ids=lambda case: case["name"]
)  # under `confirm` no turn can be cut short, so even these take seconds
def test_reference_values_near_the_end(case):
    check_odds(case, [max(case["odds"], key=lambda odds: max(odds["scores"]))])


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, marks=pytest.mark.full_size if case["name"] == "confirm-points" else pytest.mark.slow)
        for case in CASES
    ],
    ids=lambda case: case["name"],
)
def test_every_reference_value(case):
    check_odds(case, case["odds"])


EXTEND, FIVES, ALL = {"extend_sets": True}, {"two_fives": True}, {"must_hold_all": True}
CUSTOM = {"scoring": {"custom": {35: 200, "122333": "1,000", "aabb": 250, "a66": 300}}}
JOKERS = {"dice_sets": "balatro:6"}


@pytest.mark.parametrize(
    ("written", "kept", "roll", "hold", "points"),
    [
        (rules_of("kcd", **EXTEND), "444", "423", "4", 400),
        (rules_of("standard", **EXTEND), "222", "253", "25", 850),
        (rules_of("minimal", **EXTEND), "222", "234", "2", None),
        (rules_of("minimal", **EXTEND), "222", "253", "25", None),
        (rules_of("kcd", **EXTEND), "444 4", "43", "4", 800),
        (rules_of("kcd", **EXTEND), "444 115", "423366", "4", None),  # hot dice end a set
        (rules_of("kcd", **EXTEND), "1 111", "13", "1", 1000),  # the first 1 is no part of it
        (rules_of("kcd", **EXTEND), "11 1", "123", "1", 100),
        (rules_of("standard", **EXTEND), "111", "123", "1", 700),
        (rules_of("go-farkle", **EXTEND), "222", "223", "2", None),
        (rules_of("five-dice", **EXTEND), "222", "22", "22", WIN),
        (rules_of("kcd", scoring={"full_house": 900}, **EXTEND), "22233", "2", "2", 200),
        (rules_of("kcd", scoring={"custom": {"35": 900}}, **EXTEND), "555 35", "5", "5", 1000),
        (rules_of("kcd", **FIVES), "", "155236", "155", 200),
        (rules_of("kcd", **FIVES), "", "155236", "15s", 200),
        (rules_of("kcd", **FIVES), "", "555236", "5s", 100),
        (rules_of("kcd", **FIVES), "", "555236", "55s", None),
        (rules_of("kcd", **FIVES), "", "123455", "12345s", None),
        (rules_of("go-farkle", **FIVES), "", "222255", "2225s", None),
        (rules_of("kcd", **FIVES, **EXTEND), "222", "255", "25s", 300),
        (rules_of("kcd", **FIVES, **EXTEND), "555 5s", "52", "5", 1000),
        (rules_of("kcd", **ALL), "", "122236", "1", None),
        (rules_of("kcd", **ALL), "", "122236", "1222", 300),
        (rules_of("kcd", **ALL, **CUSTOM), "", "111224", "111", 1000),
        (rules_of("kcd", **ALL, **CUSTOM), "", "111224", "11122", 350),
        (rules_of("kcd", **ALL, **CUSTOM), "", "111224", "1122", None),
        (rules_of("kcd", **ALL, **EXTEND), "222", "123", "1", None),
        (rules_of("five-dice", dice=6, **ALL), "", "122222", "22222", WIN),
        (rules_of("kcd", **CUSTOM), "", "352246", "35", 200),
        (rules_of("kcd", **CUSTOM), "", "122333", "122333", 1000),
        (rules_of("kcd", **CUSTOM), "", "224436", "2244", 250),
        (rules_of("minimal", **CUSTOM), "", "222234", "2222", None),
        (rules_of("minimal", scoring={"custom": {"a22": 300}}), "", "222346", "222", 200),
        (rules_of("kcd", **CUSTOM, **JOKERS), "", "3j2246", "3j", None),
        (rules_of("kcd", **CUSTOM, **JOKERS), "", "3j2246", "46j", 300),
        (rules_of("kcd", wild_jokers=True, **JOKERS), "", "j22346", "j", 100),
        (rules_of("kcd", wild_jokers=True, **JOKERS), "", "jjj346", "jjj", 1000),
        (rules_of("kcd", wild_jokers=True, **CUSTOM, **JOKERS), "", "3j2246", "3j", 200),
    ],
)
def test_what_a_hold_is_worth(written, kept, roll, hold, points):
    rules = read_rules(written)
    _, top = after(rules, kept)
    assert len(top.dice) == len(roll)
    assert holds(rules, faces(roll), top.sets).get(faces(hold)) == points


@pytest.mark.parametrize(
    ("written", "kept", "total", "dice", "bankable"),
    [
        (rules_of("kcd", **EXTEND), "444 4", 800, 2, True),
        (rules_of("kcd", **FIVES), "155", 200, 3, True),
        (rules_of("kcd", **FIVES), "15s", 200, 4, True),
        (rules_of("kcd", roll_hot_dice=True, **FIVES), "1222 5s", 400, 1, True),
        (confirming("standard", "triples"), "111", 300, 3, True),
        (confirming("standard", "triples"), "222", 200, 3, False),
        (confirming("standard", "triples"), "222 5", 250, 2, True),
        (confirming("standard", "triples"), "222 333", 500, 6, False),
        (confirming("standard", "triples", points=200), "222 5 15", 400, 6, True),
        (confirming("standard", "triples", points=250), "222 5 15", 400, 6, False),
        (confirming("standard", "straight", points=200), "123456 15 5", 1700, 3, True),
        (confirming("standard", "straight", points=200), "123456 123456 15", 3150, 4, False),
        (confirming("kcd", "triples", "four_of_a_kind", **EXTEND), "444 4", 800, 2, True),
        (confirming("secure-straight", "straight"), "123456", 0, 6, False),
        (confirming("secure-straight", "three_pairs", points=500), "223344 123456", 750, 6, True),
        (confirming("zilch", "nothing"), "223346", 500, 6, False),
        (confirming("zilch", "three_pairs"), "223344 223346", 2000, 6, True),
        (rules_of("kcd", bank_with_dice=2), "555", 500, 3, False),
        (rules_of("kcd", bank_with_dice=2), "555 1", 600, 2, True),
        (rules_of("kcd", bank_with_dice=0), "555 111", 1500, 6, True),
        (rules_of("kcd", bank_with_dice=2, roll_hot_dice=True), "555 111", 1500, 6, False),
        (rules_of("kcd", last_die_tries=3), "222 15", 350, 1, True),
    ],
)
def test_where_holds_lead(written, kept, total, dice, bankable):
    rules = read_rules(written)
    found, top = after(rules, kept)
    assert (found, len(top.dice), may_bank(rules, top)) == (total, dice, bankable)


def test_multiples_of_the_triple_are_the_values_written_out():
    doubling = {"four_of_a_kind": "2x", "five_of_a_kind": "4X", "six_of_a_kind": "8x"}
    assert read_rules(rules_of("kcd", scoring=doubling)) == read_rules("kcd")


def test_keys_are_read_as_users_write_them():
    rules = read_rules(rules_of("Zilch", target="5,000", split_sets="No", penalty={"floor": 0}, dice_sets="odd:2/pie"))
    assert (rules["target"], rules["split_sets"]) == (5000, False)
    assert rules["penalty"] == {"farkles": 3, "points": 500, "floor": 0}
    assert [dice.count(die([4, 1, 4, 1, 4, 1])) for dice in rules["dice_sets"]] == [2, 0]
    with pytest.raises(ValueError, match="two_five"):
        read_rules(rules_of("kcd", two_five=True))
    with pytest.raises(ValueError, match="do not define must_hold_all"):
        read_rules(rules_of("go-farkle", **ALL))


def test_either_of_two_unlike_fives_may_be_left():
    rules = read_rules(rules_of("kcd", dice_sets="odd", **FIVES))
    dice = die(), die([4, 1, 4, 1, 4, 1])
    found = choices(rules, as_table_top(rules, dice), (5, 5))
    assert {each.then.dice for each in found if each.hold == faces("5s")} == {dice[:1], dice[1:]}


@pytest.mark.parametrize(
    ("written", "count"),
    [(confirming("standard", "triples"), 10), (rules_of("kcd", **EXTEND), 42), (rules_of("kcd", **FIVES), 6)],
)
def test_how_many_table_tops_there_are(written, count):
    assert len(tabulate(read_rules(written))[0]) == count


def test_a_forced_hold_that_passes_an_exact_target_is_a_farkle():
    def moves(**keys):
        game = Game(rules_of("minimal", target=100, ending="exact-target", **keys), 2)
        return game.moves((Seat(0, 0, True),) * 2, even, 0, faces("152346"))

    assert moves(**ALL) == {}
    assert moves(bank_with_dice=1, confirm={"after": ["one"]})[(1,), "bank"] == (1, 0)


def test_the_last_die_has_all_its_tries():
    written = rules_of("minimal", target=100, ending="final-round", last_die_tries=3)
    chance = 1 - (4 / 6) ** 3  # in the last turn, any score now passes the leader
    assert Game(written, 2).turn((Seat(0, 0, True), Seat(100, 0, True)), None, 100, 1)[0] == pytest.approx(chance)
    assert PiggybackGame(written | {"piggyback": True}).turn(0, 100, 0, 100, 1) == pytest.approx(chance)


@pytest.mark.parametrize("kept", ["1222", "555 5s", "222 15"])
def test_a_turn_that_remembers_is_the_mean_of_its_best_moves(kept):
    keys = {"target": 1000, "opening": 0, "last_die_tries": 2, "bank_with_dice": 1, **EXTEND, **FIVES}
    game = Game(confirming("standard", "triples", points=150, **keys), 2)
    position = Seat(100, 0, True), Seat(1200, 0, True)
    total, top = after(game.rules, kept)
    best = [
        max(game.moves(position, None, total, roll, dice=top).values(), default=(0, 1))
        for roll in product(range(1, 7), repeat=len(top.dice))
    ]
    mean = [sum(seat) / len(best) for seat in zip(*best, strict=True)]
    assert game.turn(position, None, total, top) == pytest.approx(mean, abs=1e-10)
