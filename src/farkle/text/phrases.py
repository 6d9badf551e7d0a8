"""Put moves, advice and reviews into words and into JSON, the same for every front end."""

import re
from collections.abc import Sequence
from typing import Any

from farkle.advice.caveats import STANDOFF
from farkle.advice.moves import Advice, Move, Odds
from farkle.game.engine import Game
from farkle.game.turn_state import TurnState
from farkle.kernels.game import face_text, kind_of
from farkle.match.review import Moment, Review
from farkle.text.uses import use_in_words


def percent(chance: float, exact: bool = True) -> str:
    """Write a chance with two decimals, or with more where those would show a doubt as a certainty.

    An estimate is written "about 27%".
    """
    if not exact and 0 < chance < 1:
        return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"about {chance:.0%}"
    if 0 < chance < 1e-6:
        return "<0.0001%"
    if 0 < chance < 1e-4:
        return f"{100 * chance:.2g}%"
    return ">99.99%" if 0.9999 < chance < 1 else f"{chance:.2%}"


def cost(loss: float, exact: bool) -> str:
    """Write what a move gives up. The estimate knows that better than it knows either move's chance."""
    if exact:
        return percent(loss)
    return "about 0%" if loss < 5e-5 else f"about {loss:.2%}" if loss < 1e-3 else f"about {loss:.1%}"


def a_chance(chance: float, exact: bool = True) -> str:
    """Put a chance as it is said in a sentence: "a 27.09% chance", "an 86.90% chance"."""
    if not exact:
        return f"an estimated chance of {percent(chance, exact)}"
    if 0 < chance < 1e-6:
        return "less than a one-in-a-million chance"
    if 0.9999 < chance < 1:
        return "better than a 99.99% chance"
    figure = percent(chance)
    starts_with_vowel = re.match(r"8|1[18]\.", figure)  # eight, eighty, eleven, eighteen
    return f"{'an' if starts_with_vowel else 'a'} {figure} chance"


def _badge_note(game: Game, seat: int) -> str:
    """Name the badge that a seat plays with, and its uses left."""
    badge = game.rules.for_seat(seat).badge
    left = f", uses: {badge.uses - game.seats[seat].spent}" if badge.uses else ""
    return f" ({badge.title}{left})" if badge.tier else ""


def scoreboard(game: Game, names: Sequence[str]) -> str:
    return " | ".join(
        f"{name} {seat.score:,}" + (f" (farkles: {seat.farkles})" if seat.farkles else "") + _badge_note(game, number)
        for number, (name, seat) in enumerate(zip(names, game.seats, strict=True))
    )


def stage_of(game: Game, names: Sequence[str]) -> str:
    """Say which round a game of rounds is in, or who leads a play-off. Other games get ""."""
    if game.leader is not None:
        return f"Play-off, led by {names[game.leader]}"
    if not game.rules.rounds:
        return ""
    target = f", target {game.rules.target:,}" if len(names) == 1 else ""
    return f"Round {game.round} of {game.rules.rounds}{target}"


def kept_by(move: Move) -> str:
    """Name the dice that a move sets aside. A use that changes the roll sets none aside."""
    return "" if move.use and not move.use.points else move.dice_set.spoken(move.hold.faces)


def action(move: Move, *, naming_dice: bool = True) -> str:
    if move.use:
        return f"use the badge to {use_in_words(move.use, move.dice_set, move.turn)}"
    if move.then == "farkle":
        return "take the farkle"
    if move.wins_at_once:
        return "win at once"
    left = move.dice_set.counted(move.hold.hand, naming_dice=naming_dice)
    if not move.hold.faces:
        return f"take over {move.turn:,} with {left}" if move.turn else "start afresh"
    words = f"roll {left}"
    if move.then == "bank":
        words = f"bank {move.turn:,}" if move.turn else "end the turn"
    return f"secure {move.hold.points:,}, then {words}" if move.hold.secure else words


def whole_move(move: Move) -> str:
    return f"keep {kept} and {action(move)}" if (kept := kept_by(move)) else action(move)


def _capitalised(words: str) -> str:
    return words[0].upper() + words[1:]


def recommendation(state: TurnState, advice: Advice) -> str:
    words = _what_to_do(state, advice)
    return f"{words} {STANDOFF}" if STANDOFF in advice.notes else words


