"""Split a game into luck and skill, by what each roll and each decision did to the chances of winning."""

from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from farkle.advice.caveats import is_standoff, table_caveats, why_not_exact
from farkle.advice.doubt import doubt
from farkle.advice.moves import Advice, Move, advise, advise_on_offer, odds
from farkle.game.engine import Decision, Event, Game, Reply, Roll, Total
from farkle.game.spending import UNNOTED_USE
from farkle.kernels.game import rerolls_are_estimated
from farkle.kernels.turn import Chances
from farkle.match.match import Match
from farkle.pipeline.progress import SILENT, Progress, Watcher
from farkle.pipeline.store import RESIDUAL_GOAL, StoredTable

_ESTIMATE_NOTE = "The chances are estimates, worked out from the two-player table."

_REROLL_DOUBT = 0.017
"""The most that a move was measured to lose by going by estimated rerolls; see docs/loaded-dice.md."""

GRADES = (("blunder", 0.02), ("big mistake", 0.005), ("small mistake", 0.001))
"""Each grade of mistake with the least chance of winning that it gives up, the worst first."""

TRIFLE = "trifle"
"""The grade of any smaller loss. A review counts it, but play is not interrupted for it."""


class Moment(NamedTuple):
    """One roll or decision, with the chances after it and the advice for it."""

    before: Game
    event: Event
    chances: Chances  # afterwards, the first player's first
    advice: Advice  # for the roll that this is, or that it decides on
    played: Move | None = None

    @property
    def loss(self) -> float:
        return max(self.advice.moves[0].win - self.played.win, 0) if self.played and not self.played.share else 0

    @property
    def grade(self) -> str:
        return next((name for name, least in GRADES if self.loss >= least), TRIFLE)


class Standing(NamedTuple):
    """One player's game. Luck and errors are changes in their chance of winning."""

    person: bool
    opening: float
    result: float  # their share of the win, or their chance where an unfinished game stops
    luck: float  # in their own rolls
    net_luck: float  # in everyone's
    errors: float  # in their own decisions
    net_errors: float  # in everyone's
    decisions: int  # with more than one legal move
    mistakes: int
    mean_loss: float  # per such decision


@dataclass(frozen=True)
class Review:
    chances: list[Chances]  # at the start, and after each event
    standings: list[Standing]
    mistakes: list[Moment]  # costliest first
    exact: bool
    notes: tuple[str, ...]  # why it is not exact, and what else the reader must know


