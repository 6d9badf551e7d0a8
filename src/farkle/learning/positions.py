"""Read the position that the `options` of an environment's `reset` ask to begin from."""

from collections.abc import Mapping
from typing import Any

from farkle.api import arguments, questions
from farkle.api.arguments import each, optional, whole
from farkle.game.engine import Game, Roll
from farkle.kernels.errors import FarkleError
from farkle.text.notation import hand_of_roll, read_roll

_OPTIONS = ("scores", "turn", "dice", "kept", "roll", "offer", "farkles", "on_board", "mover", "uses", "round")


def position_of(opening: Game, options: object, seat: int | None = None) -> Game | None:
    """Give the game that some options describe, or None if there are no options.

    They are the arguments of a question, so the scores are listed mover first. `seat`, from 0, is the seat
    that is to move unless the options name one.
    """
    if options is None:
        return None
    if not isinstance(options, Mapping):
        raise arguments.wrong(options, "options", 'a dict, like {"scores": [4200, 6100]}')
    for key in options:
        if key not in _OPTIONS:
            raise FarkleError(f"`options` has no key {key!r}; choose from {', '.join(_OPTIONS)}", field="options")
    given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    if not given:
        return None
    if seat is not None:
        given.setdefault("mover", seat + 1)
    return _game(opening, given)


def _game(opening: Game, given: dict[str, Any]) -> Game:
    rules, players = opening.rules, len(opening.seats)
    mover = optional(whole, given.get("mover"), "mover")
    seat = (mover or 1) - 1
    at_the_start = [opening.seats[(seat + later) % players].score for later in range(players)]
    scores = each(whole, given.get("scores", at_the_start), "scores")
    if len(scores) != players:
        raise FarkleError(f"`scores` needs one score for each of the {players} players", field="scores")
    farkles, on_board = given.get("farkles", ()), given.get("on_board", ())
    start = questions.turn_start(rules, scores, farkles, on_board, mover, given.get("uses"), given.get("round"))
    if "offer" in given:
        offer = each(lambda part, _field: part, given["offer"], "offer")
        if len(offer) != 2:
            raise arguments.wrong(given["offer"], "offer", "the total and the dice left, like (600, 2)")
        start = questions.with_offer(start, *offer)
    hand = questions.hand(given["dice"], start.dice_set) if "dice" in given else None
    roll: tuple[int, ...] = ()
    if "roll" in given:
        roll = read_roll(questions.typed_dice(given["roll"], "roll"), start.dice_set, hand)
        hand = hand or hand_of_roll(roll, start.dice_set)
    state = questions.in_turn(start, given.get("turn", 0), hand, given.get("kept"))
    seats = state.seats[-seat:] + state.seats[:-seat]  # a game lists the first player first
    game = Game(rules, seats, state.hand, seat, turn=state.turn, offer=state.offer, memory=state.memory)
    return game.after(Roll(tuple(sorted(roll)))) if roll else game
