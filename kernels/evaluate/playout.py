"""Play many games with random dice, each seat by plans that are looked up as the games go.

A game that comes to a position with no plan yet waits, and says which it wants. Each game has its
own stream of dice, so neither the waiting nor the other games change how it goes.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import also_compiled, kernel, subroutine
from farkle.kernels.evaluate.plans import Limits, Sight
from farkle.kernels.evaluate.ranking import judge, rank, richest
from farkle.kernels.game import (
    ANY_SCORE,
    FARKLE,
    GOES_ON,
    MAX_SEATS,
    MOVER_WINS,
    STEP,
    WIN,
    Ending,
    Seat,
    Steps,
    after_turn,
    seat_after,
)
from farkle.kernels.game import choice_arrays as field
from farkle.kernels.game.choice_arrays import NONE, ChoiceArrays
from farkle.kernels.game.turn_end import is_reached, wins_at_once

Numbers = NDArray[np.int32]

MAX_TURNS = 100_000
"""A game that lasts longer is taken never to end."""

# The columns of a game, after its seats' codes. PHASE is AFTER_LIFT, or else how `after_turn` left the game.
# At the start of a turn, TOTAL and STATE are an offer.
MOVER, TOTAL, STATE, TURNS, THROWS, PHASE = range(MAX_SEATS, MAX_SEATS + 6)
AFTER_LIFT = -1

# A logged roll has its game's columns up to STATE, as they are before the roll, and then these.
CHOICE, GAME = STATE + 1, STATE + 2
_ROLLS_IN_A_TURN = 256  # the room that a log must have for a turn to begin; any further rolls go unlogged

LAST_DEPTH = np.iinfo(np.int64).max
"""Only this depth plays the final round. All games then play it together, so its plans come in large batches."""

# What `play_games` returns in place of a number of keys
NO_END, LOG_FULL = -1, -2

# The columns of an entry, after its key: the strategy's number, whether a later layer is beginning, and seat codes.
KEY = 2 + MAX_SEATS
SERIAL, ROW, ROWS, EARLIEST, WINS_FROM, TO_HIT, TAKES_RICHEST, AFTER_A_LIFT = range(KEY, KEY + 8)
OFFER_ROW, OFFER_ROWS, OTHER_ROW, OTHER_ROWS, OTHER_CHANCE = range(KEY + 8, KEY + 13)
CHANCE_SCALE = 1 << 30

_LIFTED = min(FARKLE, WIN) - 1  # in place of an outcome: the turn goes on in its next layer
_FLOAT_STEPS = 1 << 53  # between 0 and 1
# A seat's code has, from its lowest bits up: its farkle count, its spent uses, its turns, and its score in steps.
# numba's // and % mind the sign, which makes them slower than a shift and a mask.
_SPENT_AT, TURNS_AT, _COUNT_BITS = 3, 5, 10
_COUNTS = 1 << _COUNT_BITS
_OFF_BOARD = (1 << _SPENT_AT) - 1  # in place of a farkle count


def code_of(seat: Seat) -> int:
    counts = (seat.turns << TURNS_AT) + (seat.spent << _SPENT_AT) + (seat.farkles if seat.on_board else _OFF_BOARD)
    return seat.score // STEP * _COUNTS + counts


def seat_of(code: int) -> Seat:
    count, turns = code & _OFF_BOARD, (code & (_COUNTS - 1)) >> TURNS_AT
    return Seat(points_of(code), 0 if count == _OFF_BOARD else count, count != _OFF_BOARD, spent_of(code), turns)


def spent_of(codes: Any) -> Any:
    """Take the spent uses out of a seat's code, or out of an array of them."""
    return (codes & ((1 << TURNS_AT) - 1)) >> _SPENT_AT


def points_of(codes: Any) -> Any:
    """Take the score out of a seat's code, or out of an array of them."""
    return (codes >> _COUNT_BITS) * STEP


