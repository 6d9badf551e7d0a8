"""Play one turn perfectly, given the values of the positions that it can lead to."""

from farkle.kernels.turn.exits import RowOf, bank_array, exits_by_straights, exits_of, rows_past_target
from farkle.kernels.turn.plain import (
    Mix,
    TurnValues,
    chances_of,
    own_chances,
    plain_spec,
    play_straights,
    play_turns,
    turn_values,
)
from farkle.kernels.turn.values import NEGLIGIBLE, Chances, Integers, Stored, rows_from
