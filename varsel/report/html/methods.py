"""The methods paragraphs. Each sentence is there only if the run did what it says."""

import re
from collections.abc import Iterator
from typing import Any

from varsel.model.comparison import Contest
from varsel.model.phrases import counted, joined
from varsel.model.result import Data, Method, Selection, Validation
from varsel.report.fit import coefficient_note, written_settings
from varsel.report.text import weighted_sum


def paragraphs(record: Selection | Contest) -> list[str]:
    if isinstance(record, Contest):
        parts = [_comparison(record)]
    else:
        parts = [_selection(record), _assessment(record)]
    return [text for part in [*parts, _provenance(record)] if (text := " ".join(filter(None, part)))]


def cohort(data: Data) -> str:
    outcome = (
        f"with the continuous outcome {data.outcome}"
        if data.events is None
        else f"of whom {data.events:,} ({data.events / data.rows:.1%}) had {data.outcome} = {data.event}"
    )
    unused = data.table_rows - data.rows
    return (
        f"The cohort had {counted(data.rows, 'patient')}, {outcome}, and "
        f"{counted(len(data.candidates), 'candidate variable')}."
    ) + (f" Of the table's {data.table_rows:,} rows, {unused:,} went unused." if unused else "")


def _selection(record: Selection) -> Iterator[str]:
    method, rules = record.method, record.selected.formula.form == "rule"
    yield cohort(record.data)
    yield _missing(record.data, method, rules=rules)
    kind, unit = ("Boolean rules", "condition") if rules else ("Logistic models", "variable")
    yield (
        f"{kind} of {_span(method.orders)} {unit}{'' if method.orders == [1] else 's'} were searched with "
        f"the method “{method.name}”{_aside(method)}. They were scored by the penalty "
        f"{weighted_sum(method.fitness)}, in which each criterion is written so that lower is better."
    )
    yield from (f"“{name}”: {text.rstrip('.')}." for name, text in method.criteria.items() if text)
    if options := written_settings({"options": method.settings.get("options", {})}):
        yield f"The options were {joined([f'{key} = {value}' for key, value in options.items()], 30)}."
    if record.update:
        window = f", on the last {record.update.window:,} rows" if record.update.window else ""
        yield f"The search went on from the population saved by an earlier run{window}."
    if record.search.generations:
        yield _evolution(method.settings)
    yield from _constraints(method.settings)
    yield from _ending(record)


def _ending(record: Selection) -> Iterator[str]:
    yield f"The search of the whole cohort made {counted(record.search.fits, 'fit')}."
    if proven := [model.order for model in record.models if model.proven]:
        orders = f"order{'s' if proven[1:] else ''} {_span(proven)}"
        every = len(proven) == len(record.models) > 1
        yield f"The model was proven best under this penalty at {'every order' if every else orders}."
    if record.partial:
        yield "The run was interrupted, so the selected order is provisional."
    elif len(record.method.orders) > 1 or record.selected.order not in record.method.orders:
        yield f"The order was chosen by this criterion: {_as_clause(record.method.choice)}."


def _as_clause(sentence: str) -> str:
    """A plugin's description, to stand inside a sentence. An author or an acronym keeps its capital."""
    return re.sub(r"^[A-Z][a-z]*\b(?!'s| et al)", lambda word: word[0].lower(), sentence.rstrip("."))


def _aside(method: Method) -> str:
    """A baseline's description. A pipeline's is untrue once a setting is overridden."""
    baseline = "encoding" not in method.settings
    return f" ({_as_clause(method.description)})" if baseline and method.description else ""


def _span(orders: list[int]) -> str:
    unbroken = len(orders) > 2 and orders[-1] - orders[0] == len(orders) - 1
    return f"{orders[0]} to {orders[-1]}" if unbroken else joined([str(order) for order in orders])


def _missing(data: Data, method: Method, *, rules: bool | None) -> str:
    """`rules` is None where the methods may be of both forms."""
    if method.settings.get("missing") == "drop":
        return "Patients with a missing value were left out."
    if not any(variable.missing for variable in data.variables.values()):
        return "No candidate had a missing value."
    imputed = "replaced by the median, or by the most common level"
    kept = "a missing value fails a condition unless the condition names it"
    if rules is None:
        return f"For logistic models, missing values were {imputed}; rules do not impute."
    return f"Nothing was imputed: {kept}." if rules else f"Missing values were {imputed}."


