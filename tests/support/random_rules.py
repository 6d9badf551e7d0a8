"""Random games, and the reference solver beside a table."""

import random

import reference

from farkle.pipeline.store.header import Header
from support.commands import farkle

# With three players or more, a near-tie of one player's can move the others by far more than it moves them.
NEAR_TIE = 2e-5
MOST_REGRET = 1e-9


def verified_slack(table):
    """Check that a table is settled and passes `verify`, and give how far a mover's chance may be from the truth."""
    header = Header.read(table.location)
    assert not header.stalled
    assert header.tally.unsettled_cycles == 0
    assert header.tally.regret <= MOST_REGRET
    farkle("verify", table.location)
    return 1e-9 + header.tally.regret


def stored_chances(table):
    """`values` for the reference solver."""
    lattice = table.layout.lattice
    everything = [table.chances(m, (slice(None),) * lattice.players).astype(float) for m in range(lattice.movers)]

    def values(position):
        seats, mover = position[: lattice.players], sum(position[lattice.players :])
        return tuple(everything[mover][*(i for seat in seats for i in (lattice.index_of(seat), seat.farkles))])

    return values


def as_reference_position(situation):
    seats = tuple(reference.Seat(seat.score, seat.farkles, seat.on_board) for seat in situation.seats)
    if situation.rules.rounds:
        return *seats, situation.seats[0].turns + 1, situation.mover
    return (*seats, situation.mover) if situation.rules.movers(2) > 1 else seats


