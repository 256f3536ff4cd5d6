"""The course of a search."""

import numpy as np
from matplotlib.axes import Axes

from varsel.model.result import Selection
from varsel.report.plots.canvas import BESIDE, BLUE, ORANGE, PALE, Plot, finish_course, panels
from varsel.report.tables import models

_MOST_POINTS = 1000  # of one line
_BY_ORDER = {"penalty": "Penalty", "ranking": "Ranking score", "held_out_loss": "Held-out log loss"}


def by_generation(record: Selection) -> Plot | None:
    if not (traces := record.search.generations):
        return None
    main = min(traces, key=lambda trace: abs((trace.order or 0) - record.selected.order))
    others = [trace for trace in traces if trace is not main][:20]
    figure, [axes] = panels(left=0.7, right=1.9)
    at = "" if main.order is None else f", order {main.order}"
    _trace(axes, main.lowest, BLUE, f"Lowest{at}")
    _trace(axes, main.mean, ORANGE, f"Mean{at}", "--")
    for trace in others:
        _trace(axes, trace.lowest, PALE, "Lowest, other orders" if trace is others[0] else None)
    axes.legend(**BESIDE)
    finish_course(axes, "Generation", "Penalty")
    caption = "The lowest and mean penalty in each generation of the first run."
    if record.method.settings.get("local_search"):
        caption += " Local search and any further runs may then have improved on it."
    if main.order not in (None, record.selected.order):
        caption += " The selected order was not evolved."
    return Plot(figure, caption)


def _trace(
    axes: Axes, penalties: list[float | None], color: str, label: str | None, dashes: str = "-"
) -> None:
    kept = np.unique(np.linspace(0, len(penalties) - 1, min(len(penalties), _MOST_POINTS)).astype(int))
    axes.plot(
        kept + 1,
        np.array(penalties, float)[kept],
        color=color,
        label=label,
        linestyle=dashes,
        marker="o" if len(kept) == 1 else "",
        zorder=1 if color == PALE else 2,
    )


def by_order(record: Selection) -> Plot | None:
    labels = _BY_ORDER | ({"held_out_loss": "Held-out absolute error"} if record.data.events is None else {})
    rows = models.by_order(record).rows
    series = {
        label: points
        for key, label in labels.items()
        if len(points := {row["order"]: row[key] for row in rows if row[key] is not None}) > 1
    }
    if not series:
        return None
    figure, sheets = panels(
        len(series), across=len(series), gap=0.75, right=0.12 if len(series) > 1 else 1.9, left=0.7
    )
    order = record.selected.order
    for axes, (label, points) in zip(sheets, series.items(), strict=True):
        axes.plot(list(points), list(points.values()), "o-", color=BLUE)
        if order in points:
            axes.plot(order, points[order], "o", color=ORANGE, fillstyle="none", markersize=9)
        finish_course(axes, "Model order", label)
    ringed = any(order in points for points in series.values())
    caption = "The best model of each order; lower is better."
    return Plot(figure, caption + (" The selected order is ringed." if ringed else ""))
