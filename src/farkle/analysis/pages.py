"""Write the card and the report, each as one HTML file that needs no other."""

from base64 import b64encode
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

import jinja2

from farkle.analysis.compare import Comparison
from farkle.analysis.fairness import HeadStart
from farkle.analysis.simulate import Estimate
from farkle.analysis.slices import Cut
from farkle.kernels.game import STEP, Rules, ending_of, legal_holds, turn_graph
from farkle.kernels.solve.solitaire import offers_for_points
from farkle.pipeline.stages.verify import Certificate
from farkle.pipeline.store import Header
from farkle.pipeline.version import farkle_version
from farkle.strategies import card as cards
from farkle.text.phrases import percent
from farkle.text.rules import scoring_table, sentences

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("farkle.analysis", "."), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters |= {"percent": percent, "points": "{:,}".format}
_TEMPLATES.globals |= {
    function.__name__: function for function in (scoring_table, sentences, ending_of, turn_graph, farkle_version)
}


def _example(card: cards.Card) -> dict[str, object] | None:
    """Work step 1 of the card through, for a roll that offers a choice."""
    dice_set = card.rules.dice_set
    roll, spoken = [dice_set.marks(0)[face - 1] for face in (1, 2, 3, 3, 5, 6)[: card.rules.dice]], dice_set.spoken
    holds = sorted(legal_holds(card.rules, roll), key=lambda hold: -hold.points)
    if (
        len(holds) < 2
        or any(cards.holdings_of(hold.memory) for hold in holds)
        or holds[0].points >= card.rules.target
        or holds[0].points >= min(key for key in card.bonuses if isinstance(key, int) and key)
    ):
        return None
    bonuses = {hold: card.bonuses[0][hold.dice_left - 1] for hold in holds}
    sums = [f"keeping {spoken(hold.faces)} makes {hold.points} + {bonus}" for hold, bonus in bonuses.items()]
    best = max(holds, key=lambda hold: hold.points + bonuses[hold])
    return {"roll": spoken(roll), "sums": sums, "best": spoken(best.faces)}


def _least_offers(rules: Rules) -> list[str]:
    """List, by the dice left, the least offer that the card takes."""
    if not rules.piggyback:
        return []
    return [f"{STEP * takes.argmax():,}" if takes.any() else "never" for takes in offers_for_points(rules).T]


def card_page(card: cards.Card, result: Comparison) -> str:
    return _TEMPLATES.get_template("card.html").render(
        card=card,
        rules=card.rules,
        result=result,
        cards=cards,
        example=_example(card),
        least_offers=_least_offers(card.rules),
    )


class Report(NamedTuple):
    """What a report says besides what the table holds."""

    opening: tuple[float, ...]
    head_start: HeadStart
    all_head_starts: bool  # those below the opening were tried too
    turns: Estimate  # with no error where it is exact
    exact: dict[str, Comparison]  # two players: each strategy against `optimal`
    simulated: dict[str, list[Estimate]]  # more: each strategy from each seat, the others `optimal`
    games: int  # behind each simulated figure
    verdict: Certificate | None


def _embedded(figure: "Figure") -> str:
    image = BytesIO()
    figure.savefig(image, format="png", metadata={"Software": None})
    return f"data:image/png;base64,{b64encode(image.getvalue()).decode()}"


def report_page(cut: Cut, findings: Report) -> str:
    from farkle.analysis.plots import draw_frontier, draw_map

    layout, score = cut.table.layout, cut.middle
    plots = {}
    if len(cut.indices) > 1:
        plots["The chance of winning, by both scores"] = _embedded(draw_map(cut, cut.win_map()))
        plots["The turn total to bank from, by lead and dice left"] = _embedded(
            draw_frontier(cut, score, cut.frontier(score))
        )
    return _TEMPLATES.get_template("report.html").render(
        layout=layout, rules=layout.rules, header=Header.read(cut.table.location), plots=plots, **findings._asdict()
    )
