"""Work out the win chances before a roll, and rank the legal moves after one."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from farkle.advice.caveats import caveats
from farkle.advice.estimate import is_exact
from farkle.advice.successors import AnyTable, TurnSuccessors
from farkle.game.checks import check_roll
from farkle.game.turn_rules import Then
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.plans import rank
from farkle.kernels.game import STEP, WON, Choice, DiceSet, Hold, Use, banked_with, kind_of, to_steps, use_layers
from farkle.kernels.turn import Chances, TurnValues
from farkle.pipeline.store import StoredTable


@dataclass(frozen=True)
class Move:
    dice_set: DiceSet = field(repr=False)  # the mover's
    hold: Hold  # in a reply to an offer it has no faces, and gives the total and the dice to start from
    then: Then
    turn: int  # the turn total with the hold
    chances: tuple[float, ...]  # by seat, mover first
    farkle_risk: float = 0.0  # of the next roll
    wins_at_once: bool = False  # the hold itself ends the game; `then` is "bank"
    share: float = 0.0  # how often perfect play makes this move: 1 for the best, unless the turn is mixed
    exact: bool = True  # False if the chances are estimates
    use: Use | None = None  # if `then` is "badge". The hold's faces are then the dice that the badge acts on.

    @property
    def win(self) -> float:
        return self.chances[0]


@dataclass(frozen=True)
class Advice:
    moves: list[Move]  # best first; none if the roll scores nothing, and no use can undo that
    after_farkle: tuple[float, ...]
    exact: bool
    on_next_try: tuple[float, ...] | None = None  # the chances if the roll scored nothing, but may be made again
    notes: tuple[str, ...] = ()  # as `caveats` gives them


class Odds(tuple[float, ...]):
    """Each seat's chance of winning, mover first."""

    exact = True  # False if they are estimates
    notes: tuple[str, ...] = ()  # as `caveats` gives them


def _listed(chances: Chances) -> tuple[float, ...]:
    return tuple(np.minimum(chances, 1).tolist())


def _index(state: TurnState, place: TurnState | Hold) -> int:
    """Find where a turn stands, or would after a hold, along an axis of the graph's states."""
    return state.graph_with_uses.state_of(place.hand, place.memory) - 1


def _rank(move: Move, win: float) -> tuple[Any, ...]:
    return rank((win, move.wins_at_once, not move.use), move.then == "bank", (move.hold.points, move.hold.hand))


def _with_tries_left(state: TurnState, rolling: Chances, after_farkle: Chances) -> Chances:
    """Allow for the tries that a hand has used up. The chances on `rolling` it are for all of its tries."""
    all_miss = state.graph.farkle_chance(state.graph.state_of(state.hand, state.memory))
    if not state.misses or all_miss == 1:
        return rolling
    rest_miss = all_miss ** (state.tries_left / (state.tries_left + state.misses))
    return np.asarray(after_farkle + (rolling - after_farkle) * (1 - rest_miss) / (1 - all_miss))


def odds(table: AnyTable, state: TurnState) -> Odds:
    """Give each seat's chance of winning when the mover is about to roll."""
    successors, exact = TurnSuccessors.of(table, state, state.turn), is_exact(table, state)
    if state.offer:
        found = Odds(advise_on_offer(table, state).moves[0].chances)
    elif state.stays:  # the turn stands where the use that was last spent leads to
        mover, again = state.seats[0], state.dice_set.kinds_in(state.hand)
        before = replace(state, seats=(mover._replace(spent=mover.spent - 1), *state.seats[1:]))
        values = successors.values_from(before.seats[0], after_lift=False)
        found = Odds(_listed(chances_after_use(before, values, Use((), state.stays, again))))
    elif state.is_below_target and not state.turn and exact and isinstance(table, StoredTable):
        found = Odds(_listed(table.position(state.seats, state.mover)))
    else:
        values = successors.values()
        rolling = values.rolling(to_steps(state.turn), successors.mix)[_index(state, state)]
        found = Odds(_listed(_with_tries_left(state, rolling, values.after_farkle)))
    found.exact, found.notes = exact, caveats(table, state)
    return found


def _move(state: TurnState, hold: Hold, then: Then, values: TurnValues, rolling: Chances) -> Move:
    """Value one legal move. `rolling`, [state - 1, seat], is for the turn total with the hold."""
    total, move = state.with_hold(hold)[1], partial(Move, state.dice_set, hold, then)
    if state.wins_with(hold):
        return move(state.turn if hold.wins else total, _listed(np.eye(len(state.seats))[0]), wins_at_once=True)
    if then == "bank":
        return move(total, _listed(values.banking(to_steps(total), _index(state, hold) + 1)))
    return move(total, _listed(rolling[_index(state, hold)]), state.farkle_risk(total, hold))


def chances_after_use(state: TurnState, values: TurnValues, use: Use) -> Chances:
    """Give each seat's chance once a use has been spent, with the best play from there. `values` are the turn's."""
    by_gain, won = values.lifted[min(to_steps(state.turn), len(values.lifted) - 1) :], np.eye(len(state.seats))[0]

    def best_of(choice: Choice) -> Chances:
        options = (
            won if onward == WON else by_gain[min(gain, len(by_gain) - 1), onward - 1] for gain, onward in choice
        )
        return np.asarray(max(options, key=lambda chances: chances[0]))

    outcomes = use_layers(state.own_rules).outcomes_of(state.uses[0], use)
    return np.asarray(sum(chance * best_of(choice) for choice, chance in outcomes))


