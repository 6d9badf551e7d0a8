"""Refuse a position, a turn or a roll that no game under the rules can come to."""

from collections.abc import Callable
from heapq import heappop, heappush

import numpy as np

from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import (
    BLANK,
    MAX_SCORE,
    MAX_TARGET,
    STEP,
    DiceSet,
    Offer,
    Rules,
    Seat,
    first_step,
    kind_of,
    newcomer,
    obstacle_to_bank,
    opening_seats,
    reachable,
    turn_graph,
)

MAX_TURN = MAX_TARGET


class ImpossiblePositionError(FarkleError):
    code = "impossible-position"


def seats_of(
    rules: Rules,
    scores: tuple[int, ...],
    farkles: tuple[int, ...] | None = None,
    on_board: tuple[bool, ...] | None = None,
) -> tuple[Seat, ...]:
    """Build the seats from lists of their parts. Unless `on_board` says otherwise, a score of 0 is a newcomer's."""
    for name, given in (("farkles", farkles), ("on_board", on_board)):
        if given is not None and len(given) != len(scores):
            raise FarkleError(f"`{name}` needs one value for each of the {len(scores)} scores", field=name)
    on_board = on_board or tuple(score != 0 or newcomer(rules).on_board for score in scores)
    return tuple(map(Seat, scores, farkles or (0,) * len(scores), on_board))


def with_uses(rules: Rules, seats: tuple[Seat, ...], mover: int, uses: tuple[int, ...] | None) -> tuple[Seat, ...]:
    """Leave each seat's badge so many uses, or all of them. The seats and the uses are listed mover first."""
    if uses is None:
        return seats
    if len(uses) != len(seats):
        problem = f"`uses` needs one count for each of the {len(seats)} players, with the mover's first"
        raise FarkleError(problem, field="uses")
    found = []
    for later, (seat, left) in enumerate(zip(seats, uses, strict=True)):
        most = rules.for_seat((mover + later) % 2).badge.uses
        if not 0 <= left <= most:
            whom, allowed = "another player" if later else "the mover", f"0 to {most}" if most else "none"
            problem = f"`uses` gives {left} to {whom}, who can have {allowed} left; list the mover's first"
            raise ImpossiblePositionError(problem, field="uses")
        found.append(seat._replace(spent=most - left))
    return tuple(found)


def in_round(rules: Rules, seats: tuple[Seat, ...], mover: int, round: int | None) -> tuple[Seat, ...]:
    """Give each seat the turns that it has had by the mover's turn in a round, from 1. The mover is listed first."""
    if not rules.rounds:
        if round is not None:
            raise FarkleError("`round` is only for ending: rounds, so leave it out", field="round")
        return seats
    if round is None:
        if rules.rounds > 1 and any(seat != newcomer(rules) for seat in seats):
            problem = f"once a game has begun the round matters: give `round`, from 1 to {rules.rounds}"
            raise FarkleError(problem, field="round")
        round = 1
    if not 1 <= round <= rules.rounds:
        raise ImpossiblePositionError(f"`round` is from 1 to {rules.rounds}, not {round}", field="round")
    still_to_play = len(seats) - mover
    return tuple(seat._replace(turns=round - (later < still_to_play)) for later, seat in enumerate(seats))


def leaves_the_grid(rules: Rules) -> bool:
    """Say whether a badge can make a score that is no multiple of the step."""
    return any(own.badge.head_start or own.badge.turn_percent != 100 for own in rules.by_seat)


