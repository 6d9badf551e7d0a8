"""Write what the page needs to know of some rules, and of their two-player table, as scripts.

They are scripts because a page that is opened from a file may not fetch. static/data.js describes each field.
"""

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from typing import Any

import numpy as np

from farkle.advice.estimate import REACH_STEPS, last_turn_chances, pair_chances
from farkle.companion.offers import EDGE_UNIT, packed_offers
from farkle.game.checks import MAX_TURN, least_turn
from farkle.kernels.game import (
    MAX_SCORE,
    MAX_SEATS,
    SECURED,
    STEP,
    WON,
    Choice,
    Hands,
    Option,
    Rules,
    ending_of,
    extensions,
    first_step,
    hands_of,
    legal_holds,
    overrun,
    rolls_of,
    straights_followed,
)
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR, LEAST_CHANCE
from farkle.kernels.turn import Chances
from farkle.kernels.turn.offers import last_turn_offers, totals_that_differ
from farkle.pipeline.store import StoredTable
from farkle.text.rules import scoring_table, sentences

Json = dict[str, Any]


def rules_id(rules: Rules) -> str:
    """Digest the rules. A game kept in a browser names its rules by this, so a key that is added later is left out."""
    return sha256(json.dumps(rules.model_dump(exclude_defaults=True), sort_keys=True).encode()).hexdigest()[:12]


def offer_script(offered: dict[str, Rules], server_tables: dict[Rules, list[int]] | None = None) -> str:
    """Write the script that lists the rules on offer, with all that keeping score takes.

    `server_tables` has the numbers of players for which the page is to ask a server; it is None in an export.
    """
    listed = [
        {"name": name, "serverTables": (server_tables or {}).get(rules, []), **_rules_as_json(rules)}
        for name, rules in offered.items()
    ]
    limits = {"maxSeats": MAX_SEATS, "maxScore": MAX_SCORE, "maxTurn": MAX_TURN}
    return f"const OFFER = {_compact({'served': server_tables is not None, **limits, 'rules': listed})};\n"


def table_script(table: StoredTable) -> str:
    """Write the script that hands the page a two-player table, with all that advice takes."""
    layout = table.layout
    content = {
        "id": rules_id(layout.rules),
        "hands": _hands_as_json(hands_of(layout.rules)),
        "scores": layout.lattice.scores.tolist(),
        "pairs": _packed(pair_chances(table)),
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
        "lastTurn": _packed(last_turn_offers(hands_of(rules), True)),
        "lastTurnAtCap": _packed(last_turn_offers(hands_of(rules), False)),
        "totals": totals_that_differ(rules, 0),
    }


def _compact(content: Json) -> str:
    return json.dumps(content, separators=(",", ":"))


def _packed(chances: Chances) -> Json:
    """Pack an array in double precision: in single, one less a near certainty would be noise."""
    return {"shape": chances.shape, "base64": b64encode(chances.astype("<f8").tobytes()).decode()}


def _digits(faces: Iterable[int]) -> str:
    return "".join(map(str, faces))


@cache
def _rules_as_json(rules: Rules) -> Json:
    hands, ending = hands_of(rules), ending_of(rules)
    rolls = (tuple(roll) for hand in hands.every for roll in rolls_of(rules.dice_set, hand).marks.tolist())
    by_roll = {roll: legal_holds(rules, roll) for roll in rolls}
    holds = sorted({hold for legal in by_roll.values() for hold in legal})
    numbers = {hold: number for number, hold in enumerate(holds)}
    return {
        "id": rules_id(rules),
        "sentences": list(sentences(rules)),
        "scoring": list(scoring_table(rules).items()),
        "step": STEP,
        "dice": rules.dice,
        "bankable": hands.bankable,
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
        "straight": hands.straight * STEP,
        "leastScore": first_step(rules) * STEP,
        "leastTurn": [least_turn(rules, hand) for hand in hands.every],
        "farkleChances": [hands.farkle_chance(hand) for hand in hands.every],
        "poorestHolds": [_poorest_holds(hands, hand) for hand in hands.every],
        "holds": [
            {"keep": _digits(h.faces), "points": h.points, "diceLeft": h.dice_left, "secure": h.secure, "wins": h.wins}
            for h in holds
        ],
        "holdsByRoll": {_digits(roll): [numbers[hold] for hold in legal] for roll, legal in by_roll.items()},
    }


def _poorest_holds(hands: Hands, hand: int) -> list[tuple[int, float]]:
    """List the points that a roll's poorest hold can have, each with its chance. An instant win counts as 0."""
    ways_by_points = Counter[int]()
    for choice, ways in hands.choices(hand):
        if choice:
            ways_by_points[min(choice)[0] * STEP] += ways
    return [(points, ways / hands.throws(hand)) for points, ways in sorted(ways_by_points.items())]


def _node(hands: Hands, option: Option) -> int:
    """Find where an option leads from a total of 0. A total has a node for each hand, a secure straight and a win."""
    gain, left = option
    if left in (SECURED, WON):
        return hands.full + (left == WON)
    return gain * (hands.full + 2) + left - 1


def _comparisons(hands: Hands, hand: int) -> Json:
    """List the comparisons that find the best option of every choice, in the order of the generated pass.

    Each sets one option against the winner of an earlier one. They are numbered from 1, and 0 has no winner.
    """
    ways = dict(hands.choices(hand))
    tree = extensions([choice for choice in ways if choice])
    earlier: list[int] = []
    nodes: list[int] = []
    chances: list[float] = []

    def visit(parent: Choice, parents_last: int) -> None:
        for choice in tree[parent]:
            last = parents_last
            for option in sorted(set(choice) - set(parent), reverse=True):
                earlier.append(last)
                nodes.append(_node(hands, option))
                chances.append(0)
                last = len(nodes)
            chances[-1] = ways[choice] / hands.throws(hand)
            visit(choice, last)

    visit((), 0)
    return {"earlier": earlier, "nodes": nodes, "chances": chances, "farkle": hands.farkle_chance(hand)}


def _hands_as_json(hands: Hands) -> Json:
    return {
        "rolls": [_comparisons(hands, hand) for hand in hands.every],
        "bankable": hands.bankable,
        "largestGain": hands.largest_gain,
        "leastFarkle": hands.least_farkle,
        "instantWin": hands.instant_win,
        "overrun": overrun(hands),
        "straightsFollowed": straights_followed(hands),
    }
