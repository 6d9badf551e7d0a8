"""Random games, and the reference solver beside a table."""

from reference import Game


def stored_chances(table):
    """`values` for the reference solver."""
    lattice = table.layout.lattice
    everything = [table.chances(m, (slice(None),) * lattice.players).astype(float) for m in range(lattice.movers)]

    def values(position):
        seats, mover = position[: lattice.players], sum(position[lattice.players :])
        return tuple(everything[mover][*(i for seat in seats for i in (lattice.index_of(seat), seat.farkles))])

    return values


def as_reference_position(situation):
    return (*situation.seats, situation.mover) if situation.rules.movers(2) > 1 else situation.seats


def reference_game(table):
    return Game(table.layout.rules.model_dump(mode="json"), table.layout.players)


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
