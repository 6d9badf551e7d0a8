"""Write the scripts that hand the page its solver, and any two-player table that is solved already.

They are scripts because a page that is opened from a file may neither fetch nor start a worker from a file.
static/solver-data.d.ts describes the names that they define.
"""

import json
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from itertools import product
from typing import Any

from pydantic.alias_generators import to_camel

from farkle.advice.caveats import STANDOFF, why_not_exact
from farkle.advice.estimate import REACH_STEPS, pair_chances
from farkle.advice.play_off import USUAL_MARGIN
from farkle.companion.modules import WORKER_MODULE, constants, script_of
from farkle.companion.offers import EDGE_UNIT, EDGE_ZERO, packed_offers
from farkle.kernels.compile.instructions import FARKLE_SLOT, LIFTED_SLOT, OPTION_SLOTS, WON_SLOT
from farkle.kernels.compile.looped import LOOPED_BYTES, Program
from farkle.kernels.compile.passes import PASS_NAME
from farkle.kernels.compile.webassembly import web_pass
from farkle.kernels.game import ENDLESS, MAX_PLAYERS, NEVER, STEP, Rules
from farkle.kernels.game.badges import BADGES
from farkle.kernels.game.dice import ORDINARY
from farkle.kernels.game.explore import MAX_STATES
from farkle.kernels.game.horizons import CHAIN_ERROR, CUT_ERROR, MAX_TURN_STEPS
from farkle.kernels.game.scoring import PATTERNS
from farkle.kernels.game.use_layers import MAX_REROLLS
from farkle.kernels.solve.limits import GMRES, OUTRIGHT, SWEEPS
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR, LEAST_CHANCE
from farkle.match.review import GRADES
from farkle.pipeline.store import StoredTable


def _in_camel_case(settings: dict[str, Any]) -> dict[str, Any]:
    return {to_camel(key): value for key, value in settings.items()}


_LIMITS = {
    "step": STEP,
    "noCap": NEVER * STEP,
    "ordinaryDie": ORDINARY.model_dump(),
    "patterns": PATTERNS,
    "badges": {name: {"name": name} | _in_camel_case(badge._asdict()) for name, badge in BADGES.items()},
    "maxRerolls": MAX_REROLLS,
    "maxPlayers": MAX_PLAYERS,
    "maxStates": MAX_STATES,
    "maxTurnSteps": MAX_TURN_STEPS,
    "reachSteps": REACH_STEPS,
    "finalRoundError": FINAL_ROUND_ERROR,
    "cutError": CUT_ERROR,
    "chainError": CHAIN_ERROR,
    "leastChance": LEAST_CHANCE,
    "endless": ENDLESS,
    "standoff": STANDOFF,
    "grades": GRADES,
    "usualMargin": USUAL_MARGIN,
    "edgeUnit": EDGE_UNIT,
    "edgeZero": EDGE_ZERO,
    "vectorBytes": LOOPED_BYTES,
    "passName": PASS_NAME,
    "programWords": list(map(to_camel, Program._fields)),
    "slots": [FARKLE_SLOT, WON_SLOT, LIFTED_SLOT, OPTION_SLOTS],
    "sweeps": _in_camel_case(SWEEPS._asdict()),
    "outright": _in_camel_case(OUTRIGHT._asdict()),
    "gmres": _in_camel_case(GMRES._asdict()),
}


def rules_id(rules: Rules) -> str:
    """Digest the rules. A game kept in a browser names its rules by this, so a key that is added later is left out."""
    return sha256(json.dumps(rules.model_dump(exclude_defaults=True), sort_keys=True).encode()).hexdigest()[:12]


def solver_script(with_tables: Iterable[Rules] = (), *, served: bool = False) -> str:
    """Write the script that has the workers' source, and says which rules have a `table_script`."""
    site = {"served": served, "tables": list(map(rules_id, with_tables))}
    return constants(LIMITS=_LIMITS, SITE=site, WORKER_SOURCE=worker_source())


def worker_source() -> str:
    """Join the limits, the compiled passes and the workers' modules into one script."""
    return '"use strict";\n' + constants(LIMITS=_LIMITS, PASSES=_passes()) + script_of(WORKER_MODULE)


def serves_the_page(table: StoredTable) -> bool:
    """Whether the page may use a table. It takes what it is sent as exact, and solves a game of rounds itself."""
    return not table.layout.rules.rounds and not why_not_exact(table)


def table_script(table: StoredTable) -> str:
    """Write the script that hands the page a two-player table. It is in double precision, whatever the table's."""
    content = {
        "pairs": b64encode(pair_chances(table).astype("<f8").tobytes()).decode(),
        "edges": packed_offers(table) if table.layout.rules.piggyback else None,
    }
    return f"document.currentScript.table = {json.dumps(content)};\n"


@cache
def _passes() -> dict[str, str]:
    """Compile each form of the pass, and name it by the arguments of `web_pass`."""
    either = (False, True)
    forms = [*product((1, 2), [8], either, either), *product([1], [4], either, [False])]
    return {" ".join(map(str, form)).lower(): b64encode(web_pass(*form)).decode() for form in forms}
