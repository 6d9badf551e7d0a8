"""One description of a game: its rules, turn, positions and ending."""

from farkle.kernels.game.badges import BADGES, NO_BADGE, Badge
from farkle.kernels.game.dice import (
    FACES,
    JOKER,
    ORDINARY,
    PUT_BACK,
    DiceSet,
    Die,
    as_rolled,
    face_of,
    face_text,
    kind_of,
    mark_of,
    put_back,
)
from farkle.kernels.game.ending import Ending, ending_of
from farkle.kernels.game.explore import LIFTED, WON, Choice, Option
from farkle.kernels.game.holds import Hold, legal_holds
from farkle.kernels.game.horizons import (
    CHAIN_ERROR,
    CUT_ERROR,
    ENDLESS,
    MAX_TURN_STEPS,
    forced_run,
    further_totals,
    least_risks,
    lift_chance,
    lifts_followed,
    overrun,
    reach_chances,
    safe_lead,
    turn_reach,
)
from farkle.kernels.game.lattice import Block, Lattice, Rotation
from farkle.kernels.game.points import NEVER, STEP, Steps, read_points, to_steps
from farkle.kernels.game.position import (
    Offer,
    Seat,
    Situation,
    can_end,
    first_step,
    newcomer,
    opening_seats,
    require_seats,
    scoring_chance,
)
from farkle.kernels.game.rolls import by_faces, rolls_of
from farkle.kernels.game.rules import (
    ANY_SCORE,
    MAX_DICE,
    MAX_PLAYERS,
    MAX_SCORE,
    MAX_SEATS,
    MAX_TARGET,
    Confirm,
    Penalty,
    Rules,
    Scoring,
    lower_case,
)
from farkle.kernels.game.step import BLANK, Memory, most_dice_is_another_game, obstacle_to_bank, step, tries
from farkle.kernels.game.turn_end import FARKLE, GOES_ON, HIGHEST_WIN, MOVER_WINS, WIN, after_turn, seat_after
from farkle.kernels.game.turn_graph import (
    START,
    TurnGraph,
    every_graph,
    extensions,
    has_small_graphs,
    reachable,
    turn_graph,
)
from farkle.kernels.game.use_layers import graph_with_uses, rerolls_are_estimated, use_layers
from farkle.kernels.game.uses import Use, banked_with, uses_on
