"""Say what just happened, or is about to, as it would be called out at the table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from farkle.game.engine import NOBODY, Decision, Event, Game, Reply, Total
from farkle.game.spending import roll_made, use_of
from farkle.kernels.game import JOKER, MAX_DICE, Hold, face_of, legal_holds
from farkle.text.rules import all_dice
from farkle.text.uses import use_in_game

Kind = Literal[
    "farkle",
    "another-try",
    "badge",
    "penalty",
    "hot-dice",
    "secure-straight",
    "instant-win",
    "bank",
    "offer",
    "final-round",
    "lead",
    "win",
    "loss",
    "tie",
    "standoff",
    "caveat",
]


@dataclass(frozen=True)
class Announcement:
    kind: Kind
    text: str


def warning(game: Game, decision: Decision) -> str | None:
    """Warn of a legal decision that loses the game for certain."""
    lead, after, ending = game.state.to_beat, game.after(decision), game.state.ending
    if not after.winners and (ending.is_play_off or (ending.rounds and ending.penalty_farkles)):
        return None  # a new leader may give the mover another turn, or a penalty may bring the leader down
    score = after.seats[game.mover].score
    if decision.then == "bank" and lead is not None and score < lead and game.mover not in after.winners:
        return f"Banking now loses the game: it leaves you on {score:,}, short of {lead:,}."
    return None


def _how(game: Game, hold: Hold) -> str:
    """Say how a hold wins at once, unless it is by a secure straight, which has been announced."""
    if hold.wins:
        is_six = len(hold.faces) == MAX_DICE and len({*map(face_of, hold.faces)} - {JOKER}) == 1
        return " Six of a kind." if is_six else " Five of a kind."
    return "" if hold.secure else f" Exactly {game.rules.target:,}."


def _spending(before: Game, event: Decision, after: Game, name: str) -> Iterator[Announcement]:
    """Announce a use of a badge, and the bank or the farkle that it may lead to."""
    use, badge, seat = use_of(before, event), before.state.own_rules.badge, after.seats[before.mover]
    purpose = f" to {use_in_game(use, before)}" if use else ""
    yield Announcement("badge", f"{name} used {badge.title}{purpose}. Uses left: {badge.uses - seat.spent}.")
    if use and use.points:
        yield Announcement("bank", f"That makes {seat.score:,} for {name}.")
    elif after.turns != before.turns:
        yield from _farkle(before, event, after, name)


def _farkle(before: Game, event: Event, after: Game, name: str) -> Iterator[Announcement]:
    roll, score = roll_made(before, event), after.seats[before.mover].score
    scores = roll and legal_holds(before.state.own_rules, roll, before.memory)
    why = " Every hold would pass the target." if scores else ""
    loss = f"{before.turn:,} points" if before.turn else "the turn"
    yield Announcement("farkle", f"Farkle!{why} {name} lost {loss}.")
    if lost := before.seats[before.mover].score - score:
        yield Announcement("penalty", f"Penalty: {name} lost {lost:,}, leaving {score:,}.")


def announcements(before: Game, event: Event, after: Game, names: list[str]) -> Iterator[Announcement]:
    """Announce one event. No verb has to agree with a name, since a player may be called "You"."""
    name, seat = names[before.mover], after.seats[before.mover]
    if isinstance(event, Decision) and event.then == "badge":
        yield from _spending(before, event, after, name)
    elif isinstance(event, Decision) and event.then != "farkle":
        hold = before.hold_of(event.keep)
        if hold.secure:
            yield Announcement("secure-straight", f"Secure straight! {hold.points:,} safely banked for {name}.")
        if before.state.wins_with(hold):
            yield Announcement("instant-win", f"Instant win!{_how(before, hold)}")
        elif event.then == "bank":
            total = before.state.with_hold(hold)[1]  # 0 if the turn's only score is a secure straight
            did = f"banked {total:,}, making" if total else "ended the turn on"
            yield Announcement("bank", f"{name} {did} {seat.score:,}.")
        elif hold.dice_left == before.rules.dice and not hold.secure:
            yield Announcement(
                "hot-dice", f"Hot dice! Every die scored, so all {all_dice(before.rules)} are rolled again."
            )
    elif isinstance(event, Total):
        yield Announcement("bank", f"{name} banked {event.total:,}, making {seat.score:,}.")
    elif isinstance(event, Reply):
        taken = f"took over {after.turn:,} with {after.dice_set.counted(after.hand)}"
        yield Announcement("offer", f"{name} {taken if event.take_offer else 'started afresh'}.")
    elif after.misses:
        left = after.state.tries_left
        yield Announcement(
            "another-try", f"Nothing scores. The last die has {left} more {'try' if left == 1 else 'tries'}."
        )
    elif not after.roll:
        yield from _farkle(before, event, after, name)
    elif not after.holds:
        yield Announcement("badge", f"Nothing scores, but {after.state.own_rules.badge.title} can undo the farkle.")
    if after.turns != before.turns:
        yield from _standing(before, after, names)


def _standing(before: Game, after: Game, names: list[str]) -> Iterator[Announcement]:
    """Announce what the end of a turn does to the game: who has won, or who has what left to do."""
    name, score, target = names[before.mover], after.seats[before.mover].score, after.rules.target
    others = "Everyone else gets" if len(names) > 2 else "There is"
    if after.winners == (NOBODY,):
        yield Announcement("loss", f"{name} ended on {score:,}, short of the target of {target:,}.")
    elif len(after.winners) > 1:
        tied = " and ".join(names[winner] for winner in after.winners)
        yield Announcement("tie", f"A tie! {tied} share the win on {max(after.seats).score:,}.")
    elif after.winners and len(names) == 1 and score >= target:
        yield Announcement("win", f"{name} ended on {score:,}, and reached the target of {target:,}.")
    elif after.winners:
        yield Announcement("win", f"{names[after.winners[0]]} won the game.")
    elif after.leader == before.mover:
        begins = "Play-off! " if before.leader is None else ""
        yield Announcement("lead", f"{begins}{name} took the lead. {others} one more turn to beat {score:,}.")
    elif after.state.in_last_round and not after.mover:
        yield Announcement("final-round", "Last round!")
    elif after.state.in_final_round and not before.state.in_final_round:
        if len(after.state.chasers) + 2 < len(names):
            others = "Those later in the round get"
        yield Announcement("final-round", f"Final round! {others} one more turn to beat {score:,}.")
