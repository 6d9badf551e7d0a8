"""`farkle.solve`, `farkle.open_table` and the `Table` that they give."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING
from warnings import warn

from farkle.advice import moves
from farkle.advice.moves import Move, Odds
from farkle.advice.successors import AnyTable
from farkle.api import arguments, questions
from farkle.api.arguments import answer, each, optional, whole
from farkle.api.calls import Config, read_config, reporting_system_errors, watcher_for
from farkle.game.checks import rounded_down
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules
from farkle.pipeline.changes import Changes, as_options
from farkle.service.lookup import Lookup
from farkle.strategies.custom import PlanFunction
from farkle.text.notation import hand_of_roll, read_roll

if TYPE_CHECKING:
    import xarray

    from farkle.analysis.compare import Comparison
    from farkle.analysis.simulate import Simulation


class Table:
    """A solved game. Scores, chances and the badges' `uses` left are listed mover first, and points are real points.

    A two-player table also answers for up to eight seats, with estimates. Each answer's `exact` says which it is.
    In a game of rounds a question takes the `round` and the `mover`'s seat, both from 1.
    """

    def __init__(self, lookup: Lookup) -> None:
        if not isinstance(lookup, Lookup):
            raise FarkleError("a Table is made by farkle.solve or farkle.open_table")
        self._lookup, self._table = lookup, lookup.table()
        self.rules: Rules = lookup.rules
        self.players: int = lookup.players
        self.place: str = str(self._table.location)
        self._opponents: dict[object, AnyTable] = {}

    def __repr__(self) -> str:
        return f"<farkle.Table for {self._table.layout.title}, at {self.place}>"

    def _start(
        self,
        scores: Sequence[int],
        farkles: Sequence[int],
        on_board: Sequence[bool],
        mover: int | None,
        uses: Sequence[int] | None,
        round: int | None,
    ) -> TurnState:
        scores = each(whole, scores, "scores")
        if len(scores) != self.players and self.players > 2:
            raise FarkleError(f"the table is for {self.players} players, not {len(scores)}")
        self._lookup.for_game(self.rules, len(scores))  # which refuses too few or too many
        return questions.turn_start(self.rules, scores, farkles, on_board, mover, uses, round)

    def _table_for(self, state: TurnState, exact: bool, against: str | PlanFunction | None) -> AnyTable:
        lookup = self._lookup.for_game(self.rules, len(state.seats))
        if against is None:
            return lookup.table_to_answer(state, exact=answer(exact, "exact"))
        from farkle.service.comparing import known_opponent

        against = arguments.strategy(against, "against")
        if (against, lookup.players) not in self._opponents:
            self._opponents[against, lookup.players] = known_opponent(lookup, against)
        return self._opponents[against, lookup.players]

    def odds(
        self,
        scores: Sequence[int],
        turn: int = 0,
        dice: int | str | Sequence[str] | None = None,
        *,
        kept: str | Sequence[str | int] | None = None,
        farkles: Sequence[int] = (),
        on_board: Sequence[bool] = (),
        mover: int | None = None,
        uses: Sequence[int] | None = None,
        round: int | None = None,
        against: str | PlanFunction | None = None,
        exact: bool = False,
    ) -> Odds:
        """Give each seat's chance of winning when the mover is about to roll `dice`, by default all of them."""
        start = self._start(scores, farkles, on_board, mover, uses, round)
        state = questions.in_turn(start, turn, None if dice is None else questions.hand(dice, start.dice_set), kept)
        return moves.odds(self._table_for(state, exact, against), state)

    def advise(
        self,
        scores: Sequence[int],
        roll: str | int | Sequence[int | None],
        turn: int = 0,
        *,
        kept: str | Sequence[str | int] | None = None,
        farkles: Sequence[int] = (),
        on_board: Sequence[bool] = (),
        mover: int | None = None,
        uses: Sequence[int] | None = None,
        round: int | None = None,
        against: str | PlanFunction | None = None,
        exact: bool = False,
    ) -> list[Move]:
        """Rank every legal move, best first; a farkle has none unless a use can undo it.

        `turn` is the total before the roll.
        """
        start = self._start(scores, farkles, on_board, mover, uses, round)
        marks = read_roll(questions.typed_dice(roll, "roll"), start.dice_set)
        state = questions.in_turn(start, turn, hand_of_roll(marks, start.dice_set), kept)
        return moves.advise(self._table_for(state, exact, against), state, marks).moves

    def advise_on_offer(
        self,
        scores: Sequence[int],
        total: int,
        dice: int | str,
        *,
        mover: int | None = None,
        against: str | PlanFunction | None = None,
        exact: bool = False,
    ) -> list[Move]:
        """Under piggybacking, rank taking over that total with so many dice, and starting afresh, whose `turn` is 0."""
        state = questions.with_offer(self._start(scores, (), (), mover, None, None), total, dice)
        return moves.advise_on_offer(self._table_for(state, exact, against), state).moves

    def to_xarray(self) -> "xarray.DataArray":
        """Each seat's chance at the start of a turn, labelled by the scores. It is read as it is used."""
        from farkle.analysis.labelled import labelled

        return labelled(self._table)

    def compare(self, first: str | PlanFunction, second: str | PlanFunction = "optimal") -> "Comparison":
        """The exact chance that the first strategy beats the second, from each seat."""
        from farkle.service.comparing import compared

        return compared(self._lookup, arguments.strategy(first, "first"), arguments.strategy(second, "second"))

    def simulate(
        self,
        *seats: str | PlanFunction,
        games: int = 10_000,
        seed: int | None = None,
        scores: Sequence[int] | None = None,
        uses: Sequence[int] | None = None,
        round: int | None = None,
        adjust: bool = False,
        csv: str | os.PathLike[str] | None = None,
        force: bool = False,
    ) -> "Simulation":
        """Play games between up to eight strategies, in playing order.

        `scores` are those to start from, by seat; `uses` are those that each badge has left then, and `round` is the
        round that begins then, in a game of rounds.
        `adjust` also gives the chances with the luck taken out. `csv` names a file that gets one row for each game,
        and `force` lets it replace a file that was edited, or that farkle did not write.
        """
        from farkle.service.clusters import within_this_process
        from farkle.service.studies import csv_path, simulated, write_csv

        strategies, games = each(arguments.strategy, seats, "seats"), whole(games, "games")
        adjust, force = answer(adjust, "adjust"), answer(force, "force")
        if seed is not None and (seed := whole(seed, "seed")) < 0:
            raise arguments.wrong(seed, "seed", "a number from 0 up")
        path = None if csv is None else csv_path(arguments.place(csv, "csv"), games, force=force)
        start = None if scores is None else rounded_down(self.rules, each(whole, scores, "scores"), warn)
        settings, left = within_this_process(), None if uses is None else each(whole, uses, "uses")
        found = simulated(
            self._lookup,
            strategies,
            games,
            seed,
            settings,
            scores=start,
            uses=left,
            round=optional(whole, round, "round"),
            adjust=adjust,
            keep_records=bool(path),
        )
        if path:
            write_csv(path, found, force=force)
        return found