def random_game(rng):
    """Any mix of the rules, at a target small enough for the reference solver."""

    def points(low, high):
        return 50 * rng.randint(low // 50, high // 50)

    def sometimes(chance, value, otherwise=None):
        return value if rng.random() < chance else otherwise

    players = rng.choice([2, 2, 3, 3, 4])
    target = points(150, {2: 900, 3: 450, 4: 250}[players])
    scoring = {
        "one": points(50, 150),
        "five": sometimes(0.8, points(50, 100)),
        "triples": sometimes(0.9, [points(100, 500) for _ in range(6)]),
        "six_of_a_kind": sometimes(0.4, "win", sometimes(0.5, points(300, 900))),
        "straight": points(100, 600),
        "nothing": sometimes(0.25, points(50, 300)),
    }
    for key in ("four_of_a_kind", "five_of_a_kind", "low_straight", "high_straight", "three_pairs", "four_and_pair"):
        scoring[key] = sometimes(0.4, points(100, 700))
    penalty = {"farkles": rng.randint(1, 5 - players), "points": points(50, 200), "floor": points(-100, 0)}
    rules = {
        "target": target,
        "ending": rng.choice(["immediate", "final-round", "final-round"]),
        "opening": sometimes(0.5, points(50, target), 0),
        "min_bank": sometimes(0.4, points(100, 300), 0),
        "score_cap": sometimes(0.3 if players < 4 else 1, max(target, 300) + points(0, 300)),
        "penalty": sometimes(0.45 if players < 4 else 0, penalty),
        "scoring": scoring,
        **{key: rng.random() < 0.4 for key in ("must_catch_up", "roll_hot_dice", "split_sets", "secure_straight")},
    }
    return {"players": players, "rules": rules, "block_size": rng.randint(3, 8)}


def with_newer_keys(rng, config):
    """Mix five dice, full houses, winning sets and the other endings into a random game."""
    rules, scoring = config["rules"], config["rules"]["scoring"]
    rules |= {"dice": rng.choice([5, 6]), "ending": rng.choice(["equal-turns", "exact-target", rules["ending"]] * 2)}
    scoring["full_house"] = rng.choice([None, 400, [50 * rng.randint(2, 14) for _ in range(6)]])
    scoring["five_of_a_kind"] = rng.choice([None, "win", [rng.choice(["win", 300, 700]) for _ in range(6)]])
    if rules["ending"] == "exact-target":
        rules |= {"secure_straight": False, "score_cap": None}
        scoring["five"] = 50
    return config


NEW_KEYS = (
    "must_hold_all",
    "two_fives",
    "last_die_tries",
    "extend_sets",
    "confirm",
    "bank_with_dice",
    "wild_jokers",
    "custom",
    "2x",
)
CUSTOM_PATTERNS = ("35", "246", "234", "66", "aabb", "aa6", "1aab", "abcde", "122333", "aaabbc")


def random_mix(seed):
    """A small game with up to five of `NEW_KEYS` among any older ones. An even seed has two players, an odd three."""
    rng, players = random.Random(seed), 2 + seed % 2
    config = random_game(rng)
    while config["players"] != players:
        config = random_game(rng)
    if rng.random() < 0.5:
        config = with_newer_keys(rng, config)
    rules = config["rules"]
    rules["piggyback"] = players == 2 and rng.random() < 0.25
    if rules["piggyback"]:
        rules |= {"secure_straight": False, "penalty": None}
    wanted = rng.sample(NEW_KEYS, rng.randint(2, 5))
    if "wild_jokers" in wanted or rng.random() < 0.25:
        rules["dice_sets"] = _random_dice_sets(rng, rules, players, jokers="wild_jokers" in wanted)
    for key in wanted:
        if not _is_ruled_out(rules, key):
            _add_key(rng, rules, key)
    return config


def new_keys_in(rules):
    """Which of `NEW_KEYS` a mix has."""
    scoring = rules["scoring"]
    multiples = {"2x"} if str(scoring.get("four_of_a_kind")).endswith("x") else set()
    return {*rules, *scoring, *multiples} & set(NEW_KEYS)


def _random_dice_sets(rng, rules, players, jokers):
    names = ["devils-head", "devils-head:2"] if jokers else ["odd", "favourable", "lucky:5", "devils-head"]
    each_seat_its_own = players == 2 and not rules["piggyback"] and rng.random() < 0.4
    return rng.choice(names) + ("/even" if each_seat_its_own else "")


def _is_ruled_out(rules, key):
    """Whether the rules so far have a key that cannot be mixed with this one."""
    jokers = "devils-head" in rules.get("dice_sets", "")
    return {
        "extend_sets": jokers or rules["piggyback"],
        "two_fives": jokers or "must_hold_all" in rules,
        "confirm": rules["piggyback"],
        "must_hold_all": "two_fives" in rules,
        "last_die_tries": rules["ending"] == "exact-target",
    }.get(key, False)


def _add_key(rng, rules, key):
    scoring = rules["scoring"]
    if key == "custom":
        scoring["custom"] = {pattern: 50 * rng.randint(1, 8) for pattern in rng.sample(CUSTOM_PATTERNS, 2)}
    elif key == "2x":
        scoring["triples"] = scoring["triples"] or 200
        scoring |= {"four_of_a_kind": "2x", rng.choice(["five_of_a_kind", "six_of_a_kind"]): rng.choice(["3x", "4x"])}
    elif key == "confirm":
        scoring["triples"] = scoring["triples"] or 200
        others = [name for name, value in scoring.items() if value and name != "triples"]
        rules["confirm"] = {"after": ["triples", *rng.sample(others, 2)][rng.randint(0, 1) :]}
        if rng.random() < 0.6:
            rules["confirm"]["points"] = rng.choice([100, 150, 250])
    elif key == "last_die_tries":
        rules[key] = rng.randint(2, 4)
    elif key == "bank_with_dice":
        rules[key] = rng.randint(1, 4)
    else:
        rules[key] = True
    if key == "must_hold_all":
        rules["split_sets"] = True
    if key == "two_fives":
        scoring["five"] = scoring["five"] or 50


def harsh_mix(seed):
    """Two-player rules in which a penalty makes for a long game: high least banks, rare scores, deep floors."""
    rng = random.Random(seed)
    farkles = rng.choice([1, 1, 1, 2, 3])
    target = rng.choice([300, 500, 750, 1000][: 5 - farkles])
    usual = {"one": 100, "five": 50, "triples": [1000, 200, 300, 400, 500, 600]}
    rare = [{"straight": 500}, {"triples": 300}, {"four_of_a_kind": 300}, {"three_pairs": 250, "straight": 1500}]
    scoring = rng.choice([usual, usual, {"five": 50}, *rare])
    rules = {
        "target": target,
        "ending": rng.choice(["immediate"] * 3 + ["final-round", "equal-turns"]),
        "dice": 6 if "straight" in scoring else rng.choice([5, 6]),
        "min_bank": rng.choice([500, 1000, 1500, 2500] if scoring == usual else [0, 0, 300]),
        "opening": rng.choice([0, 0, 300]),
        "roll_hot_dice": scoring == usual and rng.random() < 0.25,
        "secure_straight": "straight" in scoring and rng.random() < 0.3,
        "penalty": {
            "farkles": farkles,
            "points": rng.choice([50, 200, 500, 1000, 20000]),
            "floor": -rng.choice([0, 300, 600, 1500, 2500][: 6 - farkles]),
        },
        "scoring": scoring,
    }
    if rng.random() < 0.15:
        rules["dice_sets"] = "odd/even"
    return rules


def ending_mix(seed):
    """Rules for a short play-off if the seed is even, or else for a few rounds, with some of the other keys."""
    rng = random.Random(seed)
    scoring = {"one": 50, "five": rng.choice([None, 50]), "triples": rng.choice([None, 100])}
    rules = {"target": 50 * rng.randint(3, 6), "dice": 5, "scoring": scoring}
    rules |= {"ending": "rounds", "rounds": rng.randint(2, 3)} if seed % 2 else {"ending": "play-off"}
    others = [
        {"opening": 100},
        {"min_bank": 100},
        {"penalty": {"farkles": rng.randint(1, 2), "points": 50, "floor": -150}},
        {"scoring": scoring | {"five_of_a_kind": "win"}},
        {"must_catch_up": True},
        {"roll_hot_dice": True},
        {"must_hold_all": True},
        {"last_die_tries": 2},
        {"bank_with_dice": 3},
        {"dice_sets": "even:5/ordinary"},
    ]
    for other in rng.sample(others, 3):
        rules |= other
    if seed % 8 > 5 and "dice_sets" not in rules and (seed % 2 or "penalty" not in rules):
        rules |= {"dice": 6, "secure_straight": True, "scoring": {"one": 50, "straight": 100}}
    return rules
