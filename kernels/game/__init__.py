"""One description of a game: its rules, hands, positions and ending."""

from farkle.kernels.game.dice import FACES, JOKER, ORDINARY, DiceSet, Die, face_of, face_text, kind_of
from farkle.kernels.game.ending import Ending, ending_of
from farkle.kernels.game.hands import FULL, Hands, every_hands, extensions, hands_of, reachable, richest_only
from farkle.kernels.game.horizons import (
    MAX_TURN_STEPS,
    further_totals,
    overrun,
    safe_lead,
    straights_followed,
    turn_reach,
)
from farkle.kernels.game.lattice import Block, Lattice, Rotation, rotated
from farkle.kernels.game.position import (
    Offer,
    Seat,
    Situation,
    can_end,
    first_step,
    newcomer,
    opening_seats,
    require_seats,
)
from farkle.kernels.game.rolls import SECURED, WON, Choice, Option, by_faces, choices_of_rolls, rolls_of
from farkle.kernels.game.rules import (
    MAX_DICE,
    MAX_PLAYERS,
    MAX_SCORE,
    MAX_SEATS,
    MAX_TARGET,
    NEVER,
    STEP,
    Penalty,
    Rules,
    Scoring,
    Steps,
    lower_case,
    read_points,
    to_steps,
)
from farkle.kernels.game.scoring import Hold, legal_holds, scoring_faces