def _what_to_do(state: TurnState, advice: Advice) -> str:
    if advice.on_next_try:
        again, farkled = (a_chance(chances[0], advice.exact) for chances in (advice.on_next_try, advice.after_farkle))
        return (
            f"Nothing scores. After try {state.misses + 1} of {state.misses + state.tries_left}, roll the die again,"
            f" for {again} to win. After the last try it is a farkle, with {farkled}."
        )
    if not advice.moves:
        why = "nothing scores without passing the target" if state.ending.is_exact else "nothing scores"
        return f"Farkle: {why}, so the turn ends with {a_chance(advice.after_farkle[0], advice.exact)} to win."
    best = advice.moves[0]
    played = [move for move in advice.moves if move.share]
    words = ", or ".join(
        whole_move(move) + (f" ({move.share:.0%} of the time)" if len(played) > 1 else "") for move in played
    )
    if best.wins_at_once:
        return f"{_capitalised(words)}."
    mover, reason = state.seats[0], ""
    least = mover.least_bank(state.rules)
    if state.lead is not None:
        reason = (
            f" in {'the play-off' if state.ending.is_play_off else 'this last turn'}, which has {state.lead:,} to beat"
        )
    elif best.hold.memory.owed:
        reason = f" (you need {best.hold.memory.owed:,} more to confirm it)"
    elif to_hit := state.ending.to_hit(mover.score):
        reason = f" (exactly {to_hit:,} wins)"
    elif best.then == "roll" and best.turn < least and not best.hold.secure and not state.offer:
        reason = f" (you need {least:,} to {'bank' if mover.on_board else 'get on the board'})"
    return f"{_capitalised(words)}{reason}, for {a_chance(best.win, advice.exact)} to win."


def _lost(moment: Moment) -> str:
    return cost(moment.loss, moment.advice.exact)


def correction(moment: Moment) -> str:
    assert moment.played
    return (
        f"Your choice to {whole_move(moment.played)} lowered your chance to win by {_lost(moment)},"
        f" a {moment.grade}. Best was to {whole_move(moment.advice.moves[0])}."
    )


def move_as_json(move: Move, best: Move) -> dict[str, Any]:
    names = [move.dice_set.name(kind_of(mark)) for mark in move.hold.faces]
    return {
        "keep": "".join(map(face_text, move.hold.faces)),
        **({"keep_dice": names, "keep_marks": move.hold.faces} if move.dice_set.is_mixed else {}),
        "then": move.then,
        "action": action(move),
        "win": move.win,
        "cost": max(best.win - move.win, 0),
        "farkle_risk": move.farkle_risk,
        "points": move.hold.points,
        "turn": move.turn,
        "dice_left": move.hold.dice_left,
        "secure": move.hold.secure,
        "wins_at_once": move.wins_at_once,
        "share": move.share,
        "chances": move.chances,
    }


def _notes_as_json(notes: tuple[str, ...]) -> dict[str, Any]:
    return {"notes": notes} if notes else {}


def odds_as_json(chances: Odds) -> dict[str, Any]:
    return {"win": chances, "exact": chances.exact, **_notes_as_json(chances.notes)}


def advice_as_json(state: TurnState, advice: Advice) -> dict[str, Any]:
    return {
        "advice": recommendation(state, advice),
        "moves": [move_as_json(move, advice.moves[0]) for move in advice.moves],
        "exact": advice.exact,
        **_notes_as_json(advice.notes),
        "farkle": not advice.moves and not advice.on_next_try,
        **({"on_next_try": advice.on_next_try} if advice.on_next_try else {}),
        "after_farkle": advice.after_farkle,
    }


def _mistake_as_json(moment: Moment) -> dict[str, Any]:
    game = moment.before
    assert moment.played
    scores = [seat.score for seat in game.seats]
    played, best = whole_move(moment.played), whole_move(moment.advice.moves[0])
    faced = "an offer" if game.offer else f"{game.turn:,} in hand and a roll of {game.dice_set.spoken(game.roll)}"
    rival = max(scores[: game.mover] + scores[game.mover + 1 :], default=game.rules.target)
    return {
        "seat": game.mover,
        "round": game.round,
        "scores": scores,
        "turn": game.turn,
        "roll": sorted(game.roll),
        "played": played,
        "best": best,
        "cost": moment.loss,
        "grade": moment.grade,
        "situation": f"Round {game.round}, on {scores[game.mover]:,} against {rival:,}, with {faced}.",
        "lesson": f"Choosing to {played} lowered the chance to win by {_lost(moment)}. Best was to {best}.",
    }


def review_as_json(review: Review, names: list[str], finished: bool) -> dict[str, Any]:
    return {
        "finished": finished,
        "exact": review.exact,
        **_notes_as_json(review.notes),
        "players": [{"name": name, **row._asdict()} for name, row in zip(names, review.standings, strict=True)],
        "mistakes": list(map(_mistake_as_json, review.mistakes)),
        "chances": [chances.tolist() for chances in review.chances],
    }
