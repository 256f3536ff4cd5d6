"""Matching other patients' columns to the inputs of a formula."""

from dataclasses import dataclass, field

import numpy as np

from varsel.data.cohort import observed, recode
from varsel.data.table import Column, Table, label_key, listed, listed_rows
from varsel.model.arrays import Flags, Floats
from varsel.model.errors import InputError, suggest
from varsel.model.formula import Input
from varsel.model.phrases import joined

_ENOUGH_TO_COMPARE = 10  # rows from which a spread or a majority means something


@dataclass
class Matched:
    values: dict[str, Floats] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    remarks: dict[str, Flags] = field(default_factory=dict)  # a remark -> the rows it is about


def refuse_infinite(table: Table, name: str, values: Floats) -> None:
    if (rows := np.flatnonzero(np.isinf(values) | (np.abs(values) > 1e150))).size:
        where = listed_rows(table.row_numbers[rows])
        raise InputError(
            f"'{name}' has an infinite value in {where}. Correct it, leave it blank, or --exclude the column."
        )


def read_variable(table: Table, name: str, *, as_levels: bool) -> Column:
    """A column that must be used. A date becomes days since 1970."""
    column = table.column(name, as_levels=as_levels)
    if column.kind != "date":
        return column
    import pandas as pd  # workers never need it

    dates = pd.to_datetime(list(column.levels), format="ISO8601", errors="coerce", utc=True)
    if dates.isna().any():
        raise InputError(f"To use the dates in '{name}' as a variable, write them as YYYY-MM-DD.")
    days = (dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return Column(column.name, "number", recode(column.values, np.asarray(days)))


def encode(spec: Input, column: Column) -> Floats:
    """The column's values as a formula reads them. A level that the formula never saw becomes missing."""
    if not spec.levels:
        return column.values
    positions = {label_key(level): place for place, level in enumerate(spec.levels)}
    levels = column.levels or ("0", "1")  # rules see a 0/1 flag as a factor
    return recode(column.values, np.array([positions.get(label_key(level), np.nan) for level in levels]))


def match_inputs(table: Table, inputs: list[Input]) -> Matched:
    if absent := [spec.name for spec in inputs if spec.name not in table]:
        hint = suggest(absent[0], table.names)
        raise InputError(f"The model needs {listed(absent)}, which {table.source} does not have.{hint}")
    matched, gapped = Matched(), []
    for spec in inputs:
        column = read_variable(table, spec.name, as_levels=bool(spec.levels))
        if column.levels and not spec.levels:
            raise InputError(
                f"'{spec.name}' was a number when the model was trained, but is text in {table.source}."
            )
        refuse_infinite(table, spec.name, column.values)
        matched.values[spec.name] = encode(spec, column)
        if (gaps := np.isnan(column.values)).any():
            matched.remarks[f"{spec.name} missing"] = gaps
            gapped.append(f"'{spec.name}' in {gaps.sum():,}")
        (_check_levels if spec.levels else _check_range)(spec, column, matched)
    if gapped:
        treatment = "treated as the rule states" if inputs[0].fill is None else "imputed as in training"
        matched.notices.append(
            f"Missing values were {treatment}: {joined(gapped, 6)} of {table.rows:,} rows."
        )
    return matched


def _check_levels(spec: Input, column: Column, matched: Matched) -> None:
    unseen = np.isnan(matched.values[spec.name]) & ~np.isnan(column.values)
    if not unseen.any():
        return
    levels = [column.levels[int(code)] for code in np.unique(column.values[unseen])]
    problem = (
        f"'{spec.name}' has the unseen level {listed(levels, 4)} in {unseen.sum():,} of {len(unseen):,} rows"
    )
    if 2 * unseen.sum() > len(observed(column)):
        raise InputError(f"{problem}. Recode it to the levels that the model knows: {listed(spec.levels)}.")
    matched.notices.append(f"{problem}, treated as missing. The model knows {listed(spec.levels)}.")
    matched.remarks[f"{spec.name} unseen level, treated as missing"] = unseen


def _check_range(spec: Input, column: Column, matched: Matched) -> None:
    values = observed(column)
    if spec.low is None or spec.high is None or spec.mean is None or not spec.sd or not len(values):
        return
    margin = (spec.high - spec.low) / 2 or 1.0
    far = (column.values < spec.low - margin) | (column.values > spec.high + margin)
    if far.any():
        matched.remarks[f"{spec.name} far outside the training range"] = far
    outside = np.mean((values < spec.low) | (values > spec.high))
    moved = abs(values.mean() - spec.mean) > spec.sd or outside > 0.25
    shrunk = 0 < values.std() < spec.sd / 10
    if far.mean() > 0.02 or (len(values) >= _ENOUGH_TO_COMPARE and (moved or shrunk)):
        low, high = np.percentile(values, [1, 99])
        matched.notices.append(
            f"'{spec.name}' has a shifted range: {low:.4g} to {high:.4g} here, "
            f"{spec.low:.4g} to {spec.high:.4g} in training. Check its units and coding."
        )