also_compiled(code_of, seat_of, spent_of, points_of, is_reached, wins_at_once, seat_after, after_turn)


class Setup(NamedTuple):
    strategies: Numbers  # [seat] -> a number, shared by seats that play alike unless the seat itself matters
    sights: Numbers  # [seat]
    by_lead: Numbers  # [seat]: 1 if its strategy goes by the differences between scores, in a game of rounds
    ending: Ending
    cap: Steps


class Plans(NamedTuple):
    """The plans worked out so far. Entries never change, so another thread may add some while these are read."""

    known: int  # an entry with a higher SERIAL may be half written, and its slot counts as empty
    entries: Numbers  # [slot, column]: a hash table, never over half full
    worth: NDArray[np.floating]  # the rows of one plan after another
    bank: NDArray[np.bool_]
    lift_worths: NDArray[np.floating]


class Wants(NamedTuple):
    keys: Numbers  # [at most one for each game, column]
    asked: NDArray[np.bool_]  # [slot]: of two keys for one slot, the second asks next time


class Log(NamedTuple):
    rolls: Numbers  # [roll, column]; with no rows, nothing is logged
    filled: NDArray[np.int64]  # [1]: how many rows are


@subroutine
def _scrambled(bits: np.uint64) -> np.uint64:
    """Mix 64 bits with the output function of Steele, Lea and Flood's SplitMix64."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@subroutine
def _draw(streams: NDArray[np.uint64], game: int, count: int) -> int:
    """Draw a number from 0 to count - 1. The remainder of 63 bits is even to within 1e-9."""
    streams[game] += np.uint64(0x9E3779B97F4A7C15)
    return np.int64(_scrambled(streams[game]) >> np.uint64(1)) % count  # type: ignore[return-value]


@subroutine
def _thrown(arrays: ChoiceArrays, state: int, streams: NDArray[np.uint64], game: int) -> int:
    """Roll the dice of a state, and give the choice that the roll offers."""
    share = _draw(streams, game, _FLOAT_STEPS) / _FLOAT_STEPS
    choice = arrays.shortcuts[state - 1, int(share * arrays.shortcuts.shape[1])]
    while arrays.running_chances[choice] <= share:
        choice += 1
    return int(choice)


@subroutine
def _slot_of(entries: Numbers, known: int, key: Numbers) -> tuple[int, bool]:
    """Find where a key is or would go in the hash table, and whether it is there."""
    folded = 0
    for column in range(KEY):
        folded = folded * 1_000_003 + key[column]
    slot = int(np.int64(_scrambled(np.uint64(folded)) >> np.uint64(1)))
    while True:
        slot &= len(entries) - 1
        if not 0 < entries[slot, SERIAL] <= known:
            return slot, False
        same = True
        for column in range(KEY):
            same &= entries[slot, column] == key[column]
        if same:
            return slot, True
        slot += 1


@kernel
def find_known(entries: Numbers, known: int, keys: Numbers, found: NDArray[np.bool_]) -> None:
    """Say in `found` which of some keys have entries."""
    for number in range(len(keys)):
        found[number] = _slot_of(entries, known, keys[number])[1]


@kernel
def add_entries(entries: Numbers, known: int, added: Numbers) -> None:
    """Put entries for new keys into the hash table, and give them the serial numbers after `known`."""
    for number in range(len(added)):
        slot = _slot_of(entries, known + number, added[number])[0]
        added[number, SERIAL] = known + number + 1
        for column in range(added.shape[1]):
            entries[slot, column] = added[number, column]


@kernel
def store_best_plans(plans: Plans, entries: Numbers, values: NDArray[np.float64], banks: NDArray[np.float64]) -> None:
    """Fill in some entries' rows with the plans of best play, as `best_plan` makes them.

    values: the mover's chance, [entry, total, state - 1]; higher totals are banked. banks: [entry, total, column].
    """
    for number in range(len(entries)):
        for total in range(entries[number, ROWS]):
            row = entries[number, ROW] + total
            for state in range(values.shape[2]):
                banked = banks[number, total, min(state, banks.shape[2] - 1)]
                worth = values[number, total, state] if total < values.shape[1] else banked
                plans.worth[row, state], plans.bank[row, state] = worth, worth <= banked


@subroutine
def _log_roll(log: Log, game: Numbers, number: int, total: int, state: int, choice: int) -> None:
    if log.filled[0] < len(log.rolls):
        row = log.rolls[log.filled[0]]
        for column in range(TOTAL):
            row[column] = game[column]
        row[TOTAL], row[STATE], row[CHOICE], row[GAME] = total, state, choice, number
        log.filled[0] += 1


@subroutine
def _write_key(setup: Setup, game: Numbers, key: Numbers) -> None:
    """Write the position as a key, leaving out what the mover's strategy does not look at."""
    players, mover = len(setup.strategies), game[MOVER]
    sight = setup.sights[mover]
    key[0], key[1] = setup.strategies[mover], game[PHASE]
    for place in range(players):
        key[2 + place] = game[mover + place - (players if mover + place >= players else 0)]
    if setup.ending.rounds:
        is_blind = sight == Sight.NONE.value and seat_of(key[2]).turns + 1 < setup.ending.rounds
        shift = ((key[2] >> _COUNT_BITS) - ANY_SCORE // STEP) * _COUNTS * setup.by_lead[mover]
        for place in range(players):
            key[2 + place] = 0 if is_blind and place else key[2 + place] - shift
        return
    if sight == Sight.ALL.value:
        return
    leader = key[3]
    for place in range(2, players):
        leader = max(leader, key[2 + place])
    leader -= leader % _COUNTS
    final, last = is_reached(setup.ending, points_of(leader)), is_reached(setup.ending, points_of(key[3]))
    for place in range(1, players):
        key[2 + place] = leader if final or sight == Sight.LEADER.value else 0
    if final and not last:
        key[3] = 0


@subroutine
def _play_turn(
    arrays: ChoiceArrays,
    setup: Setup,
    plans: Plans,
    entry: Numbers,
    game: Numbers,
    streams: NDArray[np.uint64],
    number: int,
    log: Log,
) -> int:
    """Throw dice until the turn ends or a lift changes the position. Returns the turn's outcome, or _LIFTED."""
    row, rows = entry[ROW], entry[ROWS]
    if entry[OTHER_CHANCE] and _draw(streams, number, CHANCE_SCALE) < entry[OTHER_CHANCE]:
        row, rows = entry[OTHER_ROW], entry[OTHER_ROWS]
    worth, bank = plans.worth[row : row + rows], plans.bank[row : row + rows]
    limits = Limits(entry[EARLIEST], entry[WINS_FROM], setup.cap, arrays.bankable, entry[TO_HIT])
    mover, total = game[MOVER], int(game[TOTAL])
    start = state = int(arrays.starts[min(spent_of(game[mover]), len(arrays.starts) - 1)])
    if game[PHASE] == GOES_ON and total:
        # A mover who may not take offers has no rows of them.
        if entry[OFFER_ROWS] and plans.bank[entry[OFFER_ROW] + min(total, entry[OFFER_ROWS] - 1), game[STATE] - 1]:
            state = game[STATE]
        else:
            total = 0
    if game[PHASE] == AFTER_LIFT:
        state = arrays.after_lift
    banks = game[PHASE] == AFTER_LIFT and judge(worth, bank, limits, total, state)[1]
    game[PHASE], game[TOTAL] = GOES_ON, 0
    while not banks:
        rolled = _thrown(arrays, state, streams, number)
        game[THROWS] += 1
        _log_roll(log, game, number, total, state, rolled)
        choice = arrays.choices[rolled]
        if choice[field.KIND] == field.FARKLE:
            break
        if choice[field.KIND] == field.WINNING:
            return WIN
        pick, best = NONE, 0.0
        for member in range(choice[field.FIRST], choice[field.STOP]):
            option = arrays.members[member]
            reached = total + arrays.options[option, field.GAIN]
            value, stops = judge(worth, bank, limits, reached, arrays.options[option, field.ONWARD])
            if pick == NONE or rank(value, stops, option) > rank(best, banks, pick):
                pick, best, banks = option, value, stops
        if choice[field.KIND] == field.WITH_LIFT and (
            pick == NONE or plans.lift_worths[row + min(total, rows - 1)] > best
        ):
            game[mover] += entry[AFTER_A_LIFT] - entry[2]  # the key's scores may have been shifted
            game[PHASE], game[TOTAL] = AFTER_LIFT, total
            return WIN if wins_at_once(setup.ending, points_of(game[mover])) else _LIFTED
        if best == -np.inf:  # every hold overshoots
            return FARKLE
        if banks and entry[TAKES_RICHEST]:
            pick = richest(arrays, rolled, limits, total)
        total, state = min(total + arrays.options[pick, field.GAIN], setup.cap), arrays.options[pick, field.ONWARD]
        if not banks and not arrays.options[pick, field.GAIN] and arrays.farkles[state - 1] == 1:
            break  # a farkle is taken, and no dice are thrown
    game[mover] += (arrays.spent[state - 1] - arrays.spent[start - 1]) << _SPENT_AT
    if not banks:
        return FARKLE
    game[TOTAL], game[STATE] = total, state
    return int(total * arrays.turn_percents[state - 1] // 100 * STEP)


@subroutine
def _end_turn(ending: Ending, game: Numbers, scores: Any, outcome: int) -> None:
    mover = game[MOVER]
    seat, following, game[PHASE] = after_turn(ending, seat_of(game[mover]), scores, mover, outcome)
    game[mover], game[TURNS] = code_of(seat), game[TURNS] + 1
    if game[PHASE] != MOVER_WINS:
        game[MOVER] = following


@subroutine
def _read_scores(ending: Ending, game: Numbers, scores: NDArray[np.int64]) -> int:
    """Write a game's scores to `scores`, and return its depth."""
    depth, in_final_round = 0, False
    for seat in range(len(scores)):
        scores[seat] = points_of(game[seat])
        depth += game[seat] >> _COUNT_BITS
        in_final_round |= is_reached(ending, scores[seat])
    return LAST_DEPTH - 1 if in_final_round else depth


@kernel
def play_games(
    dice_sets: tuple[ChoiceArrays, ChoiceArrays],
    setup: Setup,
    plans: Plans,
    games: Numbers,
    streams: NDArray[np.uint64],
    depth: int,
    wants: Wants,
    log: Log,
    scores: NDArray[np.int64],
) -> int:
    """Take each game as far as the plans go, or until its scores add up to `depth` steps.

    `dice_sets` are the first seat's, and everybody else's. `scores` is room to work in, [seat].
    Returns how many distinct keys it put in `wants`, which is 0 only if no game waits; or NO_END, or LOG_FULL.
    """
    waiting = 0
    wanted, asked = wants
    asked[:] = False
    for number in range(len(games)):
        game, key = games[number], wanted[waiting]
        while game[PHASE] <= GOES_ON and _read_scores(setup.ending, game, scores) < depth:
            if game[TURNS] >= MAX_TURNS:
                return NO_END
            if 0 < len(log.rolls) < log.filled[0] + _ROLLS_IN_A_TURN:
                return LOG_FULL
            _write_key(setup, game, key)
            slot, found = _slot_of(plans.entries, plans.known, key)
            if not found:
                waiting += not asked[slot]
                asked[slot] = True
                break
            entry = plans.entries[slot]
            outcome = _play_turn(dice_sets[min(game[MOVER], 1)], setup, plans, entry, game, streams, number, log)
            if outcome != _LIFTED:
                _end_turn(setup.ending, game, scores, outcome)
    return waiting
