"""Put a set of rules into plain words."""

import re
from collections.abc import Iterator

from farkle.kernels.game import MAX_DICE, STEP, Rules, ending_of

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
    "full_house": "Three of a kind and a pair",
    "three_pairs": "Three pairs",
    "four_and_pair": "Four of a kind and a pair",
    "two_triples": "Two triples",
    "nothing": "All the dice with nothing else",
    "custom": "Other combinations",
}


_TAKES_SIX = ("six_of_a_kind", "straight", "three_pairs", "four_and_pair", "two_triples")

# The keys that a refusal of other dice or another target can mention.
_KEYS_IN_WORDS = {
    "dice_sets": "sets of dice",
    "piggyback": "taking over a turn",
    "roll_hot_dice": "forced roll of hot dice",
}


def without_keys(message: str) -> str:
    """Reword a message about some rules for a player, who has never seen the keys of a config."""
    message = re.sub(r"^rules\.\w+: ", "", message)
    # Only whole words are replaced, so that a command or a quotation stays as it is.
    return re.sub(r"(?<!\S)\w+(?=[ ,;]|$)", lambda word: _KEYS_IN_WORDS.get(word[0], word[0]), message)


def all_dice(rules: Rules) -> str:
    """The number of dice in words."""
    return {5: "five", 6: "six"}[rules.dice]


def _worth(worth: int | str | tuple[int | str, ...]) -> str:
    if isinstance(worth, str):
        return "wins the game"
    if isinstance(worth, int):
        return f"{worth:,}"
    if len(set(worth)) == 1:
        return _worth(worth[0])
    return ", ".join(f"{face}s {_worth(each)}" for face, each in enumerate(worth, 1))


def scoring_table(rules: Rules) -> dict[str, str]:
    """Say what each combination that can be rolled is worth."""
    names = COMBINATIONS | {"nothing": f"{all_dice(rules).capitalize()} dice with nothing else"}
    possible = (item for item in rules.scoring if rules.dice == MAX_DICE or item[0] not in _TAKES_SIX)
    named = {names[key]: _worth(worth) for key, worth in possible if worth and key != "custom"}
    patterns = (pair for pair in rules.scoring.custom or () if len(pair[0]) <= rules.dice)
    return named | {_pattern_in_words(pattern): _worth(worth) for pattern, worth in patterns}


def _pattern_in_words(pattern: str) -> str:
    return f"The dice {'-'.join(pattern)}" + ("" if pattern.isdigit() else ", each letter a different face")


def _within_a_turn(rules: Rules) -> Iterator[str]:
    verb = "must" if rules.roll_hot_dice else "may"
    yield f"When all {all_dice(rules)} dice have scored, they {verb} be rolled again."
    if not rules.split_sets:
        yield "Of the 2s, 3s, 4s or 6s in a roll, a player keeps all or none."
    if rules.bank_with_dice is not None:
        yield f"A bank may leave at most {rules.bank_with_dice} of the dice. Hot dice leave none."
    if rules.must_hold_all:
        yield "Every die that scores must be set aside."
    if rules.extend_sets:
        yield "Until hot dice, a later die that matches three or more of a kind may join them, as the larger set."
    if rules.two_fives:
        yield "Of exactly two 5s that are kept, one may be rolled again, and both still count."
    if rules.last_die_tries > 1:
        yield f"A last die has {rules.last_die_tries} tries to score."
    if confirm := rules.confirm:
        combinations = " or ".join(COMBINATIONS[key].lower() for key in confirm.after)
        proof = "score again" if confirm.points == STEP else f"score {confirm.points:,} more"
        yield f"After {combinations}, a player must roll on and {proof} before banking."


def sentences(rules: Rules) -> Iterator[str]:
    if rules.dice < MAX_DICE:
        yield f"The game is played with {all_dice(rules)} dice."
    for seat, dice in enumerate(rules.dice_sets or ()):
        who = ("The first player", "The second player")[seat] if rules.has_unlike_dice else "Everybody"
        yield f"{who} rolls these dice: {', '.join(die.label for die in dice)}."
    if any(die.joker for dice in rules.dice_sets or () for die in dice):
        where = "any combination" if rules.wild_jokers else "a combination of three or more dice that has a real die"
        yield f"A joker stands for any face in {where}."
    if ending_of(rules).equal_turns:
        yield f"When a player reaches {rules.target:,}, those later in that round still play; the highest score wins."
    elif ending_of(rules).is_exact:
        yield f"The first to make exactly {rules.target:,} wins. Dice that would pass it do not score."
    elif ending_of(rules).has_final_round:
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
    yield from _within_a_turn(rules)
    if rules.piggyback:
        who = "the next player, if on the board," if rules.opening else "the next player"
        yield f"After a bank, {who} may start afresh, or take over that turn's total and roll the dice that were left."
    if rules.score_cap:
        yield f"Scores stop growing at {rules.score_cap:,}."
    if rules.secure_straight:
        yield "1-2-3-4-5-6 is banked at once, puts the player on the board and survives a farkle."
    if penalty := rules.penalty:
        run = "Every farkle costs" if penalty.farkles == 1 else f"{penalty.farkles} farkles in a row cost"
        yield f"{run} {penalty.points:,}, down to {penalty.floor:,} at the lowest."
