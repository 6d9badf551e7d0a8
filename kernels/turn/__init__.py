"""Play one turn perfectly, given the values of the positions that it can lead to."""

from farkle.kernels.turn.exits import RowOf, bank_array, exits_of, layer_exits, rows_past_target
from farkle.kernels.turn.plain import Mix, PassCall, TurnValues, chances_of, plain_spec, play_turns, turn_values
from farkle.kernels.turn.values import NEGLIGIBLE, Chances, Integers, Stored, first_totals, rows_from
