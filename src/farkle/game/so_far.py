"""Work out what a turn in progress remembers: from its holds so far, or else from its total and its dice."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

from farkle.game.checks import MAX_TURN, ImpossiblePositionError
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import FACES, PUT_BACK, Hold, as_rolled, face_of, kind_of, mark_of, reachable, to_steps


def _hold_of(state: TurnState, marks: tuple[int, ...]) -> Hold:
    """Find a hold in any roll that has it. The other dice can only decide whether it is legal, not what it does."""
    others, held = list(state.dice_set.kinds_in(state.hand)), as_rolled(marks)
    for kind in map(kind_of, held):
        if kind not in others:
            problem = f"`kept` has {state.dice_set.spoken(marks)} with {state.dice_set.counted(state.hand)} left"
            raise ImpossiblePositionError(problem, field="kept")
        others.remove(kind)
    for faces in combinations_with_replacement(FACES, len(others)):
        roll = (*held, *map(mark_of, others, faces))
        for hold in state.holds(roll):
            if hold.faces == tuple(sorted(marks)):
                return hold
    problem = f"`kept` has {state.dice_set.spoken(marks)}, which is no legal hold at that point"
    if any(face_of(mark) == PUT_BACK for mark in marks):
        problem += "; p stands for one of exactly two 5s, under two_fives"
    elif len(marks) == 1:
        problem += "; write the dice of one hold together, like 444"
    raise ImpossiblePositionError(problem, field="kept")


def after_holds(start: TurnState, holds: Sequence[tuple[int, ...]]) -> TurnState:
    """Play some holds, each as its marks, from the start of a turn. The scores count any secure straight already."""
    state = start
    for marks in holds:
        hold = _hold_of(state, marks)
        if not hold.secure and state.wins_with(hold):
            raise ImpossiblePositionError(
                f"`kept` has {state.dice_set.spoken(marks)}, which won the game", field="kept"
            )
        state = replace(state, turn=state.with_hold(hold)[1], hand=hold.hand, memory=hold.memory)
    return state


def with_memory_told(state: TurnState) -> TurnState:
    """Fill in what the turn remembers, where its total and its dice leave no doubt. Otherwise refuse."""
    graph = state.graph
    if not state.turn or not graph.remembers:
        return state
    total = to_steps(min(state.turn, MAX_TURN))
    with_hand = [number for number in graph.every if graph.states[number - 1].hand == state.hand]
    # A total that the dice cannot make is a fair what-if. Under a cap, any higher total would look like this one.
    possible = [number for number in with_hand if reachable(graph, total + 1)[total, number - 1]]
    if not possible or state.turn == state.rules.cap:
        possible = with_hand
    if len(possible) > 1:
        problem = "under these rules it matters which dice were set aside, so list the turn's holds in `kept`"
        raise FarkleError(f"{problem}, like 222,15", field="kept")
    return replace(state, memory=graph.states[possible[0] - 1].memory)