def _spending(state: TurnState, roll: tuple[int, ...], use: Use, chances: Chances) -> Move:
    """Describe the move that spends a use."""
    move, dice_set = partial(Move, state.dice_set, then="badge", chances=_listed(chances), use=use), state.dice_set
    if use.points:
        (hold,) = (hold for hold in state.holds(roll) if hold.faces == use.dice)
        return move(hold, turn=banked_with(state.own_rules, state.turn, use))
    if not use.again:
        return move(Hold(use.dice, 0, state.dice, state.hand), turn=state.turn)
    hand, risk = dice_set.hand_of(use.again) or 0, use_layers(state.own_rules).farkle_risk(use)
    return move(Hold(use.dice, 0, len(use.again), hand), turn=state.turn, farkle_risk=risk)


def advise(table: AnyTable, state: TurnState, roll: tuple[int, ...]) -> Advice:
    """Rank every legal move for a roll."""
    if state.offer:
        raise FarkleError("give a roll or `offer`, but not both", field="offer")
    check_roll(state, roll)
    if state.stays:  # only the dice that were rolled again are given
        roll = state.dice_set.arranged(state.stays + roll)
        state = replace(state, stays=(), hand=state.dice_set.hand_of(map(kind_of, roll)) or 0)
    holds, uses = state.holds(roll), state.uses_on(roll)
    successors = TurnSuccessors.of(table, state, state.turn + max((hold.points for hold in holds), default=0))
    values, exact = successors.values(), is_exact(table, state)
    if not holds and not uses:
        on_next_try = odds(table, replace(state, misses=state.misses + 1)) if state.tries_left > 1 else None
        return Advice([], _listed(values.after_farkle), exact, on_next_try, caveats(table, state))
    moves = _with_holds(state, holds, successors, values) if holds else [_taking_farkle(state, values)]
    moves += [_spending(state, roll, use, chances_after_use(state, values, use)) for use in uses]
    moves.sort(key=lambda move: _rank(move, move.win), reverse=True)
    moves = [replace(move, exact=exact) for move in _with_shares(state, moves, successors)]
    return Advice(moves, _listed(values.after_farkle), exact, notes=caveats(table, state))


def _taking_farkle(state: TurnState, values: TurnValues) -> Move:
    return Move(state.dice_set, Hold((), 0, state.dice, state.hand), "farkle", 0, _listed(values.after_farkle))


def _with_holds(state: TurnState, holds: list[Hold], successors: TurnSuccessors, values: TurnValues) -> list[Move]:
    """Value each legal way to go on from each hold."""
    totals = np.array([to_steps(state.with_hold(hold)[1]) for hold in holds])
    valued = {
        hold: (values, rolling) for hold, rolling in zip(holds, values.rolling(totals, successors.mix), strict=True)
    }
    for hold in holds:
        if hold.secure and not state.wins_with(hold):  # the turn goes on from a higher score
            lifted = successors.values(after_lift=True)
            valued[hold] = lifted, lifted.rolling(to_steps(state.turn))
    ways_on = partial(state.turn_rules.ways_on, state.turn)
    return [_move(state, hold, then, *valued[hold]) for hold in holds for then in ways_on(hold)]


def advise_on_offer(table: AnyTable, state: TurnState) -> Advice:
    """Rank taking the offer and starting afresh. Of two that are as good, starting afresh comes first."""
    assert state.offer
    values, exact = TurnSuccessors.of(table, state, state.offer.total).values(), is_exact(table, state)
    starts = (0, state.hand), state.offer
    replies = [Hold((), total, state.dice_set.size(hand), hand) for total, hand in starts]
    rolling = values.rolling(np.array([to_steps(reply.points) for reply in replies]))
    moves = []
    for reply, by_state in zip(replies, rolling, strict=True):
        chances, risk = _listed(by_state[_index(state, reply)]), state.farkle_risk(reply.points, reply)
        moves.append(Move(state.dice_set, reply, "roll", reply.points, chances, risk, exact=exact))
    best, other = sorted(moves, key=lambda move: -move.win)
    return Advice([replace(best, share=1.0), other], _listed(values.after_farkle), exact, notes=caveats(table, state))


def _with_shares(state: TurnState, ranked: list[Move], successors: TurnSuccessors) -> list[Move]:
    """Mark how often perfect play makes each move, and put the moves that it makes first."""
    if not (mix := successors.mix):
        return [replace(ranked[0], share=1.0), *ranked[1:]]
    values = successors.values()

    def best_if(own_after_farkle: float) -> Move:
        outcomes = values.outcomes(max(move.turn for move in ranked) // STEP + 1, own_after_farkle)

        def win(move: Move) -> float:
            if move.then == "bank" or move.hold.secure:
                return move.win
            outcome = outcomes[move.turn // STEP, _index(state, move.hold)]
            return float(outcome[0] + outcome[-1] * own_after_farkle)

        return max(ranked, key=lambda move: _rank(move, win(move)))

    played = [(best_if(mix.low), 1 - mix.weight), (best_if(mix.high), mix.weight)]
    shared = [replace(move, share=sum(share for best, share in played if best is move)) for move in ranked]
    return sorted(shared, key=lambda move: -move.share)
