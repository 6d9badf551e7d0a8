"""Put a use of a badge into words."""

from farkle.game.engine import Game
from farkle.kernels.game import DiceSet, Use, banked_with


def use_in_words(use: Use, dice_set: DiceSet, banked: int) -> str:
    """Say what a use does, to follow "use the badge to". `banked` matters only for a use that banks."""
    if use.points:
        return f"bank {banked:,}"
    if use.again:
        return f"roll {dice_set.spoken(use.dice)} again"
    return f"change a {dice_set.spoken(use.dice)}, making {dice_set.spoken(use.showing)}"


def use_in_game(use: Use, game: Game) -> str:
    """Say the same of a use on the roll that is showing, with the dice that a bank keeps."""
    words = use_in_words(use, game.dice_set, banked_with(game.state.own_rules, game.turn, use))
    return f"keep {game.dice_set.spoken(use.dice)} and {words}" if use.points else words