class Tutor:
    """Judges a match as it goes, each event once."""

    def __init__(self, table: StoredTable, match: Match) -> None:
        self._table, self._match = table, match
        self._moments: list[Moment] = []
        self._goes_by_estimate = table.layout.players != len(match.names)
        self.exact = not self._goes_by_estimate and not why_not_exact(table)
        self.caveats = table_caveats(table)

    @cached_property
    def _opening(self) -> Chances:
        return np.array(odds(self._table, self._match.states[0].state))

    @property
    def moments(self) -> list[Moment]:
        """One for each of the match's events."""
        self.catch_up()
        return self._moments

    def catch_up(self, watcher: Watcher = SILENT) -> None:
        """Judge the events that have not been judged yet, and report progress before each."""
        states, events, moments = self._match.states, self._match.events, self._moments
        del moments[len(events) :]
        while moments and moments[-1].event is not events[len(moments) - 1]:  # taken back
            moments.pop()
        with closing(watcher):
            for number in range(len(moments), len(events)):
                watcher.advance(Progress("review", number, len(events)))
                moments.append(self._judged(states[number], events[number]))

    @property
    def chances(self) -> list[Chances]:
        return [self._opening, *(moment.chances for moment in self.moments)]

    @property
    def advice(self) -> Advice:
        """The advice on the roll or the offer that is waiting for the mover."""
        game = self._match.game
        self.catch_up()
        return advise_on_offer(self._table, game.state) if game.offer else self._on_the_roll(game)

    def _on_the_roll(self, game: Game) -> Advice:
        """Give the advice on the roll that the last judged event left showing. One that a use changed has none yet."""
        last = self._moments[-1]
        return last.advice if isinstance(last.event, Roll) else advise(self._table, game.state, game.roll)

    @property
    def is_standoff(self) -> bool:
        """Whether perfect players would never end the game from its present scores."""
        return not self._match.game.winners and is_standoff(self._table, self._match.game.state)

    def is_mistake(self, moment: Moment) -> bool:
        """Whether a decision lost more than the table's precision, and the estimate's there, can account for."""
        allowed, advice = RESIDUAL_GOAL[self._table.layout.precision], moment.advice
        if moment.played and not advice.exact and self._goes_by_estimate:
            allowed += float(doubt(moment.before.state, advice.moves[0].win, advice.after_farkle[0]))
        if not advice.exact and self._table.shortfall:  # either move's chance may be off
            allowed += 2 * self._table.shortfall.error
        if rerolls_are_estimated(moment.before.rules) and any(moment.before.state.uses):
            allowed += _REROLL_DOUBT
        return moment.loss > allowed

    def _judged(self, before: Game, event: Event) -> Moment:
        if isinstance(event, Reply):
            advice = advise_on_offer(self._table, before.state)
            (played,) = (move for move in advice.moves if bool(move.turn) == event.take_offer)
            return Moment(before, event, np.roll(played.chances, before.mover), advice, played)
        # Where a turn's decisions are unknown, all of it counts as luck.
        if isinstance(event, Total) or event in (Roll(()), UNNOTED_USE):
            after = before.after(event)
            if after.winners:
                return Moment(before, event, np.array(after.result), Advice([], (), exact=True))
            ahead = odds(self._table, after.state)
            return Moment(before, event, np.roll(ahead, after.mover), Advice([], (), ahead.exact))
        if isinstance(event, Roll):
            advice = advise(self._table, before.state, event.roll)
            best = [move.share * np.array(move.chances) for move in advice.moves if move.share]
            chances = np.sum(best, axis=0) if best else np.array(advice.on_next_try or advice.after_farkle)
            return Moment(before, event, np.roll(chances, before.mover), advice)
        advice = self._on_the_roll(before)
        made = Decision(() if event.then == "farkle" else tuple(sorted(event.keep)), event.then)
        (played,) = (move for move in advice.moves if (move.hold.faces, move.then) == made)
        return Moment(before, event, np.roll(played.chances, before.mover), advice, played)

    def review(self, watcher: Watcher = SILENT) -> Review:
        self.catch_up(watcher)
        moments, chances = self.moments, self.chances
        changes = np.diff(chances, axis=0)  # [event, seat]
        rolls = np.array([moment.played is None for moment in moments], bool)
        movers = np.array([moment.before.mover for moment in moments], int)
        standings = []
        for seat, change in enumerate(changes.T):
            chosen = [m for m in moments if m.played and m.before.mover == seat and len(m.advice.moves) > 1]
            mistakes = [moment.loss for moment in chosen if self.is_mistake(moment)]
            standings.append(
                Standing(
                    person=not self._match.heading.players[seat].strategy,
                    opening=float(chances[0][seat]),
                    result=float(chances[-1][seat]),
                    luck=float(change[rolls & (movers == seat)].sum()),
                    net_luck=float(change[rolls].sum()),
                    errors=float(change[~rolls & (movers == seat)].sum()),
                    net_errors=float(change[~rolls].sum()),
                    decisions=len(chosen),
                    mistakes=len(mistakes),
                    mean_loss=sum(mistakes) / max(len(chosen), 1),
                )
            )
        costliest = sorted(filter(self.is_mistake, moments), key=lambda moment: -moment.loss)
        notes = [_ESTIMATE_NOTE] * self._goes_by_estimate + self.caveats
        return Review(chances, standings, costliest, self.exact, tuple(notes))
