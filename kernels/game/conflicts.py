"""The keys of the rules that contradict each other, as data that the page is given too."""

import re
from typing import Any, NamedTuple

from farkle.kernels.game.points import STEP


def is_met(condition: str, facts: dict[str, Any]) -> bool:
    """Test a condition: `name` for a fact that is on, `name=value`, `name<other_name`, or `not` and one of those."""
    if condition.startswith("not "):
        return not is_met(condition.removeprefix("not "), facts)
    name, sign, other = re.findall(r"(\w+)([=<]?)(.*)", condition)[0]
    if sign == "<":
        return facts[name] is not None and facts[name] < facts[other]
    return str(facts.get(name)) == other if sign else bool(facts.get(name))


class Conflict(NamedTuple):
    """Keys that contradict each other if every condition of `when` holds of `Rules.facts`."""

    key: str  # at which the companion's form marks the fault
    when: tuple[str, ...]
    for_a_config: str  # the message, which names facts in braces
    for_a_player: str  # the form's message, which also names rules in square brackets


_CANNOT_BE_COMBINED = {
    "piggyback": ("dice_sets that differ", "secure_straight", "penalty", "extend_sets", "confirm"),
    "ending: exact-target": ("secure_straight", "score_cap", "last_die_tries"),
    "ending: play-off": ("piggyback", "score_cap"),
    "ending: rounds": ("piggyback", "score_cap"),
    "must_hold_all": ("two_fives", "split_sets: no"),
    "dice_sets that have a joker": ("extend_sets", "two_fives"),
    "badges": (
        *("piggyback", "penalty", "secure_straight", "score_cap", "extend_sets", "two_fives"),
        *("confirm", "last_die_tries", "roll_hot_dice", "bank_with_dice"),
    ),
}
_IN_FORCE_IF = {  # any other rule is in force if its key is on
    "bank_with_dice": "limits_dice_left",
    "dice_sets that differ": "has_unlike_dice",
    "dice_sets that have a joker": "has_joker",
    "ending: exact-target": "ending=exact-target",
    "ending: play-off": "ending=play-off",
    "ending: rounds": "ending=rounds",
    "last_die_tries": "not last_die_tries=1",
    "split_sets: no": "not split_sets",
}
CONFLICTS = (
    Conflict(
        "scoring.one",
        ("not something_scores",),
        "no combination in rules.scoring has points, so the game cannot end",
        "Nothing scores, so the game cannot end.",
    ),
    *(
        Conflict(
            re.split("[: ]", other)[0],
            (_IN_FORCE_IF.get(rule, rule), _IN_FORCE_IF.get(other, other)),
            f"{rule} cannot be combined with {other}",
            f"[{other}] cannot be played together with [{rule}].",
        )
        for rule, others in _CANNOT_BE_COMBINED.items()
        for other in others
    ),
    Conflict(
        "ending",
        ("badges", "not ending=immediate"),
        "badges need ending: immediate, as in the preset kcd",
        "With badges, the first to reach the target wins.",
    ),
    Conflict(
        "rounds",
        ("ending=rounds", "not rounds"),
        "ending: rounds needs their number, such as rounds: 10",
        "Say how many rounds there are.",
    ),
    Conflict(
        "rounds",
        ("rounds", "not ending=rounds"),
        "rounds: {rounds} needs ending: rounds; for another ending, give rounds: null",
        "A number of rounds goes only with the ending that has rounds.",
    ),
    Conflict(
        "penalty.floor",
        ("least_in_rounds<penalty_floor",),
        "under ending: rounds, penalty.floor must be out of reach: {least_in_rounds} or lower",
        "In a game of rounds this must be out of reach: {least_in_rounds} or lower.",
    ),
    Conflict(
        "secure_straight",
        ("ending=play-off", "secure_straight", "penalty"),
        "ending: play-off cannot be combined with both secure_straight and penalty",
        "A play-off cannot be played with both this and [penalty].",
    ),
    Conflict(
        "opening",
        ("target<opening",),
        "opening ({opening}) must be at most target ({target})",
        "This cannot be more than the target of {target}.",
    ),
    Conflict(
        "ending",
        ("ending=exact-target", f"not scoring_one={STEP}", f"not scoring_five={STEP}"),
        f"ending: exact-target needs scoring.five or scoring.one to be {STEP}",
        f"To hit the target exactly, a single 1 or 5 must be worth {STEP}.",
    ),
    Conflict(
        "secure_straight",
        ("secure_straight", "not scoring_straight"),
        "secure_straight needs points for scoring.straight",
        "This needs points for 1-2-3-4-5-6.",
    ),
    *(
        Conflict(
            "score_cap",
            (f"score_cap<{key}",),
            f"score_cap ({{score_cap}}) must be at least {key} ({{{key}}}), or the game cannot end",
            f"This must be {{{key}}} at the least, or the game cannot end.",
        )
        for key in ("target", "min_bank")
    ),
)
