"""The tables of a comparison."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from varsel.model.comparison import Contest, Variant
from varsel.model.phrases import counted
from varsel.model.result import Validation
from varsel.report.fit import written_settings
from varsel.report.tables.evidence import MEASURES
from varsel.report.tables.table import Row, Table, bounded, estimate, fields, names, number, penalty, words
from varsel.report.text import fixed, measured, percent, weighted_sum, whole

PAIRED = {
    "auc": "AUC",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "calibration_error": "Calibration error",
    "absolute_error": "Mean absolute error",
}
TIDY_COLUMNS = ("variant", "scope", "repeat", "fold", "order", "measure", "value")
_MOST_VARIANTS = 300  # on a page
_VARIANT = words("variant", "Variant")
_TWO, _FOUR = partial(fixed, digits=2), partial(fixed, digits=4)


def variant_row(variant: Variant) -> Row:
    """Everything about a variant that is one figure. Its keys are the same for every variant."""
    return {
        "variant": variant.name,
        "method": variant.method and variant.method.name,
        **_held_out(variant.validation),
        **_differences(variant),
        **fields(variant, "size", "stability", "fits", "seconds", "reached_best", "error"),
        "variables": variant.selected,
    }


def _held_out(held: Validation | None) -> Row:
    auc = bounded("auc", held.auc, held.auc_interval) if held else bounded("auc", None, None)
    return auc | fields(held, *(key for key in MEASURES if key not in ("rows", "events", "auc")))


def _differences(variant: Variant) -> Row:
    row: Row = {}
    for measure in PAIRED:
        gap, key = variant.differences.get(measure), f"{measure}_difference"
        row |= bounded(key, gap.mean, gap.interval) if gap else bounded(key, None, None)
        row[f"{key}_p"] = gap.p if gap else None
    return row


def tidy_rows(variant: Variant) -> Iterator[Row]:
    def figures(scope: str, values: Row, **place: int) -> Iterator[Row]:
        for measure, value in values.items():
            if isinstance(value, int | float):
                yield {"variant": variant.name, "scope": scope, **place, "measure": measure, "value": value}

    yield from figures("overall", variant_row(variant))
    for fold in variant.folds:
        yield from figures("fold", fields(fold, *PAIRED), **fields(fold, "repeat", "fold", "order"))
    for best in variant.models:
        yield from figures("order", fields(best, "penalty", "auc", "reached_best"), order=best.order)


def held_out(record: Contest) -> Table:
    rows = [
        {"variant": each.name} | _held_out(each.validation) | fields(each, "size", "stability")
        for each in record.variants
        if each.validation
    ]
    columns = [
        _VARIANT,
        estimate("auc", MEASURES["auc"]),
        number("log_loss", "Log loss", _FOUR),
        number("brier", "Brier score", _FOUR),
        number("calibration_slope", "Calibration slope", _TWO),
        number("absolute_error", "Mean absolute error", measured),
        number("size", "Mean order", partial(fixed, digits=1)),
        number("stability", "Stability", _TWO),
    ]
    note = (
        "Stability is the mean Jaccard overlap of the variables chosen in two folds: 1 if they always agree."
    )
    return Table("Held-out performance, on the same folds.", rows, columns, note, _MOST_VARIANTS)


def differences(record: Contest) -> Table:
    rows = [{"variant": each.name} | _differences(each) for each in record.variants if each.differences]
    shows = {"auc": fixed, "log_loss": fixed, "calibration_error": fixed, "absolute_error": measured}
    columns = [_VARIANT, *(estimate(f"{key}_difference", PAIRED[key], show) for key, show in shows.items())]
    note = (
        "Each variant minus the reference, fold by fold. A higher AUC is better, as is a lower loss or "
        "error. Intervals allow for the overlap of folds, but not for the number of comparisons."
    )
    if record.data.events is not None:
        note += " Calibration error is the gap between a fold's mean risk and its event rate."
    title = f"Paired differences from {record.reference} (95% interval)."
    return Table(title, rows, columns, note, _MOST_VARIANTS)


def searches(record: Contest) -> Table:
    rows = [
        {"variant": each.name, "variables": each.selected} | fields(each, "fits", "seconds", "reached_best")
        for each in record.variants
        if each.method
    ]
    columns = [
        _VARIANT,
        names("variables", "Selected", 8),
        number("fits", "Fits", whole),
        number("seconds", "CPU seconds", _TWO),
        number("reached_best", "Reached best", percent),
    ]
    note = "Fits and time are for one search."
    if any(row["reached_best"] is not None for row in rows):
        note += (
            " “Reached best” is the share of orders and runs that matched the lowest penalty found by any "
            "search under the same fitness."
        )
    title = f"Searches of the whole cohort, {counted(record.repeats, 'run')} each."
    return Table(title, rows, columns, note, _MOST_VARIANTS)


def by_order(record: Contest) -> Table:
    rows = [{"variant": each.name} | best.model_dump() for each in record.variants for best in each.models]
    columns = [
        _VARIANT,
        number("order", "Order", str),
        names("variables", "Best model", 8),
        number("penalty", "Penalty", penalty),
        number("auc", "Apparent AUC"),
        number("reached_best", "Reached best", percent),
    ]
    note = (
        "The model is the first run's, and the penalty is the mean over runs." if record.repeats > 1 else ""
    )
    return Table("Each variant's best model of each order.", rows, columns, note, 60, heads_groups=True)


def settings(record: Contest) -> Table:
    methods = {each.name: each.method for each in record.variants if each.method}
    written = {name: written_settings(method.settings) for name, method in methods.items()}
    values = defaultdict(set)
    for key, value in (item for each in written.values() for item in each.items()):
        values[key].add(value)
    rows = [
        {"variant": name, "method": method.name, "fitness": weighted_sum(method.fitness)}
        | {"choice": method.choice}
        | {"settings": [f"{key} = {value}" for key, value in written[name].items() if len(values[key]) > 1]}
        for name, method in methods.items()
    ]
    columns = [
        _VARIANT,
        words("fitness", "Penalty"),
        words("choice", "Order chosen by"),
        names("settings", "Settings that differ", 20),
    ]
    return Table("The variants.", rows, columns, "Every setting is in result.json.", limit=12)
