"""Write what the page needs to know of some rules, and of their two-player table, as scripts.

They are scripts because a page that is opened from a file may not fetch. static/data.js describes each field.
"""

import json
from base64 import b64encode
from functools import cache
from hashlib import sha256

import numpy as np

from farkle.advice.estimate import REACH_STEPS, finishing_chances, last_turn_chances, pair_chances
from farkle.companion.hands import Json, dice_set_as_json, hands_as_json, scores_as_json
from farkle.companion.offers import EDGE_UNIT, packed_offers
from farkle.game.checks import MAX_TURN
from farkle.kernels.game import (
    MAX_SCORE,
    MAX_SEATS,
    STEP,
    Rules,
    ending_of,
    every_graph,
    first_step,
    lift_points,
    lifts_followed,
    turn_graph,
)
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR, LEAST_CHANCE
from farkle.kernels.turn import Chances
from farkle.kernels.turn.offers import last_turn_offers, totals_that_differ
from farkle.pipeline.dice_names import written_dice_sets
from farkle.pipeline.store import StoredTable
from farkle.text.rules import scoring_table, sentences

_NOT_ON_THE_PAGE = ("extend_sets", "confirm", "two_fives", "last_die_tries", "bank_with_dice")


def unsupported(rules: Rules) -> str | None:
    """Say why the page cannot play by some rules, if it cannot."""
    keys = [key for key in _NOT_ON_THE_PAGE if getattr(rules, key) != Rules.model_fields[key].default]
    return (
        f"the companion cannot play by {' or '.join(keys)} yet; `farkle advise` and `farkle play` can" if keys else None
    )


def rules_id(rules: Rules) -> str:
    """Digest the rules. A game kept in a browser names its rules by this, so a key that is added later is left out."""
    return sha256(json.dumps(rules.model_dump(exclude_defaults=True), sort_keys=True).encode()).hexdigest()[:12]


def offer_script(offered: dict[str, Rules], server_tables: dict[Rules, list[int]] | None = None) -> str:
    """Write the script that lists the rules on offer, with all that keeping score takes.

    `server_tables` has the numbers of players for which the page is to ask a server; it is None in an export.
    """
    listed = [rules_as_json(name, rules, (server_tables or {}).get(rules, [])) for name, rules in offered.items()]
    limits = {"maxSeats": MAX_SEATS, "maxScore": MAX_SCORE, "maxTurn": MAX_TURN}
    return f"const OFFER = {_compact({'served': server_tables is not None, **limits, 'rules': listed})};\n"


def rules_as_json(name: str, rules: Rules, server_tables: list[int], *, is_changed: bool = False) -> Json:
    """Describe some rules to the page. With `is_changed`, they are the named ones with other dice or another target."""
    return {"name": name, "isChanged": is_changed, "serverTables": server_tables, **_described(rules)}


def table_script(table: StoredTable) -> str:
    """Write the script that hands the page a two-player table, with all that advice takes."""
    layout = table.layout
    content = {
        "id": rules_id(layout.rules),
        "hands": list(map(hands_as_json, every_graph(layout.rules))),
        "straightsFollowed": lifts_followed(layout.rules),
        "scores": layout.lattice.scores.tolist(),
        "pairs": _packed(pair_chances(table)),
        "finishing": finishing_chances(table).ravel().tolist(),
        "lastTurn": _packed(last_turn_chances(table) if layout.final_depths else np.empty((0, 0, 0))),
        "lastTurnIsShifted": not layout.final_grid.leads.capped,
        "offers": _offers_as_json(table) if layout.rules.piggyback else None,
        "safeLead": layout.safe_lead,
        "reachSteps": REACH_STEPS,
        "finalRoundError": FINAL_ROUND_ERROR,
        "leastChance": LEAST_CHANCE,
    }
    return f"receiveTable({_compact(content)});\n"


def _offers_as_json(table: StoredTable) -> Json:
    rules = table.layout.rules
    return {
        "edges": packed_offers(table),
        "unit": EDGE_UNIT,
        "lastTurn": _packed(last_turn_offers(turn_graph(rules), True)),
        "lastTurnAtCap": _packed(last_turn_offers(turn_graph(rules), False)),
        "totals": totals_that_differ(rules, 0),
    }


def _compact(content: Json) -> str:
    return json.dumps(content, separators=(",", ":"))


def _packed(chances: Chances) -> Json:
    """Pack an array in double precision: in single, one less a near certainty would be noise."""
    return {"shape": chances.shape, "base64": b64encode(chances.astype("<f8").tobytes()).decode()}


@cache
def _described(rules: Rules) -> Json:
    ending = ending_of(rules)
    return {
        "id": rules_id(rules),
        "sentences": list(sentences(rules)),
        "scoring": list(scoring_table(rules).items()),
        "step": STEP,
        "dice": rules.dice,
        "sets": list(map(dice_set_as_json, rules.by_dice_set)),
        "diceSets": written_dice_sets(rules.dice_sets) or "ordinary",
        "target": rules.target,
        "hasFinalRound": ending.has_final_round,
        "equalTurns": ending.equal_turns,
        "exactTarget": ending.is_exact,
        "piggyback": rules.piggyback,
        "cap": rules.cap,
        "opening": rules.opening,
        "minBank": rules.min_bank,
        "mustCatchUp": rules.must_catch_up,
        "penalty": rules.penalty.model_dump() if rules.penalty else None,
        "straight": lift_points(rules),
        "leastScore": first_step(rules) * STEP,
        **scores_as_json(rules),
    }
