"""Work out the exact result of one strategy against another, from the Markov chain of their game."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from farkle.analysis.compare_offers import EndlessGameError, floats_needed, solve_pairing
from farkle.analysis.turn_rows import ChainRow, ChainRows, TurnFollower
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.chain import VALUES, Chain, sweep_chain
from farkle.kernels.game import Lattice, Rules, ending_of, newcomer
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


class _Pairing:
    """The chain of the game between two players. Side 0 is the first's."""

    def __init__(self, rows: ChainRows, *players: TurnFollower) -> None:
        self._rows, self._players = rows, players
        states = (2, len(rows.seats), len(rows.seats))
        self._chain = Chain(
            settled=np.zeros((*states, VALUES)),
            bands=np.empty(0),  # filled in once every row is known
            band=np.zeros((*states, 3), np.int64),
            farkle_chance=np.zeros((*states, rows.layers)),
            farkle_seat=np.zeros((*states, rows.layers), np.int32),
        )

    def add_lines(self, other_number: int, lines: dict[TurnFollower, list[ChainRow]]) -> None:
        """Add every turn of both players' against one seat of their rival's."""
        rules, chain, other = self._rows.rules, self._chain, self._rows.seats[other_number]
        for side, (player, rival) in enumerate((self._players, self._players[::-1])):
            bands, chances, seats, won, beyond, reached = zip(*lines[player], strict=True)
            line = side, slice(None), other_number
            chain.band[line], chain.farkle_chance[line], chain.farkle_seat[line] = bands, chances, seats
            ended = share = np.add(won, reached)  # the chance that this turn, or a last one after it, ends the game
            if last_turns := ending_of(rules).final_turns(2, player.mover):
                overtaken = rival.overtaking(other, max(map(len, beyond)))
                share = share - [ends @ overtaken[: len(ends)] for ends in beyond]
            chain.settled[*line, 0] = ended - share if side else share
            chain.settled[*line, 1] = 1 + np.multiply(reached, last_turns)

    def solved(self) -> Chances:
        """Solve the chain. Returns [the side that begins][side 0's chance of winning, the mean number of turns]."""
        chain = self._chain._replace(bands=np.frombuffer(self._rows.bands))
        values = np.full(chain.settled.shape, 0.5)
        for _ in range(_MAX_SWEEPS):
            moved = sweep_chain(chain, values, self._rows.counts, np.empty((2, 4)), np.empty((2, 3)))
            if moved <= _SETTLED:
                start = self._rows.number_of(newcomer(self._rows.rules))
                return values[:, start, start].copy()
            if moved == np.inf:
                break
        raise EndlessGameError(*(player.strategy for player in self._players))


def _seats_of_first(rules: Rules) -> list[int]:
    """List the seats in which the first strategy has to be followed. With unlike dice it keeps the first set."""
    return [0] if rules.has_unlike_dice else list(range(rules.movers(2)))


def _solve_chains(
    rules: Rules, firsts: Sequence[Strategy], second: Strategy, watcher: Watcher
) -> dict[tuple[Strategy, int], Chances]:
    """Solve the game of each strategy, in each seat, against one whose turns are worked out once for all of them."""
    last, seats = rules.movers(2) - 1, _seats_of_first(rules)
    seated = dict.fromkeys([*product(firsts, seats), *((second, last - mover) for mover in seats)])
    players = {(strategy, mover): TurnFollower(rules, strategy, mover) for strategy, mover in seated}
    rows = ChainRows(rules, players[second, last].most_layers)
    # One chain gives the game whoever begins it. Only under equal turns does each seating need its own.
    pairings = {
        (first, mover): _Pairing(rows, players[first, mover], players[second, last - mover])
        for first, mover in product(firsts, seats)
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
    """Compare several strategies with one. With unlike dice under equal turns, only the games that they begin count."""
    seats = _seats_of_first(rules)
    if rules.piggyback:
        found = {
            (first, mover): solve_pairing(rules, first, second, mover, watcher)
            for first, mover in product(firsts, seats)
        }
    else:
        found = _solve_chains(rules, firsts, second, watcher)
    return [Comparison(*np.ravel([found[first, 0][0], found[first, seats[-1]][1]], "F").tolist()) for first in firsts]


def compare(rules: Rules, first: Strategy, second: Strategy, watcher: Watcher = SILENT) -> Comparison:
    return compare_each(rules, [first], second, watcher)[0]
