"""The models that the search found."""

from varsel.model.result import Coefficient, Selection
from varsel.report.fit import coefficient_note
from varsel.report.tables.table import (
    Column,
    Row,
    Table,
    bounded,
    estimate,
    fields,
    number,
    penalty,
    words,
)
from varsel.report.text import listed, measured, p_value, percent, significant, weighted_sum

_LONGEST_RULE = 300  # characters; a longer one is shown by its variables
_FIGURES = ("auc", "deviance", "absolute_error", "held_out_auc", "held_out_loss", "ranking")


def _model_text(row: Row) -> str:
    short = row["rule"] and len(row["rule"]) <= _LONGEST_RULE
    return row["rule"] if short else listed(row["variables"]) or "No variable"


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


def odds_ratios(record: Selection) -> Table:
    model, formula = record.selected, record.selected.formula
    references = {spec.name: spec.levels[0] for spec in formula.inputs if spec.levels}
    terms = {term.name: term for term in formula.terms} if formula.form == "logistic" else {}

    def row(name: str, fit: Coefficient) -> Row:
        variable = terms[name].variable if name in terms else ""
        return {
            "term": name,
            "reference": references.get(variable),
            **fields(fit, "estimate", "se"),
            **bounded("odds_ratio", fit.odds_ratio, fit.interval),
            "p": fit.p,
            "joint_p": model.p_values.get(variable)
            if sum(t.variable == variable for t in terms.values()) > 1
            else None,
            "stability": record.stability.get(variable),
        }

    columns = [
        words("term", "Term"),
        words("reference", "Against"),
        Column("Coefficient (SE)", _coefficient),
        estimate("odds_ratio", "Odds ratio (95% interval)", significant),
        number("p", "p", p_value),
        number("joint_p", "Joint p", p_value),
        number("stability", "Stability", percent),
    ]
    rows = [row(name, fit) for name, fit in model.coefficients.items() if name != "Intercept"]
    scale = (
        "Odds ratios are for one unit of a numeric variable." if terms else "The rule true, against false."
    )
    note = f"{scale} Intervals and p-values are not adjusted for selection. {coefficient_note(model)}"
    return Table("Odds ratios of the selected model.", rows, columns, note.strip(), limit=200)


def _coefficient(row: Row) -> str:
    return (
        f"{row['estimate']:#.3g} ({row['se']:#.3g})".replace("-", "−").replace(". ", " ").replace(".)", ")")
    )
