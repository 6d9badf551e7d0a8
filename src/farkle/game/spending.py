"""Find the use of a badge that a player means, and the dice that it leaves showing."""

from farkle.game.engine import Decision, Event, Faces, Game, IllegalMoveError, Roll
from farkle.kernels.game import Use

UNNOTED_USE = Decision((), "badge")
"""A use that was spent in a turn whose dice nobody noted."""


def spending(game: Game, dice: Faces) -> Decision:
    """Make the decision to spend a use on some dice. With none, it is the only use, or the one that banks the most."""
    uses = game.uses
    if dice or not uses:  # the game says what is wrong, if anything is
        return Decision(tuple(sorted(dice)), "badge")
    if len(uses) > 1 and not uses[0].points:
        badge = game.state.own_rules.badge
        raise IllegalMoveError(f"say which dice to use {badge.title} on: it {badge.words}")
    return Decision(max(uses, key=lambda use: use.points).dice, "badge")


def use_of(game: Game, event: Event) -> Use | None:
    """Find the use that a legal event spends on the roll that is showing, if it spends one."""
    if not isinstance(event, Decision) or event.then != "badge":
        return None
    return next((use for use in game.uses if use.dice == tuple(sorted(event.keep))), None)


def roll_made(game: Game, event: Event) -> Faces:
    """Give the whole of the new roll that an event puts on the table, or no dice if it makes none."""
    if isinstance(event, Roll):
        return game.dice_set.arranged(game.stays + event.roll) if game.stays and event.roll else event.roll
    use = use_of(game, event)
    return game.dice_set.arranged(use.showing) if use and not use.again else ()
