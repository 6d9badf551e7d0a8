"""The games that more than one benchmark times."""

from typing import Any

# These two dice are not in the catalogue. The published times, and those of other solvers, were measured with them.
FIVES_DIE, SIXES_DIE = "3-1-1-1-7-3", "3-3-3-3-3-8"
_SIX_A_SIDE = f"odd,weighted,pie,lucky,favourable,{FIVES_DIE}/aranka,greasy,grimy,king,strip,heavenly-kingdom"
TWELVE_DICE = (
    f"odd,weighted,pie,lucky,favourable,{FIVES_DIE},heavenly-kingdom,mother-of-pearl,strip,sad-greaser,aranka,monk"
)
# An ordinary family's sheet: sets double, hot dice must be rolled, and three farkles cost 1,000.
_FAMILY = {
    "target": 10000,
    "ending": "final-round",
    "opening": 500,
    "roll_hot_dice": True,
    "penalty": {"farkles": 3, "points": 1000, "floor": -2500},
    "scoring.low_straight": None,
    "scoring.high_straight": None,
    "scoring.three_pairs": 750,
}
_NEW_SCORING = {"scoring.three_pairs": 750, "scoring.straight": 2000}
_LOADED = {"dice_sets": f"favourable:3,{FIVES_DIE},weighted/{SIXES_DIE},even:2"}

GAMES: dict[str, tuple[str, dict[str, Any]]] = {
    "new-scoring": ("standard", _NEW_SCORING),
    "loaded": ("kcd", _LOADED),
    "badges": ("kcd", _LOADED | {"badges": "gold-resurrection/gold-doppelganger"}),
    "scoring-badges": ("kcd", _LOADED | {"badges": "emperor/tyche"}),
    "rerolling-badges": ("kcd", {"badges": "gold-fortune/gold-swap-out"}),
    "six-a-side": ("kcd", {"dice_sets": _SIX_A_SIDE}),
    "family": ("kcd", _FAMILY),
    "piggyback": ("high-stakes", {}),
    "play-off": ("standard", _NEW_SCORING | {"ending": "play-off"}),
    "rounds": ("facebook-rounds", {}),
    "rounds-alone": ("facebook-rounds", {}),
}
"""Each game's preset, and what is changed of it."""
