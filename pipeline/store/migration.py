"""Open the tables of earlier formats. Each format adds rules to the one before, and only one rule has changed its name.

Format 1 also gave the final round's axes other names. A run that takes up such a table replaces them.
"""

from farkle.kernels.game import Rules, most_dice_is_another_game
from farkle.pipeline.store.layout import Layout
from farkle.pipeline.store.location import Location

FORMAT_VERSION = 4
READABLE_VERSIONS = (1, 2, 3, 4)


def stored_rules(rules: Rules, format_version: int) -> Rules:
    """Give the rules that a table or a saved game was made under. Before format 4, `yes` meant `most-dice`."""
    if format_version < 4 and rules.must_hold_all and most_dice_is_another_game(rules):
        return rules.model_copy(update={"must_hold_all": "most-dice"})
    return rules


def rules_for_a_name(rules: Rules) -> Rules:
    """Give the rules that a table's name is a digest of.

    A table of `most-dice` keeps the name that it had in format 3, when that rule was written `yes`. Where the two are
    different games, they therefore swap names.
    """
    if rules.must_hold_all and most_dice_is_another_game(rules):
        return rules.model_copy(update={"must_hold_all": "most-dice" if rules.must_hold_all is True else True})
    return rules


def remove_outdated_files(location: Location, layout: Layout) -> None:
    """Remove the coordinates of format 1 that `skeleton` has replaced."""
    for left in range(1, layout.final_depths + 1):
        for seat in range(left):
            location.remove(f"final_round/{left}/score_{seat}")
