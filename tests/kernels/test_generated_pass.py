"""The generated pass in each of its forms, called directly, beside a literal backward pass in Python."""

import ctypes
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

from farkle.kernels.compile import dominance
from farkle.kernels.compile.native import native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.compile.weigh import WEIGH_NAME, WEIGHED_AT_ONCE
from farkle.kernels.game import LIFTED, NEVER, WON, least_risks, reachable, turn_graph
from farkle.kernels.turn.values import FORBIDDEN
from farkle.pipeline.config import RunConfig

EXACT = {"preset": "minimal", "ending": "exact-target"}
SIX_WIN = {"preset": "kcd", "scoring": {"six_of_a_kind": "win"}}
CASES = ["standard", "zilch", "secure-straight", {"preset": "kcd", "roll_hot_dice": True}]
LOOPED = [{"preset": "secure-straight", "dice_sets": "odd", "roll_hot_dice": True}, EXACT | {"dice_sets": "pie"}]
TOP, SEATS, LANES = 30, 3, 2


class Layer(NamedTuple):
    bank: np.ndarray  # [seat, total, column, lane]
    lifted: np.ndarray  # [seat, total, 1, lane]
    farkle: np.ndarray  # [lane]
    limit: np.ndarray  # [lane]


def graph_of(rules):
    return turn_graph(RunConfig(rules=rules).rules)


def literal_pass(graph, layer, lane, shortcuts=False):
    """One lane. Returns `value` and `rolled`, [total, state - 1, component], as the generated pass lays them out."""
    bank, lifted, farkle, limit = (array[..., lane] for array in layer)
    value, rolled = np.zeros((2, bank.shape[1], graph.size, SEATS + 1))
    value[..., :SEATS] = bank.transpose(1, 2, 0)
    won, farkled = np.eye(SEATS + 1)[0], np.array([farkle, *[0] * (SEATS - 1), 1])
    if shortcuts and not graph.has_limit:
        risks = least_risks(graph)[:, None]
        value[TOP:] = risks * farkled + (1 - risks) * value[TOP:]

    def after(total, gain, onward):
        if onward == WON or (onward != LIFTED and total + gain == limit):
            return won
        return np.append(lifted[:, total, 0], 0) if onward == LIFTED else value[total + gain, onward - 1]

    for total, state in product(reversed(range(TOP)), graph.every):
        for choice, ways in graph.choices(state):
            options = [after(total, *option) for option in choice if option[1] == WON or total + option[0] <= limit]
            rolled[total, state - 1] += ways / graph.throws(state) * max(options or [farkled], key=lambda o: o[0])
        if rolled[total, state - 1, 0] > value[total, state - 1, 0] or not graph.may_bank(state):
            value[total, state - 1] = rolled[total, state - 1]
    return value, rolled


def random_layer(graph, rising, columns=1):
    """Chances that rise with the total from `rising` on, and below it jump about or may not be banked."""
    rng, totals = np.random.default_rng(rising), TOP + graph.largest_gain
    bank, lifted = (
        rng.uniform(0.2, 0.9, (SEATS, totals, columns, LANES)),
        rng.uniform(0.3, 0.8, (SEATS, totals, 1, LANES)),
    )
    bank[0, rising:].sort(axis=0)
    bank[0, :3] = FORBIDDEN
    bank[:, TOP:] = bank[:, -1:]  # so that banking really is best from TOP on, as the pass is told
    limit = np.array([TOP, TOP - 9] if graph.has_limit else [NEVER] * LANES, float)
    return Layer(bank, np.sort(lifted, axis=1), rng.uniform(0.1, 0.2, LANES), limit)


def call_with(address, numbers, arrays):
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(numbers), *[ctypes.c_void_p] * len(arrays))
    signature(address)(*numbers, *(array.ctypes.data for array in arrays))


def generated_pass(spec, rising, layer, needed=True, further=()):
    kind, (_, totals, columns, _) = f"f{spec.itemsize}", layer.bank.shape
    value, rolled = np.full((2, totals, spec.graph.size, spec.components, LANES), np.nan, kind)
    flags = np.zeros((TOP, spec.graph.size), bool) | needed
    arrays = [*(array.astype(kind) for array in layer), flags, value, rolled, *further]
    call_with(native_pass(spec).address, [TOP, rising, totals * columns], arrays)
    return value, rolled


