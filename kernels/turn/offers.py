"""Play turns under piggybacking, where a bank hands its total and its dice on to the next player.

A bank's value then depends on the hand left, and more points are not always better. So no horizon can be
proved from the bank values, and a pass runs on until no turn is likely to get that far.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.native import native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import Hands, Rules, Situation, hands_of, overrun, to_steps
from farkle.kernels.turn.plain import Mix, chances_of
from farkle.kernels.turn.values import Chances, Integers, Stored, rows_from


class OfferPass:
    """A pass over some turns, one to a lane, that can be run again for other chances after a farkle."""

    def __init__(self, spec: PassSpec, bank: Chances, top: int) -> None:
        """bank: [total, hand - 1, seat, lane]; its last total stands for all higher ones."""
        self._call, self._top, hands = native_pass(spec).call, top, spec.hands
        bank = bank.take(np.arange(top + hands.largest_gain), axis=0, mode="clip")
        value = np.empty((len(bank), hands.full, spec.components, spec.lanes))
        self._rolled, self._after_farkle = np.empty_like(value[:top]), np.empty(spec.lanes)
        self._arrays = (bank, self._rolled, self._after_farkle, np.ones((top, hands.full), bool), value)
        self._addresses = [array.ctypes.data for array in self._arrays]

    def rolling(self, own_after_farkle: Chances) -> Chances:
        """Find what rolling gives: [total, hand - 1, component, lane]. The next call overwrites it."""
        self._after_farkle[:] = own_after_farkle
        self._call(self._top, self._top, *self._addresses)
        return self._rolled


def changing_totals(bank: NDArray[Any]) -> int:
    """Count the totals up to the first from which every bank, [total, ...], is worth the same."""
    changes = np.flatnonzero((bank != bank[-1]).reshape(len(bank), -1).any(axis=1))
    return int(changes[-1]) + 2 if len(changes) else 1


class OfferTurn(NamedTuple):
    """Each seat's chance after each way in which one turn can end. It answers as `TurnValues` does."""

    hands: Hands
    bank: Chances  # [total, hand - 1, seat], if the next player does what is best with the offer
    after_farkle: Chances

    def banking(self, total: int, hand: int) -> Chances:
        return np.asarray(self.bank[min(total, len(self.bank) - 1), hand - 1])

    def _rolled(self, bank: Chances, totals: int, *, full: bool) -> Chances:
        spec = PassSpec(self.hands, bank.shape[-1], itemsize=8, lanes=1, full=full, shortcuts=False, offers=True)
        top = max(changing_totals(bank), totals) + overrun(self.hands)
        return OfferPass(spec, bank[..., None], top).rolling(self.after_farkle[:1])[:totals, ..., 0]

    def own_rolling(self, totals: int) -> Chances:
        """Find the mover's chance on rolling at each of the first so many totals: [total, hand - 1]."""
        return self._rolled(self.bank[..., :1], totals, full=False)[..., 0]

    def rolling(self, totals: int | Integers, mix: Mix | None = None) -> Chances:
        """Find each seat's chance when the mover rolls at each total: [..., hand - 1, seat]. Two players never mix."""
        outcomes = self._rolled(self.bank, int(np.max(totals)) + 1, full=True)[totals]
        outcomes[..., 0] -= outcomes[..., -1] * self.after_farkle[0]
        return chances_of(np.maximum(outcomes, 0), self.after_farkle)


@cache
def last_turn_offers(hands: Hands, can_pass: bool) -> Chances:
    """Find the chance on rolling in a game's last turn: [steps behind with the turn total, plus 1][hand - 1].

    Row 0 is for a mover who is ahead. Nobody can pass a leader who is at the cap.
    """
    shares = np.array([*[0] * overrun(hands), 0.5, 1 if can_pass else 0.5])
    bank = np.broadcast_to(shares[:, None, None], (len(shares), hands.full, 1))
    return OfferTurn(hands, bank, np.zeros(1)).own_rolling(len(shares))[::-1].copy()


def totals_that_differ(rules: Rules, bank_rows: int) -> int:
    """Count the turn totals whose offers can differ. Under a cap they go on rising after the banked score stops."""
    if rules.score_cap is None:
        return bank_rows
    return max(bank_rows, min(to_steps(rules.cap) + 1, 2 * to_steps(rules.target) + overrun(hands_of(rules))))


def offers_by_total(pair: Situation, stored: Stored, totals: int) -> Chances:
    """List the next player's chance if they take the offer of each bank in a two-player game: [total, hand - 1].

    stored: [the mover's new score, hand - 1], for each score above the mover's and below the target.
    The chance is 0 where there is no offer.
    """
    rules, hands = pair.rules, hands_of(pair.rules)
    (mover, other), cap = map(to_steps, pair.scores), to_steps(rules.cap)
    offered, needed = np.zeros((totals, hands.full)), to_steps(rules.target) - mover
    offered[needed - len(stored) : needed] = stored
    if pair.chasers and pair.seats[1].may_piggyback(rules):
        offered[needed:] = rows_from(last_turn_offers(hands, True), mover - other + 1, 1)
        at_cap = np.arange(min(cap - mover, totals), totals)
        offered[at_cap] = last_turn_offers(hands, False).take(cap - other - at_cap + 1, axis=0, mode="clip")
    return offered


def with_offers(bank: Chances, afresh: Chances, offered: Chances) -> Chances:
    """Allow for offers in a bank array, [total, seat]. Returns [total, hand - 1, seat].

    afresh, [total], and offered, [total, hand - 1], are the next player's chances against the mover alone.
    An offer that is worth taking multiplies that player's odds by as much as it does there, which is exact for two.
    """
    afresh, by_hand = afresh[:, None], np.repeat(bank[:, None], offered.shape[1], axis=1)
    scaled = np.maximum(by_hand, 0) * (afresh * (1 - offered))[..., None]
    scaled[..., 1] = by_hand[..., 1] * offered * (1 - afresh)
    whole = scaled.sum(axis=-1, keepdims=True)
    is_taken = (offered > afresh)[..., None] & (by_hand[..., :1] >= 0) & (whole > 0)
    return np.asarray(np.divide(scaled, whole, out=by_hand, where=is_taken))
