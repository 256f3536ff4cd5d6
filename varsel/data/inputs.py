"""Matching other patients' columns to the inputs of a formula."""

from dataclasses import dataclass, field

import numpy as np

from varsel.data.cohort import observed, recode
from varsel.data.table import Column, Table, label_key, listed, listed_rows
from varsel.model.arrays import Flags, Floats
from varsel.model.errors import InputError, suggest
from varsel.model.formula import Input
from varsel.model.phrases import joined

_FLAGS = (("0", "1"), ("false", "true"), ("no", "yes"))
_RAISED = {raised for _, raised in _FLAGS}
_ENOUGH_TO_COMPARE = 10  # rows from which a spread or a majority means something


@dataclass
class Matched:
    values: dict[str, Floats] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)  # the notices about unseen levels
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
    if not spec.levels and not column.levels:
        return column.values
    # Rules see a 0/1 flag as a factor, and a flag may come back as yes and no.
    known, given = (
        [label_key(level) for level in each or ("0", "1")] for each in (spec.levels, column.levels)
    )
    if any({*known} <= {*pair} for pair in _FLAGS) and any({*given} <= {*pair} for pair in _FLAGS):
        known, given = ([str(int(key in _RAISED)) for key in keys] for keys in (known, given))
    positions = {key: place for place, key in enumerate(known)}
    return recode(column.values, np.array([positions.get(key, np.nan) for key in given]))


def match_inputs(table: Table, inputs: list[Input], *, lenient: bool = False) -> Matched:
    """A column of mostly unseen levels is refused, as it was probably recoded, unless `lenient`."""
    if absent := [spec.name for spec in inputs if spec.name not in table]:
        hint = suggest(absent[0], table.names)
        raise InputError(f"The model needs {listed(absent)}, which {table.source} does not have.{hint}")
    matched, gapped = Matched(), []
    for spec in inputs:
        column = read_variable(table, spec.name, as_levels=bool(spec.levels))
        if column.levels and not spec.levels and not spec.flag:
            raise InputError(
                f"'{spec.name}' was a number when the model was trained, but is text in {table.source}."
            )
        refuse_infinite(table, spec.name, column.values)
        matched.values[spec.name] = encode(spec, column)
        if (gaps := np.isnan(column.values)).any():
            matched.remarks[f"{spec.name} missing"] = gaps
            gapped.append(f"'{spec.name}' in {gaps.sum():,}")
        if column.levels:
            _check_levels(spec, column, matched, lenient)
        else:
            _check_range(spec, column, matched)
    if gapped:
        treatment = "treated as the rule states" if inputs[0].fill is None else "imputed as in training"
        matched.notices.append(
            f"Missing values were {treatment}: {joined(gapped, 6)} of {table.rows:,} rows."
        )
    return matched


def _check_levels(spec: Input, column: Column, matched: Matched, lenient: bool) -> None:
    unseen = np.isnan(matched.values[spec.name]) & ~np.isnan(column.values)
    if not unseen.any():
        return
    levels = [column.levels[int(code)] for code in np.unique(column.values[unseen])]
    problem = (
        f"'{spec.name}' has the unseen level {listed(levels, 4)} in {unseen.sum():,} of {len(unseen):,} rows"
    )
    known = listed(spec.levels or ("0", "1"))
    if 2 * unseen.sum() > len(observed(column)) and not lenient:
        raise InputError(f"{problem}. Recode it to the levels that the model knows: {known}.")
    matched.unseen.append(f"{problem}, treated as missing. The model knows {known}.")
    matched.notices.append(matched.unseen[-1])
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
