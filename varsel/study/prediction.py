"""Applying a selected model to other patients."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from varsel.data.inputs import match_inputs, refuse_infinite
from varsel.data.outcome import Outcome, read_measurement, read_same_events
from varsel.data.reading import read_table
from varsel.data.table import Table
from varsel.model.arrays import Flags
from varsel.model.errors import InputError
from varsel.model.formula import Formula, Logistic, Rule
from varsel.model.result import Data, Performance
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


def read_same_outcome(table: Table, trained: Data) -> Outcome:
    if trained.outcome not in table:
        raise InputError(f"{table.source} has no outcome column '{trained.outcome}'.")
    if trained.event is not None:
        return read_same_events(table, trained.outcome, trained.event, trained.non_events)
    outcome = read_measurement(table, trained.outcome)
    refuse_infinite(table, outcome.name, outcome.values)
    return outcome


def assess_on(formula: Formula, table: Table, outcome: Outcome, rows: Flags) -> tuple[Performance, list[str]]:
    known = rows & ~np.isnan(outcome.values)
    if not known.any():
        raise InputError(f"No row of {table.source} has an outcome.")
    matched = match_inputs(table.take(np.flatnonzero(known)), formula.inputs)
    predictions = Predictions.of(
        formula, matched.values, outcome.values[known], continuous=outcome.event is None
    )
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