@pytest.mark.parametrize("rules", [*CASES, EXACT, *LOOPED], ids=str)
@pytest.mark.parametrize(("itemsize", "full", "shortcuts"), [(8, True, False), (8, True, True), (4, False, True)])
def test_it_gives_the_literal_values(rules, itemsize, full, shortcuts):
    graph = graph_of(rules)
    spec = PassSpec(graph, SEATS if full else 1, itemsize, LANES, full, shortcuts)
    for rising in (3, 12):
        layer = random_layer(graph, rising)
        found, _ = generated_pass(spec, rising, layer)
        for lane in range(LANES):
            expected = literal_pass(graph, layer, lane, shortcuts)[0][:3, :, : spec.components]
            np.testing.assert_allclose(found[:3, ..., lane], expected, atol=1e-13 if itemsize == 8 else 1e-6)


@pytest.mark.parametrize("rules", ["standard", EXACT, LOOPED[1]], ids=str)
def test_a_bank_may_depend_on_the_state_and_rolling_is_kept_for_every_total(rules):
    graph = graph_of(rules)
    spec = PassSpec(graph, SEATS, 8, LANES, True, False, bank_by_state=True, keeps_rolled=True)
    layer = random_layer(graph, 12, graph.size)
    _, rolled = generated_pass(spec, TOP, layer)
    for lane in range(LANES):
        np.testing.assert_allclose(rolled[:TOP, ..., lane], literal_pass(graph, layer, lane)[1][:TOP], atol=1e-13)


def test_a_certain_win_short_of_the_limit_is_still_a_choice():
    """A bank worth exactly 1 means no more than that, so where hot dice must be rolled they can still farkle."""
    graph = graph_of(EXACT | {"roll_hot_dice": True})
    layer = random_layer(graph, 3)
    layer.bank[0, 3:] = 1
    value, _ = generated_pass(PassSpec(graph, SEATS, 8, LANES, True, False), TOP, layer)
    assert (value[5, :-1, 0] == 1).all()
    assert (value[5, -1, 0] < 1).all()


def test_it_skips_the_entries_that_no_turn_reaches():
    graph = graph_of("standard")
    spec, needed = PassSpec(graph, SEATS, 8, LANES, True, False), reachable(graph, TOP)
    sparse, whole = (generated_pass(spec, TOP, random_layer(graph, 3), flags)[0][:TOP] for flags in (needed, True))
    assert np.isnan(sparse[~needed]).all()
    np.testing.assert_array_equal(sparse[needed], whole[needed])
    assert needed[0].tolist() == [False] * 5 + [True]


@pytest.mark.parametrize("rules", [SIX_WIN, *CASES], ids=str)
def test_shortcuts_change_nothing_where_banking_stops_rising(rules):
    """As under a cap. With a farkle costing next to nothing, rolling on for an instant win then pays."""
    graph = graph_of(rules)
    layer = random_layer(graph, 3)._replace(farkle=np.full(LANES, 0.5 - 1e-6))
    layer.bank[0, 3:], layer.lifted[0] = 0.5, 0.5 + 1e-3
    with_them, without = (
        generated_pass(PassSpec(graph, 1, 8, LANES, False, shortcuts), 3, layer)[0] for shortcuts in (True, False)
    )
    np.testing.assert_allclose(with_them[0], without[0], atol=1e-6)