def rounded_down(rules: Rules, amounts: tuple[int, ...], say: Callable[[str], object]) -> tuple[int, ...]:
    """Round typed points down to the grid where a badge can leave it, and `say` so."""
    if not leaves_the_grid(rules):
        return amounts
    for points in amounts:
        if points > 0 and points % STEP:
            say(f"{points:,} is rounded down to {points // STEP * STEP:,}, which changes no chance.")
    return tuple(points // STEP * STEP if points > 0 else points for points in amounts)


def starting_seats(
    rules: Rules, players: int, scores: tuple[int, ...] | None, uses: tuple[int, ...] | None, round: int | None
) -> tuple[Seat, ...]:
    """Build the seats of a game from some scores, or else from its opening, or raise. The first seat moves next."""
    if scores is not None and len(scores) != players:
        raise FarkleError(f"`scores` needs one for each of the {players} seats", field="scores")
    seats = with_uses(rules, opening_seats(rules, players) if scores is None else seats_of(rules, scores), 0, uses)
    seats = in_round(rules, seats, 0, round)
    checked(TurnState(rules, seats, 0, rules.for_seat(0).dice_set.full))
    return seats


def mover_of(rules: Rules, players: int, seat: int | None) -> int:
    """Turn the mover's seat as users count, from 1, into `Situation.mover`. It is required only where it matters."""
    movers = rules.movers(players)
    if seat is None and movers > 1:
        where = "in a game of rounds" if rules.rounds else "under equal turns"
        problem = f"{where} the seat matters: give `mover`, which is 1 for the player who began the game"
        if rules.badges:
            problem = "with badges the seat matters: give `mover`, which is 1 for the player with the first badge"
        elif rules.has_unlike_seats:
            problem = "the players' dice differ: give `mover`, which is 1 for the player with the first set"
        raise FarkleError(problem, field="mover")
    if seat is not None and not 1 <= seat <= players:
        raise FarkleError(f"`mover` is a seat from 1 to {players}, not {seat}", field="mover")
    return ((seat or 1) - 1) % movers


def checked(state: TurnState) -> TurnState:
    """Return a state that a user gave, or raise if it is impossible."""
    rules, ending = state.rules, state.ending
    for seat in state.seats:
        _check_points(rules, "score", seat.score, rules.lowest_score, MAX_SCORE, "scores")
        _check_seat(rules, seat)
    if rules.rounds:
        for later, seat in enumerate(state.seats):
            _check_turns_had(rules, seat, may_have_lifted=not later and rules.secure_straight)
    if ending.wins_at_once(max(state.scores)):
        raise ImpossiblePositionError(f"the game is over: a player has reached {rules.target}", field="scores")
    chases_again = ending.is_play_off and state.scores[0] < max(state.scores)
    if ending.is_reached(state.scores[0]) and not state.graph.lift and not chases_again:
        raise ImpossiblePositionError(
            f"the mover has {state.scores[0]}, has reached the target of {rules.target} and gets no"
            f" more turns{' unless somebody is ahead' * ending.is_play_off}; list the player to move first",
            field="scores",
        )
    _check_points(rules, "turn total", state.turn, 0, MAX_TURN, "turn")
    if state.offer:
        _check_offer(state, state.offer)
    if state.turn >= (ending.to_hit(state.scores[0]) or MAX_TURN + 1) and not rules.piggyback:
        problem = f"with {state.turn} set aside the mover has hit or passed the target of {rules.target}"
        raise ImpossiblePositionError(problem, field="turn")
    if state.in_final_round and not ending.is_play_off and any(ending.is_reached(seat.score) for seat in state.chasers):
        problem = "the game is over: a player reached the target, and that round has been finished"
        raise ImpossiblePositionError(problem, field="mover")
    _check_hand(state.own_rules, state.turn, state.hand)
    return state


def _check_offer(state: TurnState, offer: Offer) -> None:
    rules, banker = state.rules, state.seats[-1]
    if not rules.piggyback:
        problem = "these rules have no piggybacking, so leave `offer` out"
    elif not state.seats[0].on_board:
        problem = "a player who is not on the board gets no offer"
    elif state.turn or state.hand != state.dice_set.full:
        problem = "`offer` is for the start of a turn; once it is taken, its points count in the turn total"
    elif offer.total % STEP or not 0 < offer.total <= banker.score:
        problem = f"an offer is what the last player has just banked: a multiple of {STEP}, up to their {banker.score}"
    elif obstacle := obstacle_to_bank(rules, state.dice_set.size(offer.hand), BLANK):
        problem = f"{obstacle}, so a bank never leaves {state.dice_set.counted(offer.hand)}"
    else:
        return
    raise ImpossiblePositionError(problem, field="offer")


def _check_points(rules: Rules, name: str, points: int, lowest: int, limit: int, field: str) -> None:
    if points < lowest or points % STEP:
        raise ImpossiblePositionError(
            f"a {name} of {points} is impossible: it rises from {lowest} by {STEP}s", field=field
        )
    if points != rules.capped(points):
        raise ImpossiblePositionError(f"a {name} of {points} is over the cap of {rules.score_cap}", field=field)
    if points > limit:
        raise FarkleError(f"a {name} of {points} is over the limit of {limit:,}", field=field)


def _check_seat(rules: Rules, seat: Seat) -> None:
    if not 0 <= seat.farkles < rules.farkle_counts:
        counted = f"the count runs from 0 to {rules.farkle_counts - 1}" if rules.penalty else "there is no penalty"
        raise ImpossiblePositionError(f"a count of {seat.farkles} farkles is impossible: {counted}", field="farkles")
    if seat._replace(spent=0, turns=0) == newcomer(rules):
        return
    if not seat.on_board:
        raise ImpossiblePositionError(
            "a player who is not on the board has no points and no farkles counted; for one who fell back"
            " to 0, use `on_board`"
            if rules.opening
            else "these rules have no opening, so everyone is on the board",
            field="on_board",
        )
    if seat.score < (least := first_step(rules) * STEP):
        problem = f"a score of {seat.score} on the board is impossible: the least is {least}"
        raise ImpossiblePositionError(problem, field="scores")


def _check_turns_had(rules: Rules, seat: Seat, *, may_have_lifted: bool) -> None:
    """Check a seat in a game of rounds against the turns that it has had, and those that it has left."""
    had = f"{seat.turns} turn{'s' * (seat.turns != 1)}"
    if seat.farkles > seat.turns:
        raise ImpossiblePositionError(f"a count of {seat.farkles} farkles is impossible after {had}", field="farkles")
    if seat.score and not (seat.turns or may_have_lifted or rules.head_starts):
        problem = f"a player on {seat.score} has had no turn by that `round`; a head start needs head_starts: yes"
        raise ImpossiblePositionError(problem, field="round")
    if (penalty := rules.penalty) and seat.on_board:
        # A table goes by the lead alone, which is right only while no penalty is cut short by the floor.
        past = (seat.turns - seat.farkles) // penalty.farkles
        to_come = (seat.farkles + (rules.rounds or 0) - seat.turns) // penalty.farkles
        if seat.score < (least := max(-past * penalty.points, penalty.floor + to_come * penalty.points)):
            problem = f"a score of {seat.score} is impossible after {had}: penalties cannot have taken it below {least}"
            raise ImpossiblePositionError(problem, field="scores")


def least_turn(rules: Rules, hand: int) -> int | None:
    """Find the fewest points that can be set aside with this hand left to roll; None if no points leave them."""
    graph = turn_graph(rules)
    has_hand = [state.hand == hand for state in graph.states]
    totals = 1 + np.flatnonzero(reachable(graph, rules.dice * graph.largest_gain + 1)[1:, has_hand].any(axis=1))
    return rules.capped(STEP * int(totals[0])) if len(totals) else None


def least_bankable(state: TurnState) -> int:
    """Find a turn total below which the rules inside a turn allow no bank from here, whatever is rolled."""
    graph = state.graph
    queue, seen = [(0, graph.state_of(state.hand, state.memory))], set[int]()
    while queue:  # Dijkstra's search, for the nearest state that may be banked
        gain, number = heappop(queue)
        if graph.may_bank(number) and (gain or state.turn or graph.lift):
            return state.rules.capped(state.turn + STEP * gain)
        if number not in seen:
            seen.add(number)
            lifts = [(0, graph.after_lift)] if graph.lifting[number - 1] else []
            for more, onward in (*graph.options(number), *lifts):
                heappush(queue, (gain + more, onward))
    return state.turn


def hand_with(dice_set: DiceSet, dice: int, field: str) -> int:
    """Find the hand that has so many dice, or raise if there is none or more than one."""
    if not 1 <= dice <= len(dice_set.dice):
        raise ImpossiblePositionError(f"a roll has 1 to {len(dice_set.dice)} dice, not {dice}", field=field)
    if dice_set.sizes.count(dice) > 1:
        example = ",".join(die.label for die in dice_set.dice[:dice])
        raise FarkleError(f"these dice differ, so `{field}` must name those that are left, like {example}", field=field)
    return dice_set.sizes.index(dice) + 1


def _check_hand(rules: Rules, turn: int, hand: int) -> None:
    dice = rules.dice_set.size(hand)
    if not turn:
        if dice != rules.dice:
            problem = f"a turn starts with {rules.dice} dice, not {dice}; give the points already set aside with `turn`"
            raise ImpossiblePositionError(problem, field="turn")
        return
    # Only the least total is checked. A higher one that the dice cannot make is a fair what-if.
    least = least_turn(rules, hand)
    if least is None:
        problem = f"under these rules no points leave {dice} to roll"
    elif turn < least:
        problem = (
            f"a turn total of {turn} with {dice} to roll is impossible: the dice set aside are worth at least {least}"
        )
    else:
        return
    raise ImpossiblePositionError(problem, field="dice", code="wrong-dice-for-total")


def check_roll(state: TurnState, roll: tuple[int, ...]) -> None:
    dice_set = state.dice_set
    if strange := set(roll) - dice_set.every_mark:
        problem = f"dice show 1 to 6, not {min(strange)}"
        if state.rules.dice_sets:
            problem = f"none of these dice has the mark {min(strange)}"
        raise ImpossiblePositionError(problem, field="roll")
    if len(roll) != state.dice:
        raise ImpossiblePositionError(f"that is {len(roll)} dice, and this roll has {state.dice}", field="roll")
    if dice_set.hand_of(map(kind_of, roll)) != state.hand:
        raise ImpossiblePositionError(f"those are other dice than the {dice_set.counted(state.hand)}", field="roll")


def require_usual_ending(rules: Rules, what: str) -> None:
    """Refuse, for a study that goes by pairs of scores up to the target, the endings whose games go on past it."""
    if rules.ending in ("rounds", "play-off"):
        raise FarkleError(f"{what} is not worked out for ending: {rules.ending}")
