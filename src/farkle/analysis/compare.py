"""Work out the exact result of one strategy against another, from the Markov chain of their game."""

from array import array
from collections.abc import Sequence
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from farkle.analysis.compare_offers import EndlessGameError, floats_needed, solve_pairing
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.chain import VALUES, Chain, sweep_chain
from farkle.kernels.evaluate.follow import Follower, TurnEnds
from farkle.kernels.evaluate.plans import Plan, Sight, limits_for
from farkle.kernels.game import STEP, Lattice, Rules, Seat, Situation, ending_of, hands_of, newcomer
from farkle.kernels.turn import Chances
from farkle.pipeline.progress import SILENT, Progress, Watcher
from farkle.strategies.strategy import Strategy

MAX_BAND_ENTRIES = 250_000_000
"""Of eight bytes each: the chances of banking to each higher score, from every position."""

_SETTLED = 1e-13
_MAX_SWEEPS = 2000


class Comparison(NamedTuple):
    win_first: float  # the first strategy's chance when it moves first; a tie counts half
    win_second: float  # its chance when it moves second
    turns_first: float  # the mean number of turns in the game, both players' together
    turns_second: float

    @property
    def win(self) -> float:
        return (self.win_first + self.win_second) / 2


class _WholeTurn(NamedTuple):
    """How a whole turn ends, secure straights included."""

    banked: Chances  # [steps gained]
    farkles: list[tuple[Seat, float]]  # the mover's seat afterwards, by the straights before it
    won: float


class _ChainRow(NamedTuple):
    """A turn as the chain holds it."""

    band: tuple[int, int, int]
    farkle_chances: list[float]
    farkle_seats: list[int]
    won: float
    beyond: Chances  # [steps past the target]: the chance of ending there
    reached: float  # the sum of those


_Link = tuple[Seat, Plan, Situation]