def _evolution(settings: dict[str, Any]) -> str:
    def rate(key: str) -> str:
        value = settings[key]
        return " to ".join(f"{each:.3g}" for each in (value if isinstance(value, list | tuple) else [value]))

    extras = [
        (settings.get("restarts") or 1) > 1 and f"up to {settings['restarts']} runs",
        settings.get("local_search") and "local search after each run",
        settings.get("patience") and f"a stop after {settings['patience']} generations without improvement",
        settings.get("sample") and f"at most {settings['sample']:,} patients sampled for each generation",
    ]
    parts = [
        f"{settings['encoding']} encoding",
        f"{settings['selector']} selection",
        f"a population of {settings['population']:,}",
        f"up to {counted(settings['generations'], 'generation')}",
        f"a crossover fraction of {rate('crossover_fraction')}",
        f"a mutation rate of {rate('mutation_rate')}",
        *(extra for extra in extras if isinstance(extra, str)),
    ]
    opening = (
        "Orders too large to enumerate were searched by" if settings.get("enumerate") else "The search was"
    )
    return f"{opening} a genetic algorithm with {joined(parts)}."


def _constraints(settings: dict[str, Any]) -> Iterator[str]:
    if forced := settings.get("force"):
        yield f"Every model had to include {joined(forced)}."
    for group in settings.get("at_most_one") or ():
        yield f"A model could hold at most one of {joined(group)}."
    if (cap := settings.get("max_correlation", 1)) < 1:
        yield f"Variables correlated above {cap:g} could not share a model."


def _assessment(record: Selection) -> Iterator[str]:
    model, settings = record.selected, record.method.settings
    if model.order and model.coefficients:
        yield (
            "Odds ratios have Wald intervals and p-values on the t distribution; neither is adjusted for "
            "selection."
        )
        yield coefficient_note(model)
    if record.validation:
        yield from _validation(record.validation, [record.method])
        if record.update:
            yield "Each fold's search started afresh, without the saved population."
    else:
        yield "Performance was not cross-validated."
    if any(each.held_out_loss is not None for each in record.models):
        yield "The held-out figures for each order are not adjusted for the choice among orders."
    if resampling := record.resampling:
        share = "two thirds" if round(resampling.fraction, 2) == 0.67 else f"{resampling.fraction:.0%}"
        yield (
            f"Stability is the share of {resampling.subsamples} subsamples, each of {share} of the patients, "
            f"in which a search at the selected order chose a variable{_budget([settings])}."
        )
    if external := record.external:
        interval = "; its AUC interval is DeLong's" if external.auc_interval else ""
        patients = counted(external.rows, "external patient")
        yield f"The final model was applied unchanged to {patients}{interval}."


def _budget(settings: list[dict[str, Any]]) -> str:
    budgeted = any((each.get("restarts") or 1) > 1 or each.get("local_search") for each in settings)
    return ", with a smaller budget for restarts and local search" if budgeted else ""


def _validation(validation: Validation, methods: list[Method]) -> Iterator[str]:
    settings = [method.settings for method in methods]
    scheme = [f"stratified {validation.folds}-fold cross-validation"]
    if validation.repeats > 1:
        scheme.append(f"repeated {validation.repeats} times")
    if group := settings[0].get("group"):
        scheme.append(f"keeping patients with the same {group} together")
    yield f"Performance was estimated by {', '.join(scheme)}."
    yield (
        "Each fold repeated any imputation and cuts, the whole search and the choice of order"
        f"{_budget(settings)}."
    )
    if any(each.get("shrink") for each in settings):
        yield "Where held-out predictions set a fold's order or shrinkage, they were the other folds'."
    if validation.auc is not None:
        yield (
            "The AUC and ROC curve were weighted means over folds; the interval has Nadeau and Bengio's "
            "correction for their overlap. The other measures pool the held-out predictions."
        )


def _comparison(record: Contest) -> Iterator[str]:
    methods = [variant.method for variant in record.variants if variant.method]
    yield cohort(record.data)
    if methods:
        yield _missing(record.data, methods[0], rules=None)
    yield (
        f"Each of {counted(len(record.variants), 'variant')} was given the same patients and seeds, and "
        f"{counted(record.repeats, 'run')} on the whole cohort."
    )
    if validation := next((variant.validation for variant in record.variants if variant.validation), None):
        yield from _validation(validation, methods)
    else:
        yield "Performance was not cross-validated."
    if any(variant.differences for variant in record.variants):
        yield (
            f"All variants shared the folds. Differences from {record.reference} were paired by fold, with "
            "Nadeau and Bengio's intervals, and are not adjusted for multiple comparisons."
        )


def _provenance(record: Selection | Contest) -> Iterator[str]:
    versions = [f"{name} {version}" for name, version in record.provenance.versions.items()]
    yield f"The analysis used {joined(versions, len(versions))}, with seed {record.provenance.seed}."
    yield f"The SHA-256 hash of the data used is {record.data.sha256}."
