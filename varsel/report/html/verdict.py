"""The sentences with which a report opens."""

from collections.abc import Iterator
from typing import NamedTuple

from varsel.model.comparison import Contest, Variant
from varsel.model.phrases import counted, joined
from varsel.model.result import Performance, Selection
from varsel.report.text import fixed, measured, percent, with_interval

_CRITERIA = {"auc": "AUC", "log_loss": "log loss", "absolute_error": "mean absolute error"}


class Verdict(NamedTuple):
    headline: str
    sentences: list[str]


def verdict(record: Selection | Contest) -> Verdict:
    headline, *sentences = _selection(record) if isinstance(record, Selection) else _comparison(record)
    return Verdict(("Provisional: " if record.partial else "") + headline, sentences)


def _score(performance: Performance, *, interval: bool = True) -> str:
    if performance.events is None:
        return f"mean absolute error is {measured(performance.absolute_error)}"
    if performance.auc is None:
        return f"log loss is {fixed(performance.log_loss)}"
    bounds = performance.auc_interval if interval else None
    return f"AUC is {with_interval(performance.auc, bounds, 2)}".replace("(", "(95% interval ")


def _selection(record: Selection) -> Iterator[str]:
    model, validation = record.selected, record.validation
    if model.order == 0:
        yield "No variable is shown to help predict the outcome."
    elif model.formula.form == "rule":
        yield f"A rule of {counted(model.order, 'condition')} was selected, on {joined(model.variables, 6)}."
    else:
        yield f"A model of {counted(model.order, 'variable')} was selected: {joined(model.variables, 8)}."
    if model.order and model.sides and not (model.sides.patients_true and model.sides.patients_false):
        yield "The rule gives every patient the same answer, so it predicts nothing."
    apparent = _score(record.apparent, interval=False)
    if validation:
        yield f"With the whole selection repeated in each fold, the cross-validated {_score(validation)}."
        if model.order:
            yield f"The apparent {apparent}."
        if model.order and validation.auc_interval and validation.auc_interval[0] <= 0.5:
            yield "The model is not shown to predict better than chance."
    elif model.order:
        yield f"It has not been cross-validated. The apparent {apparent}, which is optimistic."
    if external := record.external:
        yield f"On {counted(external.rows, 'external patient')} the {_score(external)}."
    if record.update and (new := record.update.new_patients):
        yield f"On {counted(new.rows, 'new patient')} the previous rule's {_score(new)}."


def _comparison(record: Contest) -> Iterator[str]:
    validated = [variant for variant in record.variants if variant.validation]
    if len(validated) > 1:
        yield from _standings(record, validated)
    elif validated and (held := validated[0].validation):
        yield f"Only {validated[0].name} was validated, so there are no paired differences."
        yield f"Its cross-validated {_score(held)}."
    else:
        yield "The variants were not validated, so only their searches are compared."
        yield from _reach(record)
    if failed := [variant.name for variant in record.variants if variant.error]:
        yield f"There are no figures for {joined(failed, 4)}."


def _standings(record: Contest, validated: list[Variant]) -> Iterator[str]:
    key = "absolute_error" if record.data.events is None else "auc"
    sign, label = 1 if key == "auc" else -1, _CRITERIA[key]
    better, worse = _clear(validated, key, sign), _clear(validated, key, -sign)
    if better or worse:
        sides = [
            f"{side} for {joined(who, 3)}" for side, who in (("better", better), ("worse", worse)) if who
        ]
        yield f"Against {record.reference}, the held-out {label} is {', and '.join(sides)}."
    else:
        yield f"No variant is shown to differ from {record.reference} in held-out {label}."
    held = {each.name: each.validation for each in validated if each.validation}
    scores = {name: sign * value for name, each in held.items() if (value := getattr(each, key)) is not None}
    if leaders := [name for name, score in scores.items() if score >= max(scores.values()) - 1e-12]:
        yield f"The best {_score(held[leaders[0]])}, from {joined(leaders, 3)}."
    for side, direction in (("better", -1), ("worse", 1)):
        if who := _clear(validated, "log_loss", direction):
            yield f"The log loss is {side} than that of {record.reference} for {joined(who, 3)}."
    yield "A difference counts if its 95% interval excludes zero, unadjusted for multiple comparisons."


def _clear(variants: list[Variant], key: str, sign: int) -> list[str]:
    """Those whose interval lies wholly on one side of zero."""
    return [
        variant.name
        for variant in variants
        if (gap := variant.differences.get(key)) and all(sign * bound > 1e-12 for bound in gap.interval)
    ]


def _reach(record: Contest) -> Iterator[str]:
    shares = {each.name: each.reached_best for each in record.variants if each.reached_best is not None}
    if shares:
        most = max(shares.values())
        leaders = joined([name for name, share in shares.items() if share == most], 2)
        yield f"The best known model was reached most often ({percent(most)}) by {leaders}."