class _Player:
    """Follows one strategy's turns, from one seat if that matters."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int) -> None:
        self.rules, self.strategy, self.mover = rules, strategy, mover
        self._ending, self._follower = ending_of(rules), Follower(hands_of(rules))
        self._chain_of = cache(partial(Seat.straight_chain, rules=rules))
        self.most_links = len(self._chain_of(newcomer(rules)))
        self._other, self._links = newcomer(rules), dict[Seat, _Link]()  # against `_other`, by mover
        self._last_turns: dict[object, float] = {}
        self.rows: dict[object, tuple[list[_Link], _ChainRow]] = {}  # by the ids of the plans, which it keeps alive

    def links(self, mover: Seat, other: Seat) -> list[_Link]:
        """Plan the turn as it starts, then after one secure straight, and so on for as long as the game goes on."""
        if other != self._other or self.most_links == 1:
            self._other, self._links = other, {}
        seats = [seat for seat in self._chain_of(mover) if not self._ending.wins_at_once(seat.score)]
        for seat in seats:
            if seat not in self._links:
                situation = Situation(self.rules, (seat, other), mover=self.mover)
                self._links[seat] = seat, self.strategy.plan(situation), situation
        return [self._links[seat] for seat in seats]

    def follow(self, links: list[_Link]) -> _WholeTurn:
        followed: list[TurnEnds] = []
        for _, plan, situation in links:
            limits = limits_for(plan, situation, after_straight=bool(followed))
            followed.append(self._follower.follow(plan, limits, *(ends.secured for ends in followed[-1:])))
        farkles = [(seat.after_farkle(self.rules), e.farkled) for (seat, _, _), e in zip(links, followed, strict=True)]
        if self.most_links == 1:
            return _WholeTurn(followed[0].banked, farkles, followed[0].won)
        lifts = [(seat.score - links[0][0].score) // STEP for seat, _, _ in links]
        banked = np.zeros(lifts[-1] + max(len(ends.banked) for ends in followed))
        for lift, ends in zip(lifts, followed, strict=True):
            banked[lift : lift + len(ends.banked)] += ends.banked
        # One more straight either wins at once or is too rare to matter.
        return _WholeTurn(banked, farkles, sum(ends.won for ends in followed) + float(followed[-1].secured.sum()))

    def last_turn(self, mover: Seat, lead: int) -> float:
        """The mover's share of the win in the game's last turn."""
        rules = self.rules
        by_difference = self.strategy.built_in and rules.score_cap is None
        key = (lead - mover.score, mover.farkles) if by_difference else (mover, lead)
        if key not in self._last_turns:
            turn = self.follow(self.links(mover, Seat(lead)))
            banked = np.minimum(mover.score + STEP * np.arange(len(turn.banked)), rules.cap)
            scores = np.append(banked, [seat.score for seat, _ in turn.farkles])
            shares = self._ending.shares(np.column_stack([scores, np.full_like(scores, lead)]))[:, 0]
            self._last_turns[key] = turn.won + float(shares @ np.append(turn.banked, [c for _, c in turn.farkles]))
        return self._last_turns[key]


def _band_entries(rules: Rules) -> int:
    if rules.piggyback:
        return floats_needed(rules)
    size = Lattice(rules, 2, 1).size
    return rules.movers(2) * (size * rules.farkle_counts) ** 2 * (size + 2)


def fits(rules: Rules) -> bool:
    return _band_entries(rules) <= MAX_BAND_ENTRIES


def require_fit(rules: Rules) -> None:
    if not fits(rules):
        raise FarkleError(
            f"this game is too large to compare exactly: it would take {8e-9 * _band_entries(rules):,.1f} GB, and the"
            f" limit is {8e-9 * MAX_BAND_ENTRIES:g} GB; use `farkle simulate`"
        )


class _Rows:
    """Turns players' turns into rows of a chain, and keeps the bands of all of them."""

    def __init__(self, rules: Rules, links: int) -> None:
        self.rules, self.lattice, self.counts = rules, Lattice(rules, 2, 1), rules.farkle_counts
        self.links = links
        # A player who is not on the board has no count, so those seats repeat the newcomer's.
        seats = (self.lattice.seat_at(*place) for place in product(range(self.lattice.size), range(self.counts)))
        self.seats = [seat if seat.on_board else newcomer(rules) for seat in seats]
        self.bands = array("d")  # unlike a NumPy array, it grows without being copied

    def number_of(self, seat: Seat) -> int:
        return self.lattice.index_of(seat) * self.counts + seat.farkles

    def _row_of(self, mover: Seat, turn: _WholeTurn) -> _ChainRow:
        target, links = self.rules.target, self.links
        lowest, needed = max(mover.score + STEP, self.lattice.lowest_on_board), (target - mover.score) // STEP
        band, beyond = turn.banked[(lowest - mover.score) // STEP : needed], turn.banked[needed:]
        start = len(self.bands)
        self.bands.frombytes(band.tobytes())
        chances, seats = [0.0] * links, [0] * links
        for straights, (seat, chance) in enumerate(turn.farkles):
            if seat.score < target:
                chances[straights], seats[straights] = chance, self.number_of(seat)
            elif chance:
                past = (seat.score - target) // STEP
                beyond = np.concatenate([beyond, np.zeros(max(past + 1 - len(beyond), 0))])
                beyond[past] += chance
        place = start, len(band), self.lattice.index_of(Seat(lowest))
        return _ChainRow(place, chances, seats, turn.won, beyond, float(beyond.sum()))

    def row(self, player: _Player, mover: Seat, other: Seat) -> _ChainRow:
        links = player.links(mover, other)
        if player.strategy.sight == Sight.ALL:
            return self._row_of(mover, player.follow(links))
        key = (mover, *[id(plan) for _, plan, _ in links])
        if key not in player.rows:
            player.rows[key] = links, self._row_of(mover, player.follow(links))
        return player.rows[key][1]


class _Pairing:
    """The chain of the game between two players. Side 0 is the first's."""

    def __init__(self, rows: _Rows, *players: _Player) -> None:
        self._rows, self._players = rows, players
        states = (2, len(rows.seats), len(rows.seats))
        self._chain = Chain(
            settled=np.zeros((*states, VALUES)),
            bands=np.empty(0),  # filled in once every row is known
            band=np.zeros((*states, 3), np.int64),
            farkle_chance=np.zeros((*states, rows.links)),
            farkle_seat=np.zeros((*states, rows.links), np.int32),
        )

    def add_lines(self, other_number: int, lines: dict[_Player, list[_ChainRow]]) -> None:
        """Add every turn of both players' against one seat of their rival's."""
        rules, chain, other = self._rows.rules, self._chain, self._rows.seats[other_number]
        for side, (player, rival) in enumerate((self._players, self._players[::-1])):
            bands, chances, seats, won, beyond, reached = zip(*lines[player], strict=True)
            line = side, slice(None), other_number
            chain.band[line], chain.farkle_chance[line], chain.farkle_seat[line] = bands, chances, seats
            ended = share = np.add(won, reached)  # the chance that this turn, or a last one after it, ends the game
            if last_turns := ending_of(rules).final_turns(2, player.mover):
                leads = [rules.capped(rules.target + steps * STEP) for steps in range(max(map(len, beyond)))]
                overtaken = np.array([rival.last_turn(other, lead) for lead in leads])
                share = share - [ends @ overtaken[: len(ends)] for ends in beyond]
            chain.settled[*line, 0] = ended - share if side else share
            chain.settled[*line, 1] = 1 + np.multiply(reached, last_turns)

    def solved(self) -> Chances:
        """Solve the chain. Returns [the side that begins][side 0's chance of winning, the mean number of turns]."""
        chain = self._chain._replace(bands=np.frombuffer(self._rows.bands))
        values = np.full(chain.settled.shape, 0.5)
        for _ in range(_MAX_SWEEPS):
            moved = sweep_chain(chain, values, self._rows.counts)
            if moved <= _SETTLED:
                start = self._rows.number_of(newcomer(self._rows.rules))
                return values[:, start, start].copy()
            if moved == np.inf:
                break
        raise EndlessGameError(*(player.strategy for player in self._players))


def _solve_chains(
    rules: Rules, firsts: Sequence[Strategy], second: Strategy, watcher: Watcher
) -> dict[tuple[Strategy, int], Chances]:
    """Solve the game of each strategy, in each seat, against one whose turns are worked out once for all of them."""
    last = rules.movers(2) - 1
    players = {
        (strategy, mover): _Player(rules, strategy, mover) for strategy in (*firsts, second) for mover in {0, last}
    }
    rows = _Rows(rules, players[second, 0].most_links)
    # Where the seats are alike, one chain gives the game from both. Under equal turns each seating has its own.
    pairings = {
        (first, mover): _Pairing(rows, players[first, mover], players[second, last - mover])
        for first in firsts
        for mover in {0, last}
    }
    for number, other in enumerate(rows.seats):
        lines = {player: [rows.row(player, mover, other) for mover in rows.seats] for player in players.values()}
        for pairing in pairings.values():
            pairing.add_lines(number, lines)
        watcher.advance(Progress("compare", number + 1, len(rows.seats)))
    return {seating: pairing.solved() for seating, pairing in pairings.items()}


def compare_each(
    rules: Rules, firsts: Sequence[Strategy], second: Strategy, watcher: Watcher = SILENT
) -> list[Comparison]:
    last = rules.movers(2) - 1
    if rules.piggyback:
        seatings = product(firsts, {0, last})
        found = {(first, mover): solve_pairing(rules, first, second, mover, watcher) for first, mover in seatings}
    else:
        found = _solve_chains(rules, firsts, second, watcher)
    return [Comparison(*np.ravel([found[first, 0][0], found[first, last][1]], "F").tolist()) for first in firsts]


def compare(rules: Rules, first: Strategy, second: Strategy, watcher: Watcher = SILENT) -> Comparison:
    return compare_each(rules, [first], second, watcher)[0]
