"""Draw the win-chance map and the bank-or-roll frontier. Both can be read without their colours."""

import csv
from io import BytesIO, StringIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from farkle.analysis.slices import Cut
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import BLANK, Memory, Rules, ending_of, turn_graph
from farkle.kernels.turn import Chances

_POINTS = FuncFormatter(lambda points, _: f"{points:,.0f}".replace("-", "\N{MINUS SIGN}"))
_CONTOURS = (1, 10, 25, 50, 75, 90, 99)
_LINES = (
    ("#000000", (0, (1, 1.2))),
    ("#d55e00", "solid"),
    ("#0072b2", (0, (4, 1.5))),
    ("#000000", "solid"),
    ("#007a59", (0, (6, 1.5, 1, 1.5))),
    ("#8a4f9e", (0, (10, 2.5))),
)


def _figure(cut: Cut, title: str, width: float) -> tuple[Figure, Axes]:
    if len(cut.indices) < 2:
        raise FarkleError("there is nothing to plot: under these rules any bank reaches the target")
    figure = Figure(figsize=(width, 5.2), layout="constrained", dpi=120)
    axes = figure.subplots()
    held = " and ".join(f"{seat.score:,}" for seat in cut.others)
    if ending_of(cut.table.layout.rules).equal_turns:
        title += f", in seat {cut.mover + 1}"
    axes.set_title(title + (f"\nwith the other player{'s' * (len(cut.others) > 1)} on {held}" if held else ""))
    axes.xaxis.set_major_formatter(_POINTS)
    axes.yaxis.set_major_formatter(_POINTS)
    return figure, axes


def _rival(cut: Cut) -> str:
    return "next player" if cut.others else "opponent"


def draw_map(cut: Cut, chances: Chances) -> Figure:
    figure, axes = _figure(cut, "Your chance of winning at the start of your turn", 6.6)
    grid = cut.scores, cut.scores, 100 * chances.T
    shaded = axes.contourf(*grid, levels=range(0, 101, 5), cmap="cividis")
    figure.colorbar(shaded, label="Chance of winning", format="{x:.0f}%", ticks=range(0, 101, 25))
    levels = [level for level in _CONTOURS if grid[2].min() < level < grid[2].max()]
    if levels:
        colours = ["white" if level < 50 else "black" for level in levels]
        widths = [2 if level == 50 else 0.8 for level in levels]
        axes.clabel(axes.contour(*grid, levels=levels, colors=colours, linewidths=widths), fmt="%d%%")
    axes.set(xlabel="Your score (points)", ylabel=f"The {_rival(cut)}'s score (points)", aspect="equal")
    return figure


def _memory_in_words(rules: Rules, memory: Memory) -> str:
    """Say what the turn remembers, as the end of a title. It is empty under rules whose turns remember nothing."""
    parts = []
    if rules.extend_sets:
        parts.append(f"the set {' '.join(map(str, memory.held_set))} held" if memory.held_set else "no set held")
    if rules.confirm:
        parts.append("nothing to confirm")
    return f",\nwith {' and '.join(parts)}" if parts else ""


def draw_frontier(cut: Cut, score: int, frontier: Chances, memory: Memory = BLANK) -> Figure:
    """Draw a line for each number of dice that can be left while the turn remembers this."""
    rules = cut.table.layout.rules
    if memory.owed:
        raise FarkleError("those holds must be confirmed before any bank, so there is nothing to plot", field="kept")
    title = f"The least turn total worth banking, when your score is {score:,}{_memory_in_words(rules, memory)}"
    figure, axes = _figure(cut, title, 8.2)
    axes.set_yscale("log")
    for state, totals in reversed(list(zip(turn_graph(rules).states, frontier.T, strict=True))):
        if state.memory != memory:
            continue
        colour, dashes = _LINES[state.hand - 1]
        label = rules.dice_set.counted(state.hand) + (" (never banked)" if np.isnan(totals).all() else "")
        axes.plot(score - cut.scores, totals, color=colour, linestyle=dashes, drawstyle="steps-mid", label=label)
    axes.yaxis.set(
        major_locator=LogLocator(subs=(1, 2, 3, 5)), major_formatter=_POINTS, minor_formatter=NullFormatter()
    )
    axes.set(xlabel=f"Your lead over the {_rival(cut)} (points)", ylabel="Turn total (points, log scale)")
    axes.axhline(rules.target - score, color="0.6", linewidth=4, alpha=0.5, zorder=1, label="reaches\nthe target")
    if ending_of(rules).has_final_round:
        caveat = "Past the target, perfect play may roll again until its lead is safe enough for the final round."
        figure.supxlabel(caveat, fontsize="small")
    axes.grid(color="0.9")
    axes.legend(title="Left to roll", handlelength=4, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def plot_names(suffix: str) -> list[str]:
    return [f"{plot}.{ending}" for plot in ("map", "frontier") for ending in (suffix, "csv")]


def _frontier_rows(cut: Cut, score: int, frontier: Chances) -> list[tuple[object, ...]]:
    """List the headings, and a row for each score of the opponent's and each state that owes no confirming."""
    rules, scores = cut.table.layout.rules, cut.scores.tolist()
    states = turn_graph(rules).states
    rows: list[tuple[object, ...]] = [("score", "opponent_score", "lead", "dice_left", "bank_from", "held_set")]
    for (other, column), total in np.ndenumerate(frontier):
        dice, memory = states[column]
        if not memory.owed:
            bank_from, held_set = "" if np.isnan(total) else int(total), "".join(map(str, memory.held_set))
            rows.append((score, scores[other], score - scores[other], dice, bank_from, held_set))
    return rows if rules.extend_sets else [row[:-1] for row in rows]


def plot_files(cut: Cut, score: int, suffix: str, memory: Memory = BLANK) -> dict[str, bytes]:
    """Make each plot's image and CSV file, by their `plot_names`. Only the frontier's image goes by `memory`."""
    chances, frontier, scores = cut.win_map(), cut.frontier(score), cut.scores.tolist()
    figures = draw_map(cut, chances), draw_frontier(cut, score, frontier, memory)
    map_rows: list[tuple[object, ...]] = [("score", "opponent_score", "win")]
    map_rows += [(scores[own], scores[other], chance) for (own, other), chance in np.ndenumerate(chances)]
    contents = []
    for figure, rows in zip(figures, (map_rows, _frontier_rows(cut, score, frontier)), strict=True):
        image, text = BytesIO(), StringIO()
        figure.savefig(image, format=suffix)
        csv.writer(text).writerows(rows)
        contents += [image.getvalue(), text.getvalue().encode()]
    return dict(zip(plot_names(suffix), contents, strict=True))
