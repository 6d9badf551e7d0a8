"""A slow, literal Farkle solver for the tests, written from the rules alone and sharing no code with the real one.

Rules are a plain dict in real points, as in a preset file. A key that is absent or None is switched off.
"""

from .game import Game
from .piggyback import PiggybackGame
from .scoring import WIN, holds
from .seats import Seat

__all__ = ["WIN", "Game", "PiggybackGame", "Seat", "holds"]