@reporting_system_errors()
def solve(
    config: Config = "standard",
    *,
    set: Changes | None = None,
    players: int | None = None,
    output: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Table:
    """Run whatever remains of a solve. `config` is a preset, a ready run, a YAML file, its keys or a table's place.

    `set` replaces single rules, as in {"target": 2000}. With `progress`, the solve and the table's later work
    report on standard error.
    """
    from farkle.service.clusters import cluster_settings, within_this_process
    from farkle.service.solving import build

    changes, players = optional(arguments.changes, set, "set"), optional(whole, players, "players")
    workers, scheduler = optional(whole, workers, "workers"), optional(arguments.text, scheduler, "scheduler")
    loaded = read_config(config, changes, players=players, output=optional(arguments.place, output, "output"))
    chosen = loaded.cluster or workers or scheduler
    settings = cluster_settings(loaded.cluster, "the config", workers, scheduler) if chosen else within_this_process()
    source = [] if isinstance(config, Mapping) else [os.fsdecode(config), *as_options(changes or {})]
    return open_table(str(build(loaded, settings, watcher_for(progress), source=source).location), progress=progress)


@reporting_system_errors()
def open_table(
    place: str | os.PathLike[str], *, set: Changes | None = None, players: int | None = None, progress: bool = False
) -> Table:
    """Open a finished table by its folder or URL, or by the config that it was solved from."""
    changes, players = optional(arguments.changes, set, "set"), optional(whole, players, "players")
    return Table(Lookup.of(watcher_for(progress), arguments.place(place, "place"), None, players, changes))
