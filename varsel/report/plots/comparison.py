"""The plots of a comparison."""

import math
from collections import defaultdict
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from varsel.model.comparison import Contest, Variant
from varsel.report.plots.canvas import (
    GUIDE,
    MOST_ROWS,
    PALE,
    PALETTE,
    Plot,
    add_legend,
    dots_with_intervals,
    finish_course,
    first_shown,
    labelled_rows,
    line_style,
    literal,
    panels,
    share_bars,
)
from varsel.report.text import weighted_sum

_SHOWN = {"auc": "AUC", "log_loss": "Log loss", "absolute_error": "Absolute error"}
_CROWD: dict[str, Any] = {"color": PALE, "marker": ".", "linewidth": 0.6, "zorder": 1}
_MOST_STACKED = 4  # panels, each with its legend beside it
_FITS_INSIDE = 3  # entries of a legend


def differences(record: Contest) -> Plot | None:
    paired = [variant for variant in record.variants if variant.differences]
    if not (variants := paired[:MOST_ROWS]):
        return None
    measures = [key for key in _SHOWN if any(key in variant.differences for variant in variants)]
    figure, sheets = labelled_rows([variant.name for variant in variants], len(measures))
    for axes, key in zip(sheets, measures, strict=True):
        gaps = [variant.differences.get(key) for variant in variants]
        dots_with_intervals(axes, [(gap.mean, *gap.interval) if gap else (math.nan,) * 3 for gap in gaps])
        axes.axvline(0, **GUIDE)
        axes.locator_params(axis="x", nbins=4)
        axes.set(title=_SHOWN[key], xlabel=f"Difference ({'higher' if key == 'auc' else 'lower'} is better)")
    caption = f"Held-out differences from {record.reference}, with 95% intervals."
    return Plot(figure, caption + first_shown(len(variants), len(paired)))


def reached_best(record: Contest) -> Plot | None:
    shares = {each.name: each.reached_best for each in record.variants if each.reached_best is not None}
    if len(names := list(shares)[:MOST_ROWS]) < 3:
        return None
    figure, [axes] = labelled_rows(names)
    share_bars(axes, [shares[name] for name in names], "Reached the best known model, % of orders and runs")
    caption = "How often each variant reached the best model known under its fitness."
    return Plot(figure, caption + first_shown(len(names), len(shares)))


def by_order(record: Contest) -> Plot | None:
    """Penalties made of different criteria have different scales, so each kind gets a panel."""
    kinds: dict[tuple[str, ...], list[Variant]] = defaultdict(list)
    for variant in record.variants:
        if variant.method and variant.models:
            kinds[tuple(sorted(variant.method.fitness))].append(variant)
    if not (groups := list(kinds.values())):
        return None
    crowded = any(len(group) > _FITS_INSIDE or max(len(each.name) for each in group) > 24 for group in groups)
    beside = len(groups) == 1 or (crowded and len(groups) <= _MOST_STACKED)
    figure, sheets = (
        panels(len(groups), height=2.6 if len(groups) == 1 else 2.1, left=0.7, right=2.9)
        if beside
        else panels(
            len(groups), across=3 if len(groups) == 3 or len(groups) > 6 else 2, height=2.2, left=0.7, gap=0.7
        )
    )
    for axes, variants in zip(sheets, groups, strict=True):
        lines, labels = _penalties(axes, variants)
        add_legend(axes, lines, labels, beside=beside)
    caption = "The lowest penalty at each order" + (", averaged over runs." if record.repeats > 1 else ".")
    if len(groups) > 1:
        caption += " Variants share a panel when their penalties have the same criteria."
    return Plot(figure, caption)


def _penalties(axes: Axes, variants: list[Variant]) -> tuple[list[Line2D], list[str]]:
    """Draw a line for each, and return the legend's entries. Too many to tell apart are drawn alike."""
    named = variants if len(variants) <= len(PALETTE) else variants[:1]
    lines = []
    for place, variant in enumerate(variants):
        orders, penalties = zip(*((best.order, best.penalty) for best in variant.models), strict=True)
        lines += axes.plot(orders, penalties, **(line_style(place) if place < len(named) else _CROWD))
    axes.set(title=literal(_fitness(variants), 44))
    finish_course(axes, "Model order", "Penalty")
    rest = [f"The other {len(variants) - 1:,}"] if len(named) < len(variants) else []
    return lines[: len(named) + len(rest)], [*(variant.name for variant in named), *rest]


def _fitness(variants: list[Variant]) -> str:
    first, *others = (variant.method.fitness for variant in variants if variant.method)
    same = all(other == first for other in others)
    return weighted_sum(first) if same else f"{' + '.join(first)}, by weight"
