"""A slow, literal Farkle solver for the tests, written from the rules alone and sharing no code with the real one.

The games take the `rules` of a config as a user writes them. The functions take what `read_rules` makes of those.
"""

from .badge_game import BadgeGame, Move
from .config import WIN, die, read_rules
from .game import Game
from .piggyback import PiggybackGame
from .play_off import PlayOffGame
from .rounds import RoundsGame
from .scoring import SPARE_FIVE, holds
from .seats import Seat
from .table_top import after_holds, choices

__all__ = [
    "SPARE_FIVE",
    "WIN",
    "BadgeGame",
    "Game",
    "Move",
    "PiggybackGame",
    "PlayOffGame",
    "RoundsGame",
    "Seat",
    "after_holds",
    "choices",
    "die",
    "holds",
    "read_rules",
]
