"""Load whole turns into the lanes: play their later layers, from the last back, and leave the first ready."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import subroutine
from farkle.kernels.compile.native import native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import CHAIN_ERROR
from farkle.kernels.turn.lanes import (
    BASE,
    EARLIEST,
    LEAST_BY_SUBTRACTION,
    Lanes,
    SuccessorValues,
    after_farkle,
    first_sure_bank,
    load_layer,
    played,
    run_pass,
)
from farkle.kernels.turn.offer_lanes import add_offers, offer_totals
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers


class LayerPasses(NamedTuple):
    """The addresses of the passes that play later layers, by rotation.

    A game whose turns have one layer gives None for this, and numba then compiles none of the code for layers.
    """

    full: Integers
    all_but_last: Integers  # a cheaper pass, of all seats but the last; or empty
    # [rotation, layer][address, uses spent, `turn_percent`]: under badges, the layers below the first, from the lowest.
    # An address of 0 fills the array up. It has no layers under other rules.
    spending: Integers = np.zeros((0, 0, 3), np.int64)


def full_only(address: int) -> LayerPasses:
    """Name one rotation's full pass for the later layers."""
    return LayerPasses(np.array([address]), np.zeros(0, np.int64))


def spending_passes(specs: list[PassSpec]) -> LayerPasses:
    """Compile the layers that uses lead to, given each rotation's pass of the layer that its turn starts in."""
    none, most = np.zeros(0, np.int64), max(len(spec.graph.layers) for spec in specs)
    spending = np.zeros((len(specs), most, 3), np.int64)
    for rotation, spec in enumerate(specs):
        for number, layer in enumerate(spec.graph.layers_in_reach[:-1]):
            compiled = native_pass(replace(spec, graph=layer, trailing=spec.graph.size - layer.size))
            spending[rotation, number] = compiled.address, spec.graph.uses - layer.uses, layer.turn_percent
    return LayerPasses(none, none, spending)


