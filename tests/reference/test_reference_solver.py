"""The reference solver against the scoring examples, separately computed values and cases small enough to add up."""

import json
from itertools import product
from pathlib import Path

import pytest

from reference import WIN, Game, Seat, holds, read_rules

TESTS = Path(__file__).parents[1]
CASES = {case["name"]: case for case in json.loads((TESTS / "reference-values.json").read_text())["cases"]}
PENALTY = {"farkles": 2, "points": 100, "floor": -150}


def rules_of(preset, **changes):
    return {"preset": preset, **changes}


def faces(digits):
    return tuple(map(int, digits))


def seats(rules, scores):
    return tuple(Seat(score, 0, score > 0 or not read_rules(rules)["opening"]) for score in scores)


def even(position):
    return (1 / len(position),) * len(position)


class Endgame(Game):
    """The positions in which nobody has less than `least`. Without a penalty, play never leaves them."""

    def __init__(self, rules, players, least):
        super().__init__(rules, players)
        self.least = least

    def positions(self):
        return [position for position in super().positions() if min(position).score >= self.least]


@pytest.mark.parametrize(
    ("preset", "roll", "hold", "points"),
    [
        ("standard", "111", "111", 300),
        ("standard", "111155", "111155", 1500),
        ("standard", "222236", "222", 200),
        ("go-farkle", "222236", "222", None),
        ("standard", "152", "125", None),
        ("minimal", "1111", "1111", 1100),
        ("minimal", "1222", "1222", 300),
        ("kcd", "1111", "1111", 2000),
        ("kcd", "123455", "123455", 550),
        ("secure-straight", "333344", "333344", None),
        ("secure-straight", "444444", "444444", WIN),
        ("zilch", "333344", "333344", 1500),
    ],
)
def test_scoring_examples(preset, roll, hold, points):
    assert holds(read_rules(preset), faces(roll)).get(faces(hold)) == points


def test_nothing_scores_only_six_dice_with_no_other_hold():
    rules = read_rules(rules_of("zilch", scoring={"three_pairs": None}))
    assert holds(rules, faces("223366")) == {faces("223366"): 500}
    assert holds(rules, faces("223365")) == {(5,): 50}
    assert holds(rules, faces("22336")) == {}


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("secure-straight-3p-1000", 0),
        ("hot-dice", 1000),
        ("zilch-no-penalty", 1000),
        ("kcd", 3000),
        ("go-farkle", 9000),
        ("standard", 9000),
        ("secure-straight", 9200),
        ("standard-3p-2000", 1900),
        ("capped-3p", 1400),
    ],
)
def test_reference_values(name, least):
    case = CASES[name]
    rules = case["rules"]
    game = Endgame(rules, case["players"], least)
    final = [odds for odds in case["odds"] if max(odds["scores"]) >= game.rules["target"]]
    early = [odds for odds in case["odds"] if odds not in final and min(odds["scores"]) >= least]
    values = game.solve().__getitem__ if early else None
    assert early + final
    for odds in early + final:
        chances = game.turn(seats(rules, odds["scores"]), values, odds["turn"], odds["dice"])
        assert chances == pytest.approx(odds["win"], abs=1e-10), odds

    for advice in case.get("advice", []):
        if min(advice["scores"]) >= least or max(advice["scores"]) >= game.rules["target"]:
            moves = game.moves(seats(rules, advice["scores"]), values, advice["turn"], faces(advice["roll"]))
            best = max(moves, key=lambda move: moves[move][0])
            assert (best, len(moves)) == ((faces(advice["keep"]), advice["then"]), advice["moves"])
            assert moves[best][0] == pytest.approx(advice["win"], abs=1e-10)


def test_four_players_racing_to_any_score():
    farkle = 1440 / 6**6
    table = Game(rules_of("minimal", target=50), 4).solve()
    expected = [farkle**seat * (1 - farkle) / (1 - farkle**4) for seat in range(4)]
    assert table == {(Seat(0, 0, True),) * 4: pytest.approx(expected, abs=1e-11)}


def test_a_solve_cut_short_says_what_has_not_settled():
    game = Game(rules_of("minimal", target=50), 2)
    game.solve(rounds=1)
    assert list(game.flipping) == game.positions()
    game.solve()
    assert not game.flipping


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (Seat(0, 0, False), Seat(0, 0, False)),
        (Seat(0, 0, True), Seat(0, 1, True)),
        (Seat(50, 1, True), Seat(-50, 0, True)),
        (Seat(-100, 1, True), Seat(-150, 0, True)),
    ],
)
def test_where_a_farkle_leads_under_a_penalty(before, after):
    other = Seat(100, 1, True)
    game = Game(rules_of("minimal", target=300, opening=300, penalty=PENALTY), 2)
    # With 1,000 in hand a 1 or a 5 wins, and after a farkle only the expected position gives the mover anything.
    chances = game.turn((before, other), lambda position: (0, 1) if position == (other, after) else (1, 0), 1000, 1)
    assert chances == pytest.approx((1, 0))


def test_a_penalty_can_undo_a_secure_straight_at_the_target():
    game = Game(rules_of("secure-straight", target=1000, min_bank=100_000, penalty=PENALTY), 2)
    other = Seat(0, 0, False)  # nobody can bank, so only a straight or six of a kind scores
    safe, penalised = (game.turn((Seat(1000, farkles, True), other), even, 0, 1)[0] for farkles in (0, 1))
    assert safe > 0.95
    assert 0.5 < penalised < 0.52


def test_a_secure_straight_may_be_banked_with_an_empty_turn():
    def legal(**changes):
        rules = rules_of("secure-straight", **changes)
        moves = Game(rules, 2).moves(seats(rules, [0, 0]), even, 0, faces("123456"))
        return {then for hold, then in moves if len(hold) == 6}

    assert legal() == {"bank", "roll"}
    assert legal(min_bank=50) == legal(roll_hot_dice=True) == {"roll"}
    assert legal(ending="immediate", target=1000, min_bank=50) == {"bank"}


def test_must_catch_up_allows_a_tie_and_nothing_less():
    rules = rules_of("standard", must_catch_up=True)
    moves = Game(rules, 2).moves(seats(rules, [9900, 10000]), None, 0, faces("152"))
    banks = {hold: chances for (hold, then), chances in moves.items() if then == "bank"}
    assert banks == {(1,): (0.5, 0.5), (1, 5): (1, 0)}


def test_a_turn_is_the_mean_of_its_best_moves():
    rules = rules_of("zilch", target=500, secure_straight=True, score_cap=2000, roll_hot_dice=True, penalty=PENALTY)
    game = Game(rules, 3)
    position = (Seat(-100, 1, True), Seat(400, 0, True), Seat(700, 0, True))
    farkle = game.turn((position[1], position[2], Seat(-150, 0, True)), None)
    best = [
        max(game.moves(position, None, 650, roll).values(), default=(farkle[2], *farkle[:2]))
        for roll in product(range(1, 7), repeat=2)
    ]
    assert game.turn(position, None, 650, 2) == pytest.approx([sum(seat) / 36 for seat in zip(*best, strict=True)])
