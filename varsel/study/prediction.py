"""Applying a selected model to other patients."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from varsel.data.inputs import match_inputs, refuse_infinite
from varsel.data.outcome import Outcome, is_usual_event, read_events, read_measurement
from varsel.data.reading import read_table
from varsel.data.table import Table, label_key
from varsel.model.arrays import Flags
from varsel.model.errors import InputError
from varsel.model.formula import Formula, Logistic, Rule
from varsel.model.result import Performance
from varsel.model.settings import refuse_unknown
from varsel.study.metrics import Predictions, assess


def predict(formula: Formula, table: Table, *, continuous: bool) -> tuple[pd.DataFrame, list[str]]:
    """A row for each of the table's, and what the user should know about them."""
    matched = match_inputs(table, formula.inputs)
    columns: dict[str, object] = {"row": np.arange(1, table.rows + 1)}
    columns["prediction" if continuous else "probability"] = formula.predict(matched.values, table.rows)
    if isinstance(formula, Rule):
        columns["rule"] = formula.holds(matched.values, table.rows).astype(int)
    notes = np.full(table.rows, "", object)
    for remark, rows in matched.remarks.items():
        notes[rows] += f"; {remark}"
    columns["note"] = [note[2:] for note in notes]
    return pd.DataFrame(columns), [*table.notices, *matched.notices]


def read_same_outcome(table: Table, name: str, event: str | None) -> Outcome:
    """The outcome of other patients. Another usual coding, such as yes for 1, is understood."""
    if name not in table:
        raise InputError(f"{table.source} has no outcome column '{name}'.")
    if event is None:
        outcome = read_measurement(table, name)
        refuse_infinite(table, name, outcome.values)
        return outcome
    recoded = is_usual_event(event) and label_key(event) not in map(
        label_key, table.column(name, as_levels=True).levels
    )
    return read_events(table, name, None if recoded else event)


def assess_on(formula: Formula, table: Table, outcome: Outcome, rows: Flags) -> tuple[Performance, list[str]]:
    matched = match_inputs(table, formula.inputs)
    known = rows & ~np.isnan(outcome.values)
    values = {name: column[known] for name, column in matched.values.items()}
    predictions = Predictions.of(formula, values, outcome.values[known], continuous=outcome.event is None)
    unknown = int(rows.sum() - known.sum())
    notices = [f"{unknown:,} rows have no outcome and are not scored."] if unknown else []
    return assess([predictions], null=not formula.inputs), [*notices, *matched.notices]


def constraint(formula: Logistic, variable: str, risk: float, others: Mapping[str, float | str]) -> float:
    """The value of a continuous variable at which the formula gives `risk`."""
    inputs = {spec.name: spec for spec in formula.inputs}
    refuse_unknown([variable, *others], list(inputs), "variable of the selected model")
    slope = next(term.coefficient for term in formula.terms if term.variable == variable)
    if inputs[variable].levels or not slope or not 0 < risk < 1:
        raise InputError(
            "A constraint needs a continuous variable with an effect, and a risk between 0 and 1."
        )
    given = pd.DataFrame([dict.fromkeys(inputs, np.nan) | dict(others) | {variable: 0.0}])
    at_zero = formula.log_odds(match_inputs(read_table(given), formula.inputs).values, 1)[0]
    return float((np.log(risk / (1 - risk)) - at_zero) / slope)