@pytest.mark.parametrize("rules", ["standard", "zilch", SIX_WIN, CASES[-1]], ids=str)
@pytest.mark.parametrize("rising", [3, 12])
def test_going_forward_gives_every_seat_its_literal_chance(rules, rising):
    graph = graph_of(rules)
    layer = random_layer(graph, rising)
    spec, totals = PassSpec(graph, 1, 8, LANES, full=False, shortcuts=True, weighs_seats=SEATS), layer.bank.shape[1]
    flow, ends, won = (
        np.zeros((totals, graph.size + 1, LANES)),
        np.full((totals, LANES), np.nan),
        np.full(LANES, np.nan),
    )
    generated_pass(spec, rising, layer, further=(np.array([1.0, 1.0]), flow, ends, won))
    assert np.isnan(ends).all()
    generated_pass(spec, rising, layer, further=(np.array([1.0, 0.0]), flow, ends, won))
    assert not flow.any()
    assert not ends[:3].any()
    for lane in range(LANES):
        rows = (totals - 3) // WEIGHED_AT_ONCE * WEIGHED_AT_ONCE
        weights, banked, sums = ends[3:, lane].copy(), layer.bank[:, 3:, 0, lane].T.copy(), np.zeros(SEATS)
        call_with(native_pass(spec).address_of(WEIGH_NAME), [rows], (weights, banked, sums))
        found = sums + weights[rows:] @ banked[rows:]
        farkled = 1 - weights.sum() - won[lane]
        found[0] += won[lane] + farkled * layer.farkle[lane]
        np.testing.assert_allclose(
            [*found, farkled], literal_pass(graph, layer, lane, shortcuts=True)[0][0, -1], atol=1e-13
        )


MIXED = {"preset": "kcd", "dice_sets": "odd:2,pie", "dice": 5}


def smooth_layer(graph):
    """Chances that rise steadily, as in a real game, so that the looped pass keeps to its shortcuts."""
    layer = random_layer(graph, 3)
    layer.bank[0, 3:, 0] = 0.2 + 0.6 * np.minimum(np.arange(3, layer.bank.shape[1]), TOP)[:, None] / TOP * [0.5, 1]
    return layer


@pytest.mark.parametrize("rules", ["standard", "zilch", CASES[-1]], ids=str)
@pytest.mark.parametrize("depth", [0, 0.03, 0.2])
def test_leaving_poor_holds_out_changes_no_value_even_where_the_banks_dip(rules, depth):
    """Banks dip at the target if the next player is close behind, and a poor hold that stays short is then the best."""
    graph, dip = graph_of(rules), 20
    layer = smooth_layer(graph)
    layer.bank[0, dip:, 0, 1] -= depth
    found, _ = generated_pass(PassSpec(graph, SEATS, 8, LANES, True, True), dip - 1 if depth else 0, layer)
    for lane in range(LANES):
        expected = literal_pass(graph, layer, lane, shortcuts=True)[0]
        np.testing.assert_allclose(found[:3, ..., lane], expected[:3], atol=1e-13)


@pytest.mark.parametrize("rules", [MIXED, {"preset": "kcd", "extend_sets": True}], ids=str)
def test_leaving_dominated_holds_out_changes_no_value(rules):
    graph = graph_of(rules)
    layer, needed = smooth_layer(graph), reachable(graph, TOP)
    spec = PassSpec(graph, 1, 8, LANES, False, True)
    found, _ = generated_pass(spec, 0, layer, needed)
    every, shortened = np.ptp(native_pass(spec).program.starts.reshape(2, -1), axis=1)
    assert shortened < 0.8 * every
    assert not np.isnan(found[:TOP]).any()  # unneeded entries are filled only while the checks hold
    for lane in range(LANES):
        expected = literal_pass(graph, layer, lane)[0][:TOP, :, 0]
        np.testing.assert_allclose(found[:TOP, :, 0, lane][needed], expected[needed], atol=1e-13)


def test_a_wrong_guess_at_the_dominated_holds_changes_no_value(monkeypatch):
    graph = graph_of(MIXED | {"dice_sets": "even:2,pie"})
    layer, needed = smooth_layer(graph), reachable(graph, TOP)
    monkeypatch.setattr(
        dominance, "_gaps", lambda _: np.zeros((graph.size, graph.size), int)
    )  # the richest always wins
    spec = PassSpec(graph, 1, 8, LANES, False, True)
    expected = [literal_pass(graph, layer, lane)[0][0, -1, 0] for lane in range(LANES)]
    np.testing.assert_allclose(generated_pass(spec, 0, layer, needed)[0][0, -1, 0], expected, atol=1e-13)
    native_pass(spec).program.check_starts[:] = 0
    assert (generated_pass(spec, 0, layer, needed)[0][0, -1, 0] < np.subtract(expected, 1e-4)).all()