@subroutine
def _play_spending_layers(
    successors: SuccessorValues, rotation: int, lanes: Lanes, group: int, spending: Integers
) -> int:
    """Leave the values of the layers that uses lead to in the group's sheet. Returns as `_play_later_layers` does."""
    banks, rising_from = lanes.bank[group], 0
    for lane in range(len(lanes.steering) if spending[0, 0] else 0):
        # A use can save a turn that would be lost, so no bank is sure to be the best until it wins.
        link = successors.exits[rotation, lanes.turns[group, lane, 1], 0, 0]
        lanes.top[group] = max(lanes.top[group], successors.last_row[rotation] - link[BASE], link[EARLIEST])
    for layer in range(len(spending)):
        address, spent, percent = spending[layer, 0], spending[layer, 1], spending[layer, 2]
        if not address:
            break
        load_layer(successors, rotation, lanes, group, 0, spent)
        for seat in range(len(banks) if percent != 100 else 0):
            for total in range(lanes.top[group]):
                for lane in range(len(lanes.steering)):
                    if banks[0, total, lane] != FORBIDDEN:
                        banks[seat, total, lane] = banks[seat, min(total * percent // 100, lanes.top[group]), lane]
        rising_from = lanes.rising_from[group] = max(rising_from, lanes.rising_from[group])
        run_pass(address, lanes, group, ())
    return rising_from


@subroutine
def _last_layer(successors: SuccessorValues, rotation: int, lanes: Lanes, group: int) -> int:
    """Find the last layer that is worth playing. At stake in the next is the chance to lose after its farkle."""
    last, chance = 0, lanes.constants.lift_chance
    while last < successors.exits.shape[3] - 1:
        at_stake = 0.0
        for lane in range(len(lanes.steering)):
            at_stake = max(at_stake, 1 - after_farkle(successors, rotation, lanes.turns[group, lane], last + 1, 0))
        if chance * at_stake <= max(CHAIN_ERROR, lanes.constants.cut_error):
            break
        last, chance = last + 1, chance * lanes.constants.lift_chance
    return last


@subroutine
def _read_all_but_last(lanes: Lanes, group: int) -> None:
    """Fill in `lifted` after a pass of all seats but the last, whose chance is what the others leave."""
    lifted, value, states = lanes.lifted[group], lanes.value[0], lanes.constants.needed.shape[1]
    last, width = np.uint64(len(lifted) - 1), np.uint64(len(lanes.steering))  # unsigned indices need no wrapping
    for total in range(np.uint64(lanes.top[group])):
        start = np.uint64((np.int64(total) + 1) * states + lanes.constants.after_lift) * last * width
        for lane in range(width):
            rest = 1.0
            for seat in range(last):
                chance = lifted[seat, total, lane] = value[start + seat * width + lane]
                rest -= chance
            lifted[last, total, lane] = max(rest, 0.0)


@subroutine
def _play_later_layers(
    successors: SuccessorValues, rotation: int, lanes: Lanes, group: int, passes: LayerPasses
) -> int:
    """Fill in `lifted`, and raise `top` to what all layers need. Returns the total from which their banks all rise."""
    (seats, width), lifted, top = lanes.farkle.shape[1:], lanes.lifted[group], lanes.top[group]
    last, takes_full_pass = _last_layer(successors, rotation, lanes, group), len(passes.all_but_last) == 0
    for lane in range(width):
        turn = lanes.turns[group, lane]
        takes_full_pass |= after_farkle(successors, rotation, turn, 1, seats - 1) < LEAST_BY_SUBTRACTION
        for lifts in range(1, last + 1):
            farkle = after_farkle(successors, rotation, turn, lifts, 0)
            top = max(top, first_sure_bank(successors, rotation, turn, lifts, farkle, lanes.constants))
    lanes.top[group] = top
    beyond = min(last + 1, successors.exits.shape[3] - 1)  # a lift from the last layer counts as a farkle in this
    for seat in range(seats):
        for lane in range(width):
            chance = after_farkle(successors, rotation, lanes.turns[group, lane], beyond, seat)
            for total in range(top):
                lifted[seat, total, lane] = chance
    rising_from = 0
    for lifts in range(last, 0, -1):
        load_layer(successors, rotation, lanes, group, lifts)
        rising_from = lanes.rising_from[group] = max(rising_from, lanes.rising_from[group])
        run_pass(passes.full[rotation] if takes_full_pass else passes.all_but_last[rotation], lanes, group, ())
        if not takes_full_pass:
            _read_all_but_last(lanes, group)
            continue
        for seat in range(seats):
            for lane in range(width):
                for total in range(top):
                    lifted[seat, total, lane] = played(lanes, group, lane, total, lanes.constants.after_lift, seat)
    return rising_from


@subroutine
def load_turns(
    successors: SuccessorValues, rotation: int, lanes: Lanes, group: int, highest: Chances, passes: LayerPasses | None
) -> None:
    """Fill a group's arrays for a pass at any chance after a farkle up to `highest`, [lane].

    It leaves `farkle` at the stored chance. The later layers can be played here because they lead only to
    positions that are known.
    """
    top, rising_from = 0, 0
    for lane in range(len(lanes.steering)):
        turn = lanes.turns[group, lane]
        top = max(top, first_sure_bank(successors, rotation, turn, 0, highest[lane], lanes.constants))
        top = max(top, offer_totals(successors.offers, rotation, turn[1]))
    lanes.top[group] = top
    if passes is not None:
        if len(passes.spending):
            rising_from = _play_spending_layers(successors, rotation, lanes, group, passes.spending[rotation])
        else:
            rising_from = _play_later_layers(successors, rotation, lanes, group, passes)
    load_layer(successors, rotation, lanes, group, 0)
    top, rising_from = lanes.top[group], max(rising_from, lanes.rising_from[group])
    turns, bank, gain = lanes.turns[group], lanes.bank[group], lanes.constants.largest_gain
    top, rising_from = add_offers(successors.offers, rotation, turns, bank, top, rising_from, gain)
    lanes.top[group], lanes.rising_from[group] = top, rising_from
