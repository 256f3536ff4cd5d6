"""The plots of a comparison."""

import math
from collections import defaultdict

from matplotlib.axes import Axes

from varsel.model.comparison import Contest, Variant
from varsel.report.plots.canvas import (
    GUIDE,
    MOST_ROWS,
    PALE,
    PALETTE,
    Plot,
    dots_with_intervals,
    labelled_rows,
    legend_beside,
    line_style,
    literal,
    panels,
    whole_numbers,
)
from varsel.report.text import weighted_sum

_SHOWN = {"auc": "AUC", "log_loss": "Log loss", "absolute_error": "Absolute error"}
_MOST_PANELS = 4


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
    return Plot(
        figure, caption + (f" The first {MOST_ROWS} variants are shown." if paired[MOST_ROWS:] else "")
    )


def by_order(record: Contest) -> Plot | None:
    """Penalties made of different criteria have different scales, so each kind gets a panel."""
    kinds: dict[tuple[str, ...], list[Variant]] = defaultdict(list)
    for variant in record.variants:
        if variant.method and variant.models:
            kinds[tuple(sorted(variant.method.fitness))].append(variant)
    if not (groups := list(kinds.values())):
        return None
    across = 1 if len(groups) <= _MOST_PANELS else 2
    figure, sheets = panels(
        len(groups),
        across=across,
        height=2.5 if len(groups) == 1 else 2.0,
        left=0.7,
        right=2.5 / across + 0.2,
        gap=2.0,
    )
    for axes, variants in zip(sheets, groups, strict=True):
        _penalties(axes, variants, 40 if across == 1 else 16)
    caption = "The lowest penalty at each order" + (", averaged over runs." if record.repeats > 1 else ".")
    if len(groups) > 1:
        caption += " Variants share a panel when their penalties have the same criteria."
    return Plot(figure, caption)


def _penalties(axes: Axes, variants: list[Variant], longest: int) -> None:
    named = variants if len(variants) <= len(PALETTE) else variants[:1]
    lines = []
    for place, variant in enumerate(variants):
        look = (
            line_style(place)
            if place < len(named)
            else {"color": PALE, "marker": ".", "linewidth": 0.6, "zorder": 1}
        )
        lines += axes.plot(
            *zip(*((best.order, best.penalty) for best in variant.models), strict=True), **look
        )
    labels = [variant.name for variant in named]
    if rest := len(variants) - len(named):
        labels.append(f"The other {rest:,}")
    legend_beside(axes, lines[: len(labels)], [literal(label, longest) for label in labels])
    fitnesses = [variant.method.fitness for variant in variants if variant.method]
    same = all(fitness == fitnesses[0] for fitness in fitnesses)
    title = weighted_sum(fitnesses[0]) if same else f"{' + '.join(fitnesses[0])}, variously weighted"
    axes.set(title=literal(title), xlabel="Model order", ylabel="Penalty")
    whole_numbers(axes)
