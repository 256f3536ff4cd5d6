"""The models that the search found."""

from collections.abc import Iterator

from varsel.model.phrases import joined
from varsel.model.result import Selection
from varsel.report.fit import coefficient_note
from varsel.report.tables.table import (
    Column,
    Row,
    Table,
    bounded,
    fields,
    number,
    penalty,
    words,
)
from varsel.report.text import measured, p_value, percent, significant, weighted_sum, with_minus

_LONGEST_RULE = 300  # characters; a longer one is shown by its variables
_FIGURES = ("auc", "deviance", "absolute_error", "held_out_auc", "held_out_loss", "ranking")


def _model_text(row: Row) -> str:
    short = row["rule"] and len(row["rule"]) <= _LONGEST_RULE
    return row["rule"] if short else joined(row["variables"], last=", ") or "No variable"


def _found(row: Row) -> str:
    agreed = f"{row['restarts_agreeing']} of {row['restarts']} runs" if row["restarts"] else "no"
    return "yes" if row["proven"] else agreed


def by_order(record: Selection) -> Table:
    models = {model.order: model for model in [*record.models, record.selected]}
    rows = [
        {"order": order, "selected": order == record.selected.order, "penalty": model.fitness}
        | fields(
            model, "variables", "rule", *_FIGURES, "proven", "restarts", "restarts_agreeing", "estimator"
        )
        for order, model in sorted(models.items())
    ]
    binary = record.data.events is not None
    columns = [
        number("order", "Order", str),
        Column("Best model", _model_text, numeric=False),
        number("penalty", "Penalty", penalty),
        number("ranking", "Ranking score"),
        number("auc", "Apparent AUC"),
        number("absolute_error", "Apparent error", measured),
        number("held_out_auc", "Held-out AUC"),
        number(
            "held_out_loss", *(("Held-out log loss", penalty) if binary else ("Held-out error", measured))
        ),
        Column("Proven best", _found),
    ]
    return Table("The best model of each order.", rows, columns, _order_note(record), limit=25)


def _order_note(record: Selection) -> str:
    notes = [
        f"The selected model is in bold. Penalty: {weighted_sum(record.method.fitness)}; lower is better."
    ]
    if any(model.ranking is not None for model in record.models):
        notes.append("The ranking score is the method's own, by which it chose the order.")
    if any(model.held_out_loss is not None for model in record.models):
        notes.append(
            "Held-out figures repeat the search in each fold, but are not adjusted for the choice of order."
        )
    if any(model.restarts and not model.proven for model in record.models):
        notes.append("Where a model is not proven best, the runs that ended at it are counted.")
    return " ".join(notes)


def near_ties(record: Selection) -> Table:
    return Table(
        "Models of the selected order that are nearly as good.",
        [fields(rival, "variables", "rule") | {"penalty": rival.fitness} for rival in record.near_ties],
        [Column("Model", _model_text, numeric=False), number("penalty", "Penalty", penalty)],
        limit=5,
    )


def _term_rows(record: Selection) -> Iterator[Row]:
    model, formula = record.selected, record.selected.formula
    factors = {spec.name: spec.levels for spec in formula.inputs if spec.levels}
    terms = {term.name: term for term in formula.terms} if formula.form == "logistic" else {}
    for name, fit in list(model.coefficients.items())[1:]:  # after the intercept
        variable, level = (terms[name].variable, terms[name].level) if name in terms else ("", None)
        levels = factors.get(variable, [])
        yield {
            "term": name,
            "reference": levels[0] if levels else None,
            **fields(fit, "estimate", "se"),
            **bounded("odds_ratio", fit.odds_ratio, fit.interval),
            "p": fit.p,
            "joint_p": model.p_values.get(variable) if len(levels) > 2 and level == levels[1] else None,
            "stability": record.stability.get(variable),
        }


def odds_ratios(record: Selection) -> Table:
    columns = [
        words("term", "Term"),
        words("reference", "Against"),
        Column("Coefficient (SE)", _coefficient),
        Column("Odds ratio (95% interval)", _odds_ratio),
        number("p", "p", p_value),
        number("joint_p", "Joint p", p_value),
        number("stability", "Stability", percent),
    ]
    scale = "compares true with false" if record.selected.rule else "of a numeric variable is for one unit"
    note = (
        f"The odds ratio {scale}. Intervals and p-values are not adjusted for selection. "
        f"{coefficient_note(record.selected)}"
    )
    return Table("Odds ratios of the selected model.", list(_term_rows(record)), columns, note.strip(), 200)


def _odds_ratio(row: Row) -> str:
    """None is a ratio that overflowed, and is shown as infinite."""
    ratio, low, high = (significant(row[f"odds_ratio{end}"]) for end in ("", "_low", "_high"))
    return with_minus(f"{ratio} ({low} to {high})")


def _coefficient(row: Row) -> str:
    value, error = (f"{row[key]:#.3g}".removesuffix(".") for key in ("estimate", "se"))
    return with_minus(f"{value} ({error})")
