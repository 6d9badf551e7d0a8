"""Work out the exact result of one strategy against another, from the Markov chain of their game."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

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
    """Follows one strategy's turns."""

    def __init__(self, rules: Rules, strategy: Strategy) -> None:
        self.rules, self.strategy = rules, strategy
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
                situation = Situation(self.rules, (seat, other))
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
    size = Lattice(rules, 2, 1).size
    return (size * rules.farkle_counts) ** 2 * (size + 2)


def fits(rules: Rules) -> bool:
    return _band_entries(rules) <= MAX_BAND_ENTRIES


def require_fit(rules: Rules) -> None:
    if not fits(rules):
        raise FarkleError(
            f"this game is too large to compare exactly: it would take {8e-9 * _band_entries(rules):,.1f} GB, and the"
            f" limit is {8e-9 * MAX_BAND_ENTRIES:g} GB; use `farkle simulate`"
        )


class _Builder:
    def __init__(self, rules: Rules, links: int) -> None:
        self.rules, self.lattice, self.counts = rules, Lattice(rules, 2, 1), rules.farkle_counts
        size = self.lattice.size
        # A player who is not on the board has no count, so those seats repeat the newcomer's.
        self.seats = [self.lattice.seat_at(index, count) for index in range(size) for count in range(self.counts)]
        self.seats = [seat if seat.on_board else newcomer(rules) for seat in self.seats]
        states = (2, len(self.seats), len(self.seats))
        self.chain = Chain(
            settled=np.zeros((*states, VALUES)),
            bands=np.empty(_band_entries(rules)),
            band=np.zeros((*states, 3), np.int64),
            farkle_chance=np.zeros((*states, links)),
            farkle_seat=np.zeros((*states, links), np.int32),
        )
        self.ended = np.zeros(states)  # the chance that this turn, or a last one after it, ends the game
        self._used = 0

    def number_of(self, seat: Seat) -> int:
        return self.lattice.index_of(seat) * self.counts + seat.farkles

    def _row_of(self, mover: Seat, turn: _WholeTurn) -> _ChainRow:
        target, links = self.rules.target, self.chain.farkle_seat.shape[-1]
        lowest, needed = max(mover.score + STEP, self.lattice.lowest_on_board), (target - mover.score) // STEP
        band, beyond = turn.banked[(lowest - mover.score) // STEP : needed], turn.banked[needed:]
        start, self._used = self._used, self._used + len(band)
        self.chain.bands[start : self._used] = band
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

    def _row(self, player: _Player, mover: Seat, other: Seat) -> _ChainRow:
        links = player.links(mover, other)
        if player.strategy.sight == Sight.ALL:
            return self._row_of(mover, player.follow(links))
        key = (mover, *[id(plan) for _, plan, _ in links])
        if key not in player.rows:
            player.rows[key] = links, self._row_of(mover, player.follow(links))
        return player.rows[key][1]

    def add_line(self, side: int, player: _Player, rival: _Player, other_number: int) -> None:
        """Add to the chain every turn of the player's against one seat of the rival's."""
        rules, chain, other = self.rules, self.chain, self.seats[other_number]
        bands, chances, seats, won, beyond, reached = zip(
            *(self._row(player, s, other) for s in self.seats), strict=True
        )
        line = side, slice(None), other_number
        chain.band[line], chain.farkle_chance[line], chain.farkle_seat[line] = bands, chances, seats
        self.ended[line] = share = np.add(won, reached)
        if ending_of(rules).has_final_round:
            leads = [rules.capped(rules.target + steps * STEP) for steps in range(max(map(len, beyond)))]
            overtaken = np.array([rival.last_turn(other, lead) for lead in leads])
            share = share - [ends @ overtaken[: len(ends)] for ends in beyond]
        chain.settled[*line, 0] = self.ended[line] - share if side else share
        chain.settled[*line, 1] = 1 + np.multiply(reached, ending_of(rules).has_final_round)


def compare(rules: Rules, first: Strategy, second: Strategy, watcher: Watcher = SILENT) -> Comparison:
    players = [_Player(rules, first)]
    players.append(players[0] if second is first else _Player(rules, second))
    builder = _Builder(rules, players[0].most_links)
    chain, seats = builder.chain, len(builder.seats)
    for other in range(seats):
        for side in range(1 if second is first else 2):
            builder.add_line(side, players[side], players[1 - side], other)
        watcher.advance(Progress("compare", other + 1, seats))
    if second is first:
        for array in (chain.settled, chain.band, chain.farkle_chance, chain.farkle_seat):
            array[1] = array[0]
        chain.settled[1, ..., 0] = builder.ended[0] - chain.settled[0, ..., 0]
    values = np.full((2, seats, seats, VALUES), 0.5)
    for _ in range(_MAX_SWEEPS):
        moved = sweep_chain(chain, values, builder.counts)
        if moved <= _SETTLED:
            start = builder.number_of(newcomer(rules))
            return Comparison(*values[:, start, start].T.ravel().tolist())
        if moved == np.inf:
            break
    raise FarkleError(f"{first.name} and {second.name} can both go on without scoring, so their game has no end")
