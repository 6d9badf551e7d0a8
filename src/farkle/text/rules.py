"""Put a set of rules into plain words."""

from collections.abc import Iterator

from farkle.kernels.game import Rules, ending_of

COMBINATIONS = {
    "one": "A single 1",
    "five": "A single 5",
    "triples": "Three of a kind",
    "four_of_a_kind": "Four of a kind",
    "five_of_a_kind": "Five of a kind",
    "six_of_a_kind": "Six of a kind",
    "straight": "1-2-3-4-5-6",
    "low_straight": "1-2-3-4-5",
    "high_straight": "2-3-4-5-6",
    "three_pairs": "Three pairs",
    "four_and_pair": "Four of a kind and a pair",
    "two_triples": "Two triples",
    "nothing": "Six dice with nothing else",
}


def _worth(worth: int | str | tuple[int, ...]) -> str:
    if isinstance(worth, str):
        return "wins the game"
    if isinstance(worth, int):
        return f"{worth:,}"
    if len(set(worth)) == 1:
        return _worth(worth[0])
    return ", ".join(f"{face}s {points:,}" for face, points in enumerate(worth, 1))


def scoring_table(rules: Rules) -> dict[str, str]:
    return {COMBINATIONS[key]: _worth(worth) for key, worth in rules.scoring if worth}


def sentences(rules: Rules) -> Iterator[str]:
    if ending_of(rules).has_final_round:
        yield f"When a player reaches {rules.target:,}, each other player has one more turn; the highest score wins."
    else:
        yield f"The first to bank {rules.target:,} wins."
    if rules.opening:
        yield f"A player needs {rules.opening:,} in one turn to get on the board."
    if rules.head_starts:
        yield "A player may be given a head start, and is then on the board."
    if rules.min_bank:
        yield f"Nobody may bank less than {rules.min_bank:,}."
    if rules.must_catch_up and ending_of(rules).has_final_round:
        yield "In the final round a player may not bank while behind the leader."
    yield f"When all six dice have scored, they {'must' if rules.roll_hot_dice else 'may'} be rolled again."
    if not rules.split_sets:
        yield "Of the 2s, 3s, 4s or 6s in a roll, a player keeps all or none."
    if rules.score_cap:
        yield f"Scores stop growing at {rules.score_cap:,}."
    if rules.secure_straight:
        yield "1-2-3-4-5-6 is banked at once, puts the player on the board and survives a farkle."
    if penalty := rules.penalty:
        run = "Every farkle costs" if penalty.farkles == 1 else f"{penalty.farkles} farkles in a row cost"
        yield f"{run} {penalty.points:,}, down to {penalty.floor:,} at the lowest."
