"""From scikit-learn's X, y and groups to a table."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from varsel.data.inputs import match_inputs
from varsel.data.reading import read_table
from varsel.data.table import Table, label_key
from varsel.model.arrays import Flags
from varsel.model.errors import InputError
from varsel.model.formula import Formula, Values


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and (isinstance(X, pd.DataFrame) or hasattr(X, "to_pandas"))


def read_features(estimator: Any, X: Any, *, reset: bool) -> pd.DataFrame:
    """X under the estimator's feature names, or x0, x1 and so on. Text and categories keep their types."""
    if is_frame(X):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        frame = X if isinstance(X, pd.DataFrame) else X.to_pandas()
    else:
        frame = _from_array(
            validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
        )
    names = getattr(estimator, "feature_names_in_", [f"x{place}" for place in range(frame.shape[1])])
    frame = frame.set_axis(list(names), axis=1).reset_index(drop=True).infer_objects()
    kinds = dict(frame.dtypes.items())
    if any(kind.kind == "c" for kind in kinds.values()):
        raise InputError("Complex data not supported.")
    # A table would read single precision through its text, which is slow.
    narrow = {name: float for name, kind in kinds.items() if kind in ("float16", "float32")}
    return frame.astype(narrow) if narrow else frame


def _from_array(array: Any) -> pd.DataFrame:
    if array.dtype != object:
        return pd.DataFrame(array.astype(float) if array.dtype.kind in "fb" else array)
    for kind in {*map(type, array.flat)}:
        if not issubclass(kind, str | Real | np.bool_ | type(None) | type(pd.NA)):
            raise TypeError(
                f"Each value of the X argument must be a string or a number, not {kind.__name__}."
            )
    return pd.DataFrame(array)


def read_labels(y: Any) -> Any:
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    if (kind := type_of_target(labels, input_name="y")) != "binary":
        raise InputError(f"Only binary classification is supported. The type of the target is {kind}.")
    return labels


def two_classes(labels: Any) -> Any:
    if len(classes := np.unique(labels)) < 2:
        raise InputError("y has only one class. A model needs patients with and without the event.")
    return classes


@dataclass(frozen=True)
class Patients:
    """Features, with an outcome of 0 and 1 and perhaps groups, in columns whose names no feature has."""

    frame: pd.DataFrame
    outcome: str
    group: str | None

    @classmethod
    def of(cls, features: pd.DataFrame, events: Flags, groups: Any) -> "Patients":
        check_consistent_length(features, events, groups)
        outcome, group = _unused("outcome", features.columns), _unused("group", features.columns)
        added = {outcome: events.astype(int)} | ({} if groups is None else {group: column_or_1d(groups)})
        frame = pd.concat([features, pd.DataFrame(added)], axis=1)
        return cls(frame, outcome, None if groups is None else group)

    @property
    def rarer(self) -> int:
        events = int(self.frame[self.outcome].sum())
        return min(events, len(self.frame) - events)

    def after(self, earlier: "Patients") -> "Patients":
        if earlier.group != self.group:
            raise InputError("Give `groups` with every batch of patients, or with none.")
        frame = pd.concat([earlier.frame, self.frame], ignore_index=True)
        factors = self.frame.select_dtypes("category").columns  # unequal categories lose the type
        return Patients(frame.astype(dict.fromkeys(factors, "category")), self.outcome, self.group)

    def last(self, count: int | None) -> "Patients":
        return Patients(self.frame.tail(count).copy(), self.outcome, self.group) if count else self

    def candidates(self, table: Table) -> list[str]:
        """A column named in full is spared the screens. Text and constants are left to the pattern."""
        chosen = [
            name
            for name, kind in zip(table.names, self.frame.dtypes, strict=True)
            if (kind.kind in "biuf" or kind.name == "category") and name not in (self.outcome, self.group)
        ]
        return [*(name for name in chosen if _varies(table, name)), "*"]


def _varies(table: Table, name: str) -> bool:
    values = table.column(name).values
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def _unused(name: str, taken: Iterable[str]) -> str:
    keys = set(map(label_key, taken))
    while name in keys:
        name += "_"
    return name


def formula_values(formula: Formula, features: pd.DataFrame) -> Values:
    """What the formula reads. A level that it never saw counts as missing, however many have it."""
    matched = match_inputs(read_table(features), formula.inputs, lenient=True)
    for notice in matched.unseen:
        warnings.warn(notice, stacklevel=4)
    return matched.values


def support_of(formula: Formula, table: Table, features: int) -> Flags:
    """Which of the table's first columns, the features, the formula reads."""
    return np.isin(table.names[:features], [spec.name for spec in formula.inputs])
