"""Put a set of rules into plain words. The wording is data, which the companion is given too."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from farkle.kernels.game import MAX_DICE, STEP, Rules
from farkle.kernels.game.badges import BADGES, NO_BADGE, in_force
from farkle.kernels.game.conflicts import is_met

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
    "nothing": "A no-score roll of all the dice",
    "custom": "Other combinations",
}

TAKES_SIX = ("six_of_a_kind", "straight", "three_pairs", "four_and_pair", "two_triples")

DICE_IN_WORDS = {5: "five", 6: "six"}

PHRASES = {
    "win": "wins the game",
    "nothing": "a no-score roll of all {all_dice} dice",
    "faces": "The dice {pattern}",
    "letters": "The dice {pattern}, each letter a different face",
    "aabb": "Two pairs",
    "cancelled": "is cancelled by the other's",
}
"""The rest of the words for the scoring table and the badges."""


class Sentence(NamedTuple):
    """Words that are said if every condition of `when` holds, and none of `unless`.

    `is_met` says how a condition is written. The words name facts in braces, and `_facts` lists the facts.
    """

    words: str
    when: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()


_JOKER = "A joker stands for any face in"
_REACHES = "When a player reaches {target},"
_CONFIRM = "After {to_confirm}, a player must roll on and"
_OFFER = "may start afresh, or take over that turn's total and roll the dice that were left."
_PENALTY = "{penalty_points}, down to {penalty_floor} at the lowest."

SENTENCES = (
    Sentence("The game is played with {all_dice} dice.", unless=(f"dice={MAX_DICE}",)),
    Sentence("Everybody rolls these dice: {first_set}.", ("first_set",), unless=("second_set",)),
    Sentence("The first player rolls these dice: {first_set}.", ("second_set",)),
    Sentence("The second player rolls these dice: {second_set}.", ("second_set",)),
    Sentence("The first player's badge, {first_badge}.", ("first_badge",)),
    Sentence("The second player's badge, {second_badge}.", ("second_badge",)),
    Sentence(f"{_JOKER} any combination.", ("has_joker", "wild_jokers")),
    Sentence(f"{_JOKER} a combination of three or more dice that has a real die.", ("has_joker",), ("wild_jokers",)),
    Sentence(f"{_REACHES} those later in that round still play; the highest score wins.", ("ending=equal-turns",)),
    Sentence(
        "The first to make exactly {target} wins. Dice that would pass it do not score.", ("ending=exact-target",)
    ),
    Sentence(f"{_REACHES} each other player has one more turn; the highest score wins.", ("ending=final-round",)),
    Sentence(
        f"{_REACHES} each other player has one more turn. Whoever passes the leader is the new leader, and all the"
        " others get another turn. A tie takes no lead, and shares the win if it stands.",
        ("ending=play-off",),
    ),
    Sentence("Everybody has {rounds} turns; the highest score wins.", ("rounds",), unless=("rounds=1",)),
    Sentence("Everybody has one turn; the highest score wins.", ("rounds=1",)),
    Sentence("A player who is alone wins with {target} or more.", ("rounds",)),
    Sentence("The first to bank {target} wins.", ("ending=immediate",)),
    Sentence("A player needs {opening} in one turn to get on the board.", ("opening",)),
    Sentence("A player may be given a head start, and is then on the board.", ("head_starts",)),
    Sentence("Nobody may bank less than {min_bank}.", ("min_bank",)),
    Sentence(
        "In the final round a player may not bank while behind the leader.",
        ("must_catch_up",),
        unless=("ending=immediate", "ending=exact-target", "ending=rounds"),
    ),
    Sentence("When all {all_dice} dice have scored, they must be rolled again.", ("roll_hot_dice",)),
    Sentence("When all {all_dice} dice have scored, they may be rolled again.", unless=("roll_hot_dice",)),
    Sentence("Of the 2s, 3s, 4s or 6s in a roll, a player keeps all or none.", unless=("split_sets",)),
    Sentence("A bank may leave at most {bank_with_dice} of the dice. Hot dice leave none.", ("limits_dice_left",)),
    Sentence(
        "Every die that scores must be set aside, unless adding it would lower the points.",
        ("must_hold_all",),
        unless=("must_hold_all=most-dice",),
    ),
    Sentence("As many dice must be set aside as can score together.", ("must_hold_all=most-dice",)),
    Sentence(
        "Until hot dice, a later die that matches three or more of a kind may join them, as the larger set.",
        ("extend_sets",),
    ),
    Sentence("Of exactly two 5s that are kept, one may be rolled again, and both still count.", ("two_fives",)),
    Sentence("A last die has {last_die_tries} tries to score.", unless=("last_die_tries=1",)),
    Sentence(f"{_CONFIRM} score again before banking.", (f"confirm_points={STEP}",)),
    Sentence(f"{_CONFIRM} score {{confirm_points}} more before banking.", ("confirm",), (f"confirm_points={STEP}",)),
    Sentence(f"After a bank, the next player, if on the board, {_OFFER}", ("piggyback", "opening")),
    Sentence(f"After a bank, the next player {_OFFER}", ("piggyback",), unless=("opening",)),
    Sentence("Scores stop growing at {score_cap}.", ("score_cap",)),
    Sentence(
        "1-2-3-4-5-6 is banked at once, puts the player on the board and survives a farkle.", ("secure_straight",)
    ),
    Sentence(f"Every farkle costs {_PENALTY}", ("penalty_farkles=1",)),
    Sentence(f"{{penalty_farkles}} farkles in a row cost {_PENALTY}", ("penalty",), unless=("penalty_farkles=1",)),
)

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
    return DICE_IN_WORDS[rules.dice]


def _worth(worth: int | str | tuple[int | str, ...]) -> str:
    if isinstance(worth, str):
        return PHRASES["win"]
    if isinstance(worth, int):
        return f"{worth:,}"
    if len(set(worth)) == 1:
        return _worth(worth[0])
    return ", ".join(f"{face}s {_worth(each)}" for face, each in enumerate(worth, 1))


def scoring_table(rules: Rules) -> dict[str, str]:
    """Say what each combination that can be rolled is worth."""
    names = COMBINATIONS | {"nothing": PHRASES["nothing"].format(all_dice=all_dice(rules)).capitalize()}
    possible = (item for item in rules.scoring if rules.dice == MAX_DICE or item[0] not in TAKES_SIX)
    named = {names[key]: _worth(worth) for key, worth in possible if worth and key != "custom"}
    patterns = (pair for pair in rules.scoring.custom or () if len(pair[0]) <= rules.dice)
    return named | {_pattern_in_words(pattern): _worth(worth) for pattern, worth in patterns}


def _pattern_in_words(pattern: str) -> str:
    return PHRASES.get(pattern, PHRASES["faces" if pattern.isdigit() else "letters"]).format(pattern="-".join(pattern))


def _facts(rules: Rules) -> dict[str, Any]:
    """List what a sentence can name: the facts of the rules, and some of them in words."""
    facts = rules.facts
    for name, dice in zip(("first_set", "second_set"), rules.dice_sets or (), strict=False):
        facts[name] = ", ".join(die.label for die in dice)
    for name, own, other in zip(
        ("first_badge", "second_badge"), rules.badge_names, rules.badge_names[::-1], strict=True
    ):
        words = BADGES[own].words if in_force(own, other) == own else PHRASES["cancelled"]
        facts[name] = None if own == NO_BADGE else f"{BADGES[own].title}, {words}"
    return facts | {
        "all_dice": all_dice(rules),
        "to_confirm": " or ".join(COMBINATIONS[key].lower() for key in facts.get("confirm_after", ())),
    }


def sentences(rules: Rules) -> Iterator[str]:
    """Say all the rules but the scoring."""
    facts = _facts(rules)
    written = {name: f"{fact:,}" if isinstance(fact, int) else fact for name, fact in facts.items()}
    for words, when, unless in SENTENCES:
        if all(is_met(each, facts) for each in when) and not any(is_met(each, facts) for each in unless):
            yield words.format_map(written)
