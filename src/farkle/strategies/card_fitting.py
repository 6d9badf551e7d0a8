"""Fill in the strategy card from a two-player table.

A card is scored on a sample of positions: one turn by the card, then the table's chances. Each number
is moved up or down a ladder of round figures for as long as that score rises.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import cycle
from random import Random
from typing import TypeVar

import numpy as np

from farkle.kernels.evaluate.follow import Follower
from farkle.kernels.game import STEP, Rules, Seat, Situation, ending_of, turn_graph
from farkle.kernels.solve.solitaire import best_solitaire
from farkle.pipeline.store import StoredTable
from farkle.strategies.card import (
    CHASE,
    DANGER,
    FINISH,
    GO,
    OPENING,
    ByDice,
    Card,
    CardPlayer,
    Holding,
    Row,
    holdings_of,
)
from farkle.strategies.card_trials import Sample, Trial
from farkle.strategies.optimal import Optimal

_BANDS = (0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.875, 0.95)  # of the target; play changes fastest near it
_BONUS_ROWS = {0: 150, 400: 550, 1000: 1500}  # from this turn total: one that is typical of the row
_BONUSES = [*range(0, 500, 25), *range(500, 2001, 50)]
_ADDED_BONUSES = [*range(-2000, -500, 250), *range(-500, 1000, 50), *range(1000, 10_001, 250)]
_TYPICAL_WITH_A_SET = 550  # a turn total
_SAMPLES = 8  # positions for each box of the card
_SHORT_LADDER = 12  # rungs, which are then all tried
_CHASES = 24  # deficits for the final round
_WORTHWHILE = 1e-9  # the least gain for which a number is moved
_RUNGS = ((STEP, 1000), (100, 2000), (250, 3000), (500, 6000), (1000, GO))  # their spacing, up to so many points

_Key = TypeVar("_Key")


def _bands(rules: Rules) -> tuple[int, ...]:
    unit = max(size for size in (STEP, 100, 250, 500, 1000) if size == STEP or size <= rules.target / 40)
    return tuple(sorted({int(share * rules.target / unit + 1e-9) * unit for share in _BANDS}))


def _ladder(highest: int) -> list[int]:
    """List the round figures that the card may print: every step up to 1,000 points, then rounder ones."""
    rungs = [0]
    while rungs[-1] < highest:
        rungs.append(rungs[-1] + next(size for size, until in _RUNGS if rungs[-1] < until))
    return rungs


def _nearest(ladder: list[int], points: float) -> int:
    return min(ladder, key=lambda rung: abs(rung - points))


def _climb(numbers: ByDice, ladder: list[int], score: Callable[[ByDice], float], stride: int = 1) -> ByDice:
    """Improve each number in turn, by moving it along the ladder. `stride` is how many rungs to look ahead."""
    best = score(numbers)

    def improves(dice: int, rung: int) -> bool:
        nonlocal best, numbers
        if not 0 <= rung < len(ladder) or ladder[rung] == numbers[dice]:
            return False
        trial = (*numbers[:dice], ladder[rung], *numbers[dice + 1 :])
        if (found := score(trial)) <= best + _WORTHWHILE:
            return False
        best, numbers = found, trial
        return True

    for dice in reversed(range(len(numbers))):
        start = numbers[dice]
        for direction in (1, -1):
            while any(improves(dice, ladder.index(numbers[dice]) + direction * (ahead + 1)) for ahead in range(stride)):
                pass
            if numbers[dice] != start:
                break
        if ladder[-1] == GO:  # going for the win can be best though a little more daring is worse
            improves(dice, len(ladder) - 1)
    return numbers


class _Fitter:
    def __init__(self, table: StoredTable) -> None:
        self._table, self._rules = table, table.layout.rules
        self._optimal, self._follower = Optimal(table), Follower(turn_graph(self._rules))
        self._columns = np.array(turn_graph(self._rules).blank_states) - 1  # by the dice left
        self._seats = cycle((0, 1))
        self._stops = [*_ladder(self._rules.target), GO]
        self._finishes = [self._rules.target + rung for rung in _ladder(self._rules.target)]

    def _sample(self, mover: Seat, other: Seat) -> Sample:
        situation = Situation(self._rules, (mover, other))
        if situation.ending.equal_turns:  # one card serves both seats, and only the second has a last turn
            situation = replace(situation, mover=int(situation.in_final_round or next(self._seats)))
        return Sample.of(self._table, situation)

    def _boxes(self, card: Card) -> dict[tuple[Row, int], list[Sample]]:
        lattice, rules, random = self._table.layout.lattice, self._rules, Random(0)
        movers: dict[Row, list[Seat]] = defaultdict(list)
        others: dict[int, list[Seat]] = defaultdict(list)
        for seat in map(lattice.seat_at, range(lattice.size)):
            if seat.score >= 0:
                others[card.band_of(seat.score)].append(seat)
                for count in {0, (rules.farkle_counts - 1) * seat.on_board}:
                    movers[card.row_of(seat._replace(farkles=count))].append(seat._replace(farkles=count))

        def spread(seats: list[Seat]) -> list[Seat]:
            picked = [seats[int((place + 0.5) * len(seats) / _SAMPLES)] for place in range(_SAMPLES)]
            return random.sample(picked, _SAMPLES)

        def sampled(row: Row, band: int) -> Iterator[Sample]:
            # Every band has a score in it, though not always one that these rules can give.
            rivals = others[band] or [lattice.seat_at(0)]
            pairs = zip(spread(movers[row] or [Seat(int(lattice.scores[-1]))]), spread(rivals), strict=True)
            return (self._sample(mover, other) for mover, other in pairs)

        rows: list[Row] = [*(row for row in (OPENING, DANGER) if row in movers), *range(len(card.bands))]
        return {(row, band): list(sampled(row, band)) for row in rows for band in range(len(card.bands))}

    def _first_guess(self, samples: list[Sample], finishing: bool) -> ByDice:
        """Take the median of the totals, or of the final scores, from which perfect play first banks."""
        found = []
        for sample in samples:
            score = sample.situation.scores[0]
            needed, bank = (
                (self._rules.target - score) // STEP,
                self._optimal.plan(sample.situation).bank[:, self._columns],
            )
            part = bank[needed:] if finishing else bank[1:needed]
            first = np.vstack([part, np.ones(self._rules.dice, bool)]).argmax(axis=0)
            found.append(
                np.where(first < len(part), self._rules.target + STEP * first if finishing else STEP * (first + 1), GO)
            )
        ladder = self._finishes if finishing else self._stops
        middles = np.sort(found, axis=0)[len(found) // 2].tolist()
        return tuple(_nearest(ladder, middle) for middle in middles)

    def _first_bonuses(self) -> dict[int | str, ByDice]:
        """Take each bonus from what rolling on adds for one who plays for points, at a typical total of its row."""
        worth, bonuses = best_solitaire(self._rules).plans[0].worth[:, self._columns], dict[int | str, ByDice]()
        for least, middle in _BONUS_ROWS.items():
            added = STEP * (worth[middle // STEP] - worth[middle // STEP].min())
            bonuses[least] = tuple(_nearest(_BONUSES, points) for points in added.tolist())
        return bonuses | ({CHASE: bonuses[0]} if ending_of(self._rules).has_final_round else {})

    def _first_additions(self) -> tuple[dict[Holding, ByDice], dict[Holding, ByDice]]:
        """Take what a turn's memory adds to the bonuses, and to the stops, from one who plays for points."""
        solitaire, bonuses, stops = best_solitaire(self._rules), dict[Holding, list[int]](), dict[Holding, list[int]]()
        worth = STEP * solitaire.plans[0].worth[_TYPICAL_WITH_A_SET // STEP]
        banks_from = [GO if total is None else total for total in solitaire.thresholds[0]]
        for column, (dice, memory) in enumerate(turn_graph(self._rules).states):
            if not (holdings := holdings_of(memory)):
                continue
            blank, zeros = self._columns[dice - 1], [0] * (self._rules.dice - len(memory.held_set))
            row = bonuses.setdefault(holdings[0], zeros.copy())
            # Several states can share a number. The first owes the least, and gives the guess.
            row[dice - 1] = row[dice - 1] or _nearest(_ADDED_BONUSES, worth[column] - worth[blank])
            if memory.held_set:
                row = stops.setdefault(holdings[0], zeros.copy())
                if not memory.owed:
                    row[dice - 1] = _nearest(self._stops, banks_from[column] - banks_from[blank])
        return {key: tuple(row) for key, row in bonuses.items()}, {key: tuple(row) for key, row in stops.items()}

    def _fit_row(
        self, card: Card, rows: dict[_Key, ByDice], key: _Key, ladder: list[int], samples: list[Sample], stride: int
    ) -> None:
        """Improve one of the card's rows of bonuses or of additions. `rows` is the part of the card that has it."""
        trial = Trial(samples, self._follower)

        def score(numbers: ByDice) -> float:
            rows[key] = numbers
            player = CardPlayer(card)
            return trial.score([player.plan(sample.situation) for sample in samples])

        rows[key] = _climb(rows[key], ladder, score, stride)

    def fit(self) -> Card:
        rules, lattice = self._rules, self._table.layout.lattice
        card = Card(rules, _bands(rules), self._first_bonuses(), {}, *self._first_additions())
        boxes = self._boxes(card)
        # Most turns are played with the scores close together.
        ordinary = [s[0] for (row, band), s in boxes.items() if abs((row if isinstance(row, int) else 0) - band) <= 1]
        card.stops.update({box: self._first_guess(samples, False) for box, samples in boxes.items()})
        if ending_of(rules).has_final_round:
            bands = range(len(card.bands))
            for band in bands:
                boxes[FINISH, band] = [sample for row in bands[-4:] for sample in boxes[row, band][: _SAMPLES // 2]]
                card.stops[FINISH, band] = self._first_guess(boxes[FINISH, band], True)
        for row in card.bonuses:
            rounds = [ordinary]
            if row == CHASE:
                behind = sorted({max(lattice.size - 1 - 4 * place, 0) for place in range(_CHASES)})
                rounds = [[self._sample(lattice.seat_at(index), Seat(rules.target)) for index in behind]] * 2
            for samples in rounds:
                self._fit_row(card, card.bonuses, row, _BONUSES, samples, stride=3)  # neighbours often play alike
        for rows, ladder in ((card.added_stops, self._stops), (card.added_bonuses, _ADDED_BONUSES)):
            for holding in rows:
                self._fit_row(card, rows, holding, ladder, ordinary, stride=2)
        player = CardPlayer(card)
        for box, samples in boxes.items():
            card.stops[box] = self._fitted_stops(card, player, box, samples)
        return card

    def _fitted_stops(self, card: Card, player: CardPlayer, box: tuple[Row, int], samples: list[Sample]) -> ByDice:
        trial = Trial(samples, self._follower)

        def score(stops: ByDice) -> float:
            card.stops[box] = stops
            return trial.score([player.plan_against(sample.situation.seats[0], box[1]) for sample in samples])

        if box[0] == FINISH:
            return _climb(card.stops[box], self._finishes, score)
        # Totals that reach the target from every sample all mean GO.
        needed = self._rules.target - min(sample.situation.scores[0] for sample in samples)
        ladder = [*(rung for rung in self._stops if rung < needed), GO]
        start = tuple(stop if stop < needed else GO for stop in card.stops[box])
        return _climb(start, ladder, score, stride=len(ladder) if len(ladder) <= _SHORT_LADDER else 1)


@lru_cache(maxsize=16)
def fit_card(table: StoredTable) -> Card:
    return _Fitter(table).fit()
