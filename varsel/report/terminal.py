"""The one-screen summaries of a selection and a comparison."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from varsel.model.comparison import Contest, Variant
from varsel.model.formula import Rule
from varsel.model.phrases import counted, joined
from varsel.model.result import Data, Model, Performance, Selection
from varsel.report.text import fixed, p_value, percent, significant, visible, weighted_sum, with_interval

_MODELS_SHOWN = 14
_LONGEST_RULE = 300  # characters, in the table of models


def line(text: str, style: str = "") -> Text:
    return Text(visible(text), style)


def grid(columns: Sequence[str], rows: Iterable[Sequence[str]], *, left: Sequence[int] = (0,)) -> Table:
    """Columns with nothing in them are dropped. Those in `left` hold text, which may wrap."""
    cells = list(rows)
    kept = [place for place in range(len(columns)) if any(row[place] not in ("", "–") for row in cells)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place in kept:
        text = place in left
        table.add_column(
            line(columns[place]), justify="left" if text else "right", no_wrap=not text, overflow="fold"
        )
    for row in cells:
        table.add_row(*(line(row[place]) for place in kept), style="bold" if row[0].startswith("*") else None)
    return table


def summary(record: Selection | Contest) -> RenderableType:
    return Group(*(_selection(record) if isinstance(record, Selection) else _comparison(record)))


def as_text(record: Selection | Contest) -> str:
    console = Console(file=(text := io.StringIO()), width=100, color_system=None, force_jupyter=False)
    console.print(summary(record), *(line(f"Note: {notice}") for notice in record.notices), sep="\n")
    return "\n".join(row.rstrip() for row in text.getvalue().splitlines())


def _names(names: Sequence[str], limit: int = 12) -> str:
    return joined(names, limit, ", ")


def _cohort(data: Data) -> Iterator[RenderableType]:
    outcome = (
        f"{data.events:,} with {data.outcome} = {data.event}" if data.events else f"continuous {data.outcome}"
    )
    yield line(
        f"{counted(data.rows, 'patient')}, {outcome}; {counted(len(data.candidates), 'candidate')}", "bold"
    )
    reasons = defaultdict(list)
    for name, reason in data.left_out.items():
        reasons[reason.split(" (")[0].split(",")[0].split(" of '")[0]].append(name)
    if reasons:
        yield line(
            "Left out: " + "; ".join(f"{_names(names, 4)} ({reason})" for reason, names in reasons.items())
        )


def _selection(record: Selection) -> Iterator[RenderableType]:
    yield from _update(record)
    yield from _cohort(record.data)
    effort = f"{record.search.fits:,} fits in {record.search.seconds:.1f} s"
    yield line(f"Method {record.method.name}, penalty {weighted_sum(record.method.fitness)}: {effort}")
    yield ""
    yield _models(record)
    yield ""
    yield from _selected(record)
    yield ""
    yield _performance(record)
    if record.near_ties:
        rivals = [rival.rule or " + ".join(rival.variables) for rival in record.near_ties]
        if len(rivals[0]) < _LONGEST_RULE:
            yield line(
                f"Nearly as good: {rivals[0]}" + (f"; and {len(rivals) - 1} more" if rivals[1:] else "")
            )


def _update(record: Selection) -> Iterator[RenderableType]:
    if record.update and (new := record.update.new_patients):
        figures = (
            f"mean absolute error {significant(new.absolute_error)}"
            if new.events is None
            else f"balanced accuracy {fixed(new.balanced_accuracy)}, sensitivity {fixed(new.sensitivity)}, "
            f"specificity {fixed(new.specificity)}"
        )
        yield line(f"The previous rule on {counted(new.rows, 'new patient')}: {figures}", "bold")
        yield line(f"  {record.update.previous_rule}")
        yield ""


def _models(record: Selection) -> Table:
    def row(model: Model) -> list[str]:
        agreed = f"{model.restarts_agreeing}/{model.restarts} runs" if model.restarts else "no"
        text = (
            _names(model.variables) if model.rule is None or len(model.rule) > _LONGEST_RULE else model.rule
        )
        return [
            f"{'* ' if model.order == record.selected.order else ''}{model.order}",
            fixed(model.fitness, 4 if abs(model.fitness or 0) < 10 else 2),
            fixed(model.auc),
            fixed(model.held_out_auc),
            fixed(model.ranking),
            "yes" if model.proven else agreed,
            text,
        ]

    shown = [
        m
        for place, m in enumerate(record.models)
        if place < _MODELS_SHOWN or m.order == record.selected.order
    ]
    heads = ["Order", "Penalty", "AUC", "Held out", "Ranking", "Proven", "Best model"]
    return grid(heads, map(row, shown), left=(6,))


def _selected(record: Selection) -> Iterator[RenderableType]:
    model, formula = record.selected, record.selected.formula
    if model.order == 0:
        yield line("Selected: no variable. None is shown to help predict the outcome.", "bold")
        if record.data.events:
            yield line(f"Every patient's risk is {percent(record.data.events / record.data.rows, 1)}.")
    elif isinstance(formula, Rule):
        yield from _rule(model, formula)
    else:
        yield line(f"Selected: {_names(model.variables)}", "bold")
        yield line(formula.text)
        if formula.shrinkage < 1:
            yield line(f"The formula is shrunk by {formula.shrinkage:.2f}; the odds ratios are not.", "dim")
        yield ""
        yield _odds_ratios(record, {term.name: term.variable for term in formula.terms})
        firth = "Firth's fit. " if model.estimator == "firth" else ""
        yield line(f"{firth}Intervals and p-values are not adjusted for selection.", "dim")


def _odds_ratios(record: Selection, variables: dict[str, str]) -> Table:
    rows = [
        [
            term,
            significant(each.odds_ratio),
            " to ".join(map(significant, each.interval)),
            p_value(each.p),
            percent(record.stability.get(variables[term])),
        ]
        for term, each in record.selected.coefficients.items()
        if term in variables
    ]
    return grid(["Term", "Odds ratio", "95% interval", "p", "Stability"], rows)


def _rule(model: Model, rule: Rule) -> Iterator[RenderableType]:
    yield line(f"Selected: {rule.text}", "bold")
    if sides := model.sides:
        binary = sides.sensitivity is not None
        for side, patients, value in (
            ("true", sides.patients_true, rule.if_true),
            ("false", sides.patients_false, rule.if_false),
        ):
            outlook = f"risk {percent(value, 1)}" if binary else f"median {significant(value, 4)}"
            yield line(f"  Where {side}: {outlook}, {counted(patients, 'patient')}")
    yield line(
        'AND binds tighter than OR. A missing value fails a condition unless it says "missing".', "dim"
    )


def _performance(record: Selection) -> Table:
    def column(each: Performance | None) -> list[str]:
        if each is None:
            return ["–"] * len(labels)
        plain = each.balanced_accuracy, each.sensitivity, each.specificity, each.log_loss, each.brier
        calibration = (
            fixed(each.calibration_slope, 2),
            fixed(each.calibration_intercept, 2).replace("-0.00", "0.00"),
        )
        interval = None if each is record.apparent else each.auc_interval
        return [
            with_interval(each.auc, interval),
            *map(fixed, plain),
            *calibration,
            fixed(each.absolute_error),
        ]

    labels = [
        *("AUC", "Balanced accuracy", "Sensitivity", "Specificity", "Log loss", "Brier score"),
        *("Calibration slope", "Calibration intercept", "Mean absolute error"),
    ]
    validation = record.validation
    validated = f"Validated ({validation.folds}x{validation.repeats})" if validation else ""
    rows = zip(labels, column(record.apparent), column(validation), column(record.external), strict=True)
    return grid(
        ["Performance", "Apparent", validated, "External"], [row for row in rows if {*row[1:]} != {"–"}]
    )


def _comparison(record: Contest) -> Iterator[RenderableType]:
    yield from _cohort(record.data)
    variants = [variant for variant in record.variants if variant.method]
    if validation := next((variant.validation for variant in variants if variant.validation), None):
        yield ""
        yield line(f"Held out, on the same {validation.folds}x{validation.repeats} folds", "bold")
        heads = ["Variant", "AUC (95% interval)", "Log loss", "Slope", "Abs. error", "Size", "Stability"]
        yield grid(heads, filter(None, map(_held_out, variants)))
    if paired := [variant for variant in variants if variant.differences]:
        yield ""
        yield line(f"Paired differences from {record.reference} (95% interval)", "bold")
        yield grid(["Variant", "AUC", "Log loss", "Absolute error"], map(_differences, paired))
    yield ""
    yield line(f"On the whole cohort, {counted(record.repeats, 'run')} each", "bold")
    rows = [
        [
            each.name,
            f"{each.fits or 0:,.0f}",
            fixed(each.seconds, 2),
            percent(each.reached_best),
            "(chosen by validation)" if each.size is None else _names(each.selected, 6) or "no variable",
        ]
        for each in variants
    ]
    yield grid(["Variant", "Fits", "CPU s", "Reached best", "Selected"], rows, left=(0, 4))


def _held_out(variant: Variant) -> list[str] | None:
    if not (held := variant.validation):
        return None
    figures = fixed(held.log_loss, 4), fixed(held.calibration_slope, 2), fixed(held.absolute_error)
    return [
        variant.name,
        with_interval(held.auc, held.auc_interval),
        *figures,
        fixed(variant.size, 1),
        fixed(variant.stability, 2),
    ]


def _differences(variant: Variant) -> list[str]:
    gaps = (variant.differences.get(figure) for figure in ("auc", "log_loss", "absolute_error"))
    return [variant.name, *(with_interval(gap.mean, gap.interval) if gap else "–" for gap in gaps)]
