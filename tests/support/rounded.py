"""A table whose offers are rounded as an export's are."""

import numpy as np

from farkle.advice.successors import TurnSuccessors
from farkle.companion.offers import EDGE_UNIT, edges_of
from farkle.kernels.game import START, Situation
from farkle.pipeline.store import WarmTable


class RoundedTable(WarmTable):
    def position(self, seats, mover=0):
        """Play the turn, as the page does. The stored chance comes from offers that were not rounded."""
        return TurnSuccessors.of(self, Situation(self.layout.rules, seats, mover=mover), 0).values().rolling(0)[START]

    def offers(self, mover, scores):
        afresh = self.chances(mover, scores[:2])[:, 0, :, 0, 0, None, None].astype(np.float64)
        raised = afresh * np.exp(EDGE_UNIT * edges_of(super().offers(mover, scores), afresh))
        return raised / (raised + 1 - afresh)
