"""ROC, calibration and decision curves."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from varsel.model.result import Bin, Curves, Performance
from varsel.report.plots.canvas import BLUE, GREY, GUIDE, WIDTH, Plot, panels, percentages
from varsel.report.text import fixed, with_minus


def curves(performance: Performance | None, sample: str, prefix: str = "") -> dict[str, Plot]:
    if not performance or not performance.curves:
        return {}
    return {
        f"{prefix}roc": _roc(performance.curves, performance.auc, sample),
        f"{prefix}calibration": _calibration(performance.curves, performance.calibration_slope, sample),
        f"{prefix}decision": _decision(performance.curves, sample),
    }


def observed_bins(axes: Axes, bins: Sequence[Bin]) -> None:
    values = [each.value or 0.0 for each in bins]
    axes.vlines(values, *zip(*(each.interval for each in bins), strict=True), color=BLUE, linewidth=0.8)
    axes.plot(values, [each.observed for each in bins], "o", color=BLUE, clip_on=False)


def _square(title: str, xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    figure, [axes] = panels(width=WIDTH / 3, height=WIDTH / 3, left=0.56, right=0.14)
    axes.set(title=title, xlabel=xlabel, ylabel=ylabel)
    return figure, axes


def _corner(axes: Axes, text: str) -> None:
    axes.text(0.98, 0.04, with_minus(text), transform=axes.transAxes, ha="right")


def _roc(curves: Curves, auc: float | None, sample: str) -> Plot:
    figure, axes = _square(f"{sample} ROC", "1 − specificity", "Sensitivity")
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.plot(*zip(*curves.roc, strict=True), color=BLUE, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    _corner(axes, f"AUC {fixed(auc)}")
    return Plot(figure, f"{sample} ROC curve (left).")


def _calibration(curves: Curves, slope: float | None, sample: str) -> Plot:
    figure, axes = _square("Calibration", "Predicted risk, %", "Observed rate, %")
    top = min(1.0, 1.08 * max(max(each.interval[1], each.value or 0) for each in curves.calibration))
    axes.plot([0, top], [0, top], **GUIDE)
    observed_bins(axes, curves.calibration)
    axes.set(xlim=(0, top), ylim=(0, top))
    axes.xaxis.set_major_formatter(percentages())
    axes.yaxis.set_major_formatter(percentages())
    if slope is not None:
        _corner(axes, f"Slope {fixed(slope, 2)}")
    return Plot(figure, f"{sample} calibration in groups of similar risk, with 95% intervals (middle).")


def _decision(curves: Curves, sample: str) -> Plot:
    figure, axes = _square("Decision curve", "Risk threshold, %", "Net benefit")
    thresholds, benefit, treating_all = zip(*curves.decision, strict=True)
    top = max(*benefit, *treating_all, 0.005)
    useful = [threshold for threshold, *benefits in curves.decision if max(benefits) > 0.02 * top]
    axes.plot(thresholds, benefit, color=BLUE, label="Model", zorder=3)
    axes.plot(thresholds, treating_all, "--", color=GREY, linewidth=0.9, label="Treat all")
    axes.axhline(0, label="Treat none", **GUIDE)
    axes.set(xlim=(0, min(max(useful, default=0) + 0.1, 1)), ylim=(-0.15 * top, 1.35 * top))
    axes.xaxis.set_major_formatter(percentages())
    axes.legend(loc="upper right", borderaxespad=0, labelspacing=0.2, handlelength=1.6)
    return Plot(figure, "Net benefit of treating those whose risk reaches a threshold (right).")
