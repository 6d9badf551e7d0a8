"""Describe one dice set to the page: its hands and holds for keeping score, and its comparisons for the pass."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress
from typing import Any

from farkle.game.checks import least_turn
from farkle.kernels.game import (
    BLANK,
    JOKER,
    LIFTED,
    STEP,
    WON,
    Option,
    Rules,
    TurnGraph,
    by_faces,
    face_text,
    rolls_of,
    step,
    turn_graph,
    turn_reach,
)
from farkle.kernels.game.merges import merges_of

Json = dict[str, Any]


def dice_set_as_json(rules: Rules) -> Json:
    """Describe the dice of rules that have one set, as static/data.js has it under `DiceSet`."""
    dice, graph = rules.dice_set, turn_graph(rules)
    return {
        "labels": [die.label for die in dice.dice],
        "kindByPlace": dice.kind_by_place,
        "kinds": [
            {"name": dice.name(kind), "signs": _signs(compress(dice.marks(kind), die.weights))}
            for kind, die in enumerate(dice.kinds)
        ],
        "bankable": sum(graph.bankable),
        "hands": [
            {
                "kinds": dice.in_order(hand),
                "leastTurn": least_turn(rules, hand),
                "farkle": graph.farkle_chance(hand),
                "poorestHolds": _poorest_holds(graph, hand),
            }
            for hand in graph.every
        ],
    }


def _signs(faces: Iterable[int]) -> str:
    return "".join(map(face_text, sorted(faces))).lower()


def _faces(counts: Iterable[int]) -> list[int]:
    return [face for face, count in zip(range(1, JOKER + 1), counts, strict=True) for _ in range(count)]


def scores_as_json(rules: Rules) -> Json:
    """List what scores in every roll of the players' dice. That goes by faces, whichever dice show them."""
    sets = [own.dice_set for own in rules.by_dice_set]
    rolls = {
        _signs(faces): faces
        for dice in sets
        for hand in range(dice.full)
        for faces in by_faces(rolls_of(dice, hand + 1))[0]
    }
    by_roll = {signs: step(rules, BLANK, faces) for signs, faces in rolls.items()}
    groups = sorted({group for scoring in by_roll.values() for group in scoring})
    numbers = {group: number for number, group in enumerate(groups)}
    return {
        "groups": [
            {"faces": _signs(_faces(held)), "points": points, "secure": secure, "wins": wins}
            for held, points, _, secure, wins, _ in groups
        ],
        "groupsByRoll": {signs: [numbers[group] for group in scoring] for signs, scoring in by_roll.items()},
    }


def _poorest_holds(graph: TurnGraph, hand: int) -> list[tuple[int, float]]:
    """List the points that a roll's poorest hold can have, each with its chance. An instant win counts as 0."""
    ways_by_points = defaultdict[int, float](float)
    for choice, ways in graph.choices(hand):
        if choice:
            ways_by_points[min(choice)[0] * STEP] += ways
    return [(points, ways / graph.throws(hand)) for points, ways in sorted(ways_by_points.items())]


def hands_as_json(graph: TurnGraph) -> Json:
    """Describe a set's hands as the page's pass sees them."""
    return {
        "rolls": [_comparisons(graph, hand) | {"farkle": graph.farkle_chance(hand)} for hand in graph.every],
        "bankable": sum(graph.bankable),
        "largestGain": graph.largest_gain,
        "leastFarkle": graph.least_farkle,
        "instantWin": graph.instant_win,
        "overrun": turn_reach(graph),
    }


def _node(graph: TurnGraph, option: Option) -> int:
    """Find where an option leads from a total of 0. A total has a node for each hand, a secure straight and a win."""
    gain, left = option
    if left in (LIFTED, WON):
        return graph.size + (left == WON)
    return gain * (graph.size + 2) + left - 1


def _comparisons(graph: TurnGraph, hand: int) -> Json:
    """List the comparisons that find the best option of every choice. They are numbered from 1; 0 has no winner.

    Each option first stands alone, and then earlier winners meet in pairs.
    """
    merges = merges_of(graph, hand)
    endings = sorted({option for choice, _ in graph.choices(hand) for option in choice if option[1] >= LIFTED})
    options = [*endings, *merges.options]
    first = len(endings) + 1  # the number of the merges' entry 0
    pairs = [(first + one, first + other) for one, other in merges.pairs]
    chances = defaultdict[int, float](float)
    for (choice, ways), best in zip(graph.choices(hand), merges.best, strict=True):
        winner = 0 if best is None else first + best
        for number, ending in enumerate(endings, 1):
            if ending in choice:
                pairs.append((number, winner))
                winner = len(options) + len(pairs)
        chances[winner] += ways
    return {
        "earlier": [0] * len(options) + [one for one, _ in pairs],
        "nodes": [_node(graph, option) for option in options],
        "later": [other for _, other in pairs],
        "chances": [chances[number + 1] / graph.throws(hand) for number in range(len(options) + len(pairs))],
    }
