"""The generated pass, called directly, beside a literal backward pass in Python."""

import ctypes
from itertools import product

import numpy as np
import pytest

from farkle.kernels.compile.native import native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.compile.weigh import WEIGH_NAME, WEIGHED_AT_ONCE
from farkle.kernels.game.hands import SECURED, WON, hands_of, reachable
from farkle.kernels.turn.values import FORBIDDEN
from farkle.pipeline.config import RunConfig

CASES = ["standard", "zilch", "secure-straight", {"preset": "kcd", "roll_hot_dice": True}]
TOP, SEATS, LANES = 30, 3, 2


def literal_pass(hands, bank, secured, farkle):
    """One lane. Returns [total, hand - 1, component], as the generated pass lays it out."""
    value = np.zeros((len(bank), hands.full, SEATS + 1))
    value[..., :SEATS] = bank[:, None]

    def after(total, gain, left):
        if left == WON:
            return np.eye(SEATS + 1)[0]
        return np.append(secured[total], 0) if left == SECURED else value[total + gain, left - 1]

    farkled = np.array([farkle, *[0] * (SEATS - 1), 1])
    for total, hand in product(reversed(range(TOP)), hands.every):
        rolled = 0
        for choice, ways in hands.choices(hand):
            options = [after(total, *option) for option in choice] or [farkled]
            rolled += ways / 6**hand * max(options, key=lambda components: components[0])
        if rolled[0] > bank[total, 0] or not hands.may_bank(hand):
            value[total, hand - 1] = rolled
    return value


def inputs(hands, rising):
    """Chances that rise with the total from `rising` on, and below it jump about or may not be banked."""
    rng = np.random.default_rng(rising)
    bank = rng.uniform(0.2, 0.9, (TOP + hands.largest_gain, SEATS, LANES))
    bank[rising:, 0].sort(axis=0)
    bank[:3, 0] = FORBIDDEN
    bank[TOP:] = bank[-1]  # so that banking really is best from TOP on, as the pass is told
    return bank, np.sort(rng.uniform(0.3, 0.8, (TOP, SEATS, LANES)), axis=0), rng.uniform(0.1, 0.2, LANES)


def generated_pass(spec, rising, arrays, needed):
    kind = f"f{spec.itemsize}"
    value = np.full((len(arrays[0]), spec.hands.full, spec.components, LANES), np.nan, kind)
    arguments = [*(array.astype(kind) for array in arrays), needed, value]
    native_pass(spec).call(TOP, rising, *(array.ctypes.data for array in arguments))
    return value


@pytest.mark.parametrize("rules", CASES, ids=str)
@pytest.mark.parametrize(("itemsize", "full", "shortcuts"), [(8, True, False), (8, True, True), (4, False, True)])
def test_it_gives_the_literal_values(rules, itemsize, full, shortcuts):
    hands = hands_of(RunConfig(rules=rules).rules)
    spec = PassSpec(hands, SEATS, itemsize, LANES, full, shortcuts)
    for rising in (3, 12):
        arrays = inputs(hands, rising)
        found = generated_pass(spec, rising, arrays, np.ones((TOP, hands.full), bool))
        for lane in range(LANES):
            expected = literal_pass(hands, *(array[..., lane] for array in arrays))[:3, :, : spec.components]
            np.testing.assert_allclose(found[:3, ..., lane], expected, atol=1e-13 if itemsize == 8 else 1e-6)


def test_it_skips_the_entries_that_no_turn_reaches():
    hands = hands_of(RunConfig(rules="standard").rules)
    spec, needed = PassSpec(hands, SEATS, 8, LANES, True, False), reachable(hands, TOP)
    sparse, whole = (generated_pass(spec, TOP, inputs(hands, 3), flags)[:TOP] for flags in (needed, needed | True))
    assert np.isnan(sparse[~needed]).all()
    np.testing.assert_array_equal(sparse[needed], whole[needed])
    assert needed[0].tolist() == [False] * 5 + [True]


@pytest.mark.parametrize("rules", [{"preset": "kcd", "scoring": {"six_of_a_kind": "win"}}, *CASES], ids=str)
def test_shortcuts_change_nothing_where_banking_stops_rising(rules):
    """As under a cap. With a farkle costing next to nothing, rolling on for an instant win then pays."""
    hands = hands_of(RunConfig(rules=rules).rules)
    bank, secured, _ = inputs(hands, 3)
    bank[3:, 0], secured[:, 0] = 0.5, 0.5 + 1e-3
    arrays, needed = (bank, secured, np.full(LANES, 0.5 - 1e-6)), np.ones((TOP, hands.full), bool)
    with_them, without = (
        generated_pass(PassSpec(hands, SEATS, 8, LANES, False, shortcuts), 3, arrays, needed)
        for shortcuts in (True, False)
    )
    np.testing.assert_allclose(with_them[0], without[0], atol=1e-6)


@pytest.mark.parametrize(
    "rules", ["standard", "zilch", {"preset": "kcd", "scoring": {"six_of_a_kind": "win"}}], ids=str
)
@pytest.mark.parametrize("rising", [3, 12])
def test_going_forward_gives_every_seat_its_literal_chance(rules, rising):
    hands = hands_of(RunConfig(rules=rules).rules)
    bank, secured, farkle = inputs(hands, rising)
    compiled = native_pass(PassSpec(hands, 1, 8, LANES, full=False, shortcuts=True, weighs_seats=SEATS))
    own_bank, needed = bank[:, 0].copy(), np.ones((TOP, hands.full), bool)
    value, flow = np.zeros((2, len(bank), hands.full + 1, LANES))
    ends, won = np.full((len(bank), LANES), np.nan), np.full(LANES, np.nan)

    def run(enough):
        arrays = (own_bank, own_bank, farkle, needed, value, np.array(enough), flow, ends, won)
        call_with(compiled.address, [TOP, rising], arrays)

    run([1.0, 1.0])
    assert np.isnan(ends).all()
    run([1.0, 0.0])
    assert not flow.any()
    assert not ends[:3].any()
    for lane in range(LANES):
        rows = (len(bank) - 3) // WEIGHED_AT_ONCE * WEIGHED_AT_ONCE
        weights, banked, sums = ends[3:, lane].copy(), bank[3:, :, lane].copy(), np.zeros(SEATS)
        call_with(compiled.address_of(WEIGH_NAME), [rows], (weights, banked, sums))
        found = sums + weights[rows:] @ banked[rows:]
        farkled = 1 - weights.sum() - won[lane]
        found[0] += won[lane] + farkled * farkle[lane]
        expected = literal_pass(hands, bank[..., lane], secured[..., lane], farkle[lane])[0, -1]
        np.testing.assert_allclose([*found, farkled], expected, atol=1e-13)


def call_with(address, numbers, arrays):
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(numbers), *[ctypes.c_void_p] * len(arrays))
    signature(address)(*numbers, *(array.ctypes.data for array in arrays))
