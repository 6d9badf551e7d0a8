"""Play one turn perfectly, given the values of the positions that it can lead to."""

from farkle.kernels.turn.batch import Mix, Turns, TurnValues, chances_of, turn_values
from farkle.kernels.turn.exits import RowOf, bank_array, layer_exits, rows_past_target
from farkle.kernels.turn.plain import PassCall, plain_spec
from farkle.kernels.turn.values import NEGLIGIBLE, Chances, Integers, Stored, first_totals
