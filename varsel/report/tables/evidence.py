"""How well the selected model does, and how firmly it was chosen."""

from collections.abc import Sequence

from varsel.model.phrases import counted, joined
from varsel.model.result import Bin, Chosen, Effect, Performance, Selection
from varsel.report.tables.table import Column, Row, Table, bounded, estimate, names, number, rate, words
from varsel.report.text import measured, p_value, percent, whole

MEASURES = {
    "rows": "Patients",
    "events": "Events",
    "auc": "AUC (95% interval)",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "absolute_error": "Mean absolute error",
}
_SAMPLES = {
    "apparent": "Apparent",
    "validated": "Cross-validated",
    "external": "External",
    "previous_rule": "Previous rule, on new patients",
}


def _group(effect: Effect, side: Bin) -> str:
    label = side.label or ""
    return label.replace(">=", "≥") if effect.bins else label  # a level is the user's own text


def event_rates(record: Selection) -> Table:
    rows = [
        {"variable": effect.variable, "group": _group(effect, side), "patients": side.patients}
        | bounded("observed", side.observed, side.interval)
        | {"predicted": side.predicted, "p": None if place else effect.p}
        for effect in record.effects
        for place, side in enumerate(effect.split)
    ]
    binary = record.data.events is not None
    show, unit = (rate, ", %") if binary else (measured, "")
    columns = [
        words("variable", "Variable"),
        words("group", "Group"),
        number("patients", "Patients", whole),
        estimate("observed", f"Observed{unit} (95% interval)", show),
        number("predicted", f"Predicted{unit}", show),
        number("p", "p", p_value),
    ]
    title = f"{'Event rate' if binary else 'Mean outcome'} by level, or on each side of a cut."
    cut = "the rule's own cut" if record.selected.rule else "the rounded decile"
    note = (
        f"Each variable is taken alone, without patients who lack it. Numbers are split at {cut} nearest "
        f"the median. {'Intervals are Wilson’s. ' if binary else ''}P-values are from chi-square tests, "
        "and are not adjusted for selection."
    )
    if len(record.effects) < len(record.selected.variables):
        note += f" The first {len(record.effects)} variables are described."
    return Table(title, rows, columns, note, limit=70, heads_groups=True)


def performance(record: Selection) -> Table:
    previous = record.update.new_patients if record.update else None
    samples = dict(
        zip(_SAMPLES, (record.apparent, record.validation, record.external, previous), strict=True)
    )
    present = {name: each for name, each in samples.items() if each}
    rows = [
        _measure(key, present)
        for key in MEASURES
        if any(getattr(each, key) is not None for each in present.values())
    ]
    heading = Column("Measure", lambda row: MEASURES[row["measure"]], numeric=False)
    note = "Apparent figures come from the patients who chose the model, and flatter it."
    if validation := record.validation:
        orders = [f"{order} ({counted(folds, 'fold')})" for order, folds in validation.orders.items()]
        note += (
            " Cross-validated figures judge the whole method, with the selection repeated in each fold. "
            f"The folds chose order {joined(orders)}."
        )
    return Table("Performance.", rows, [heading, *map(_sample_column, present)], note)


def _measure(key: str, samples: dict[str, Performance]) -> Row:
    row: Row = {"measure": key}
    for name, each in samples.items():
        # An interval around an apparent AUC would lend it a trust that it has not earned.
        row |= bounded(
            name, getattr(each, key), each.auc_interval if key == "auc" and name != "apparent" else None
        )
    return row


def _sample_column(name: str) -> Column:
    counts, error = number(name, "", whole), number(name, "", measured)
    special = {"rows": counts, "events": counts, "absolute_error": error}
    return Column(_SAMPLES[name], lambda row: special.get(row["measure"], estimate(name, "")).cell(row))


def stability(record: Selection) -> Table:
    rows = [
        {"variable": name, "share": share, "selected": name in record.selected.variables}
        for name, share in record.stability.items()
    ]
    columns = [words("variable", "Variable"), number("share", "Subsamples", percent)]
    count = record.resampling.subsamples if record.resampling else 0
    title = f"How often each variable was chosen at order {record.selected.order}, in {count} subsamples."
    return Table(title, rows, columns, limit=15)


def families(record: Selection) -> Table:
    title = "How often any one of a family of correlated variables was chosen."
    return _chosen(title, "Family", record.resampling.families if record.resampling else [])


def resampled_models(record: Selection) -> Table:
    title = "The sets of variables chosen most often."
    return _chosen(title, "Variables", record.resampling.models if record.resampling else [])


def _chosen(title: str, heading: str, sets: Sequence[Chosen]) -> Table:
    columns = [names("variables", heading), number("share", "Subsamples", percent)]
    return Table(title, [each.model_dump() for each in sets], columns, limit=5)
