"""Random mixes of the keys that change a turn with all the others, beside the literal reference solver."""

import random
from itertools import product

import pytest
from reference import SPARE_FIVE, WIN, Game, PiggybackGame, Seat, after_holds, choices
from reference.seats import capped, every_seat
from support.commands import attempt, farkle
from support.random_rules import NEAR_TIE, NEW_KEYS, new_keys_in, random_mix, stored_chances, verified_slack

QUICK_SEEDS = [1, 6, 11, 32, 33]
# Chosen for variety and for cost: secure straights with a final round and no cap take longest.
SLOW_SEEDS = [2, 3, 7, 8, 9, 10, 14, 15, 17, 18, 20, 22, 34, 35, 37, 38, 39]
LONG_SEEDS = [0, 31]
POSITIONS, QUESTIONS = 60, 6  # for each seed


def test_the_quick_seeds_have_every_key_and_both_numbers_of_players():
    mixes = [random_mix(seed) for seed in QUICK_SEEDS]
    assert set().union(*(new_keys_in(mix["rules"]) for mix in mixes)) == set(NEW_KEYS)
    assert {mix["players"] for mix in mixes} == {2, 3}


@pytest.mark.parametrize(
    "seed",
    [
        *QUICK_SEEDS,
        *(pytest.param(seed, marks=pytest.mark.slow) for seed in SLOW_SEEDS),
        *(pytest.param(seed, marks=pytest.mark.full_size) for seed in LONG_SEEDS),
    ],
)
def test_random_mix(seed, solved):
    rng, config = random.Random(seed), random_mix(seed)
    table = solved(**config)
    slack, ours = verified_slack(table), stored_chances(table)
    game = WithOffers(config["rules"]) if config["rules"]["piggyback"] else Game(config["rules"], config["players"])
    starts = game.positions()

    def agree(found, expected, about, mixed=False):
        assert found[0] == pytest.approx(expected[0], abs=slack), (config, about)
        if not mixed:
            assert found == pytest.approx(expected, abs=slack + NEAR_TIE), (config, about)

    def is_mixed(position):
        seats, mover = position[: game.players], sum(position[game.players :])
        return game.players > 2 and max(seats).score < game.rules["target"] and bool(table.mix(seats, mover))

    for position in rng.sample(starts, min(len(starts), POSITIONS)):
        agree(ours(position), game.turn(position, ours), position, is_mixed(position))
    if "dice_sets" in config["rules"]:
        return  # holds are given by their faces alone below

    for position, kept in random_questions(rng, game, table):
        options = [*position_options(table, game, position), "--kept", ",".join(map(signs, kept))]
        total, top = after_holds(game.rules, kept)
        expected = game.turn(position, ours, total, top)
        agree(farkle("odds", *options).json["win"], expected, (position, kept), is_mixed(position))

        roll = random_roll(rng, top)
        # How the product shows another try with the last die is not this test's concern.
        if isinstance(game, Game) and all(each.hold for each in choices(game.rules, top, roll)):
            moves = farkle("advise", *options, "--roll", signs(roll)).json["moves"]
            found = sorted((move["then"], move["win"]) for move in moves)
            legal = game.moves(position, ours, total, roll, dice=top)
            expected = sorted((then, chances[0]) for (_, then), chances in legal.items())
            assert found == [(then, pytest.approx(win, abs=slack)) for then, win in expected], (position, kept, roll)


class WithOffers:
    """`PiggybackGame`, asked as `Game` is. It solves the whole game by itself, so it has no use for `values`."""

    players = 2

    def __init__(self, written):
        self._game = PiggybackGame(written)
        self.rules = self._game.rules

    def positions(self):
        movers = [range(2)] if self.rules["ending"] == "equal-turns" else []
        return list(product(*[every_seat(self.rules)] * 2, *movers))

    def turn(self, position, values, turn=0, dice=None):
        chance = self._game.turn(position[0].score, position[1].score, sum(position[2:]), turn, dice)
        return chance, 1 - chance


def signs(faces):
    return "".join(map(str, faces))


def position_options(table, game, position):
    scores, farkles, on_board = zip(*position[: game.players], strict=True)
    options = ["--table", table.location, "--json", f"--scores={','.join(map(str, scores))}"]
    options += ["--mover", 1 + sum(position[game.players :])]
    if game.rules["penalty"]:
        options += ["--farkles", ",".join(map(str, farkles))]
        options += ["--on-board", ",".join("yes" if each else "no" for each in on_board)]
    return options


def random_questions(rng, game, table):
    """Positions, some of them in the final round, each with the holds of a turn in progress."""
    rules, questions = game.rules, []
    for _ in range(100 * QUESTIONS):
        position, kept = list(rng.choice(game.positions())), random_holds(rng, rules)
        is_second_or_later = sum(position[game.players :]) > 0
        may_be_final = rules["ending"] == "final-round" or (rules["ending"] == "equal-turns" and is_second_or_later)
        if may_be_final and rng.random() < 0.4:
            position[game.players - 1] = Seat(int(capped(rules, rules["target"] + rng.choice([0, 400]))), 0, True)
        total, _ = after_holds(rules, kept)
        is_over = rules["ending"] == "exact-target" and position[0].score + total >= rules["target"]
        if not kept or is_over or total != capped(rules, total):
            continue
        # The reference solver lists some scores that no game comes to, which the product rightly refuses.
        if attempt("odds", *position_options(table, game, position)).status == 0:
            questions.append((tuple(position), kept))
        if len(questions) == QUESTIONS:
            return questions
    pytest.fail("too few questions could be asked")


def random_holds(rng, rules):
    """Up to three holds in a row. Each can be read in only one way, and leaves the score alone."""
    kept = []
    for _ in range(rng.randint(1, 3)):
        _, top = after_holds(rules, kept)
        plain = [
            each.hold
            for each in choices(rules, top, random_roll(rng, top))
            if each.hold and each.points != WIN and not each.secure
            if SPARE_FIVE not in each.hold and not (rules["two_fives"] and each.hold.count(5) == 2)
        ]
        if plain:
            kept.append(rng.choice(plain))
    return kept


def random_roll(rng, top):
    """Roll dice that lean to 5s and to one other face, that of the set if there is one."""
    favoured = top.sets[0][0] if top.sets else rng.randint(1, 6)
    return tuple(sorted(rng.choices([1, 2, 3, 4, 5, 5, 6, *[favoured] * 4], k=len(top.dice))))
