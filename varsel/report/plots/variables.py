"""The selected variables: their odds ratios, event rates, stability and risk curves."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from varsel.model.formula import Logistic
from varsel.model.phrases import counted
from varsel.model.result import Effect, Selection
from varsel.report.plots.canvas import (
    BLUE,
    GREY,
    GUIDE,
    MOST_ROWS,
    ORANGE,
    PALE,
    WIDTH,
    Plot,
    dots_with_intervals,
    first_shown,
    labelled_rows,
    literal,
    panels,
    percentages,
    share_bars,
)
from varsel.report.plots.performance import observed_bins
from varsel.report.tables import evidence, models

_WIDEST_RATIO = 10_000.0
_MOST_PANELS = 12


def odds_ratios(record: Selection) -> Plot | None:
    every = models.odds_ratios(record).rows
    if len(rows := every[:MOST_ROWS]) < 2:
        return None
    figure, [axes] = labelled_rows([row["term"] for row in rows])
    ratios = np.array([[row[f"odds_ratio{end}"] for end in ("", "_low", "_high")] for row in rows], float)
    ratios = np.nan_to_num(ratios, nan=1e9).clip(1e-9, 1e9)  # a ratio that overflowed is None
    low, high = np.clip([min(ratios.min(), 1), max(ratios.max(), 1)], 1 / _WIDEST_RATIO, _WIDEST_RATIO)
    _ratio_axis(axes, low, high)
    dots_with_intervals(axes, ratios.tolist())
    caption = "Odds ratios with 95% intervals, not adjusted for selection."
    if ratios.min() < low or ratios.max() > high:
        caption += " Some run beyond the axis."
    return Plot(figure, caption + first_shown(len(rows), len(every)))


def _ratio_axis(axes: Axes, low: float, high: float) -> None:
    margin = max((high / low) ** 0.06, 1.0001)
    axes.set(xscale="log", xlim=(low / margin, high * margin), xlabel="Odds ratio (log scale)")
    if high / low < 4:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        steps = (1, 2, 5) if high / low < 300 else (1,)
        ticks = [step * 10.0**power for power in range(-4, 5) for step in steps]
        axes.set_xticks([tick for tick in ticks if low / margin <= tick <= high * margin])
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.axvline(1, **GUIDE)


def _outcome_label(record: Selection) -> str:
    return f"Mean {literal(record.data.outcome, 20)}" if record.data.events is None else "Event rate, %"


def event_rates(record: Selection) -> Plot | None:
    table = evidence.event_rates(record)
    if not (rows := table.rows[: table.limit]):
        return None
    figure, [axes] = labelled_rows([f"{row['variable']}: {row['group']}" for row in rows])
    dots_with_intervals(axes, [(row["observed"], row["observed_low"], row["observed_high"]) for row in rows])
    starts = [
        place - 0.5 for place in range(1, len(rows)) if rows[place]["variable"] != rows[place - 1]["variable"]
    ]
    axes.hlines(starts, 0, 1, transform=axes.get_yaxis_transform(), color=PALE, linewidth=0.4)
    axes.set_xlabel(_outcome_label(record))
    caption = f"{table.title} Lines are 95% intervals."
    if record.data.events is not None:
        axes.axvline(record.data.events / record.data.rows, **GUIDE)
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter(percentages())
        caption += " The dotted line is the whole cohort's rate."
    return Plot(figure, caption + first_shown(len(rows), len(table.rows)))


def stability(record: Selection) -> Plot | None:
    table = evidence.stability(record)
    if not (rows := [row for row, _ in table.printed().rows][:MOST_ROWS]):
        return None
    figure, [axes] = labelled_rows([row["variable"] for row in rows])
    colors = [BLUE if row["selected"] else PALE for row in rows]
    share_bars(axes, [row["share"] for row in rows], "Subsamples that chose the variable, %", colors)
    caption = f"{table.title} Dark bars are the selected model's variables."
    if rest := len(table.rows) - len(rows):
        caption += f" Not shown: {counted(rest, 'more variable')}."
    return Plot(figure, caption)


def risk(record: Selection) -> Plot | None:
    every = [effect for effect in record.effects if len(effect.bins) > 1]
    if not (effects := every[:_MOST_PANELS]):
        return None
    across, formula = 2 if len(effects) == 4 else min(len(effects), 3), record.selected.formula
    width = WIDTH if across > 1 else 0.55 * WIDTH
    figure, sheets = panels(len(effects), across=across, width=width, height=2.1 if across == 3 else 2.5)
    for axes, effect in zip(sheets, effects, strict=True):
        _against(axes, effect, record)
        axes.set_xlabel(literal(effect.variable, 28))
    for axes in sheets[::across]:
        axes.set_ylabel(_outcome_label(record))
    caption = (
        "The outcome against each continuous variable. Dots are observed, in groups of similar values, "
        "with 95% intervals; crosses are the model's mean prediction for the same groups."
    )
    if formula.form == "logistic":
        caption += " The curve is the formula with the other variables at their medians or commonest levels."
    return Plot(figure, caption + first_shown(len(effects), len(every)))


def _against(axes: Axes, effect: Effect, record: Selection) -> None:
    observed_bins(axes, effect.bins)
    values, predicted = np.array([(each.value, each.predicted) for each in effect.bins], float).T
    axes.plot(values, predicted, "x", color=ORANGE, markersize=4.5)
    if isinstance(formula := record.selected.formula, Logistic):
        along = np.linspace(values.min(), values.max(), 60)
        typical = {spec.name: np.full(len(along), math.nan) for spec in formula.inputs}
        risks = formula.predict(typical | {effect.variable: along}, len(along))
        axes.plot(along, risks, color=GREY, linewidth=0.9, zorder=1)
    if record.data.events is not None:
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(percentages())
