"""What predicts: a logistic formula or a rule, in the table's own names and units."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from varsel.model.arrays import Flags, Floats

Values: TypeAlias = Mapping[str, Floats]
"""For each input, its numbers or the positions of its levels in `Input.levels`. NaN is missing."""


_CONFUSING = re.compile(r'[,{}"<>=]|^\(|\b(AND|OR|or|in|is)\b|^(?i:missing|present|never)$')


class Stored(BaseModel):
    """Data that strict JSON can hold."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class Input(Stored):
    """A variable as the training patients had it."""

    name: str
    levels: list[str] = []  # of a factor, the reference first
    fill: float | None = None  # what stands in for a missing value: a number, or a position in `levels`
    flag: bool = False  # a number that was only ever 0 or 1
    low: float | None = None  # the 1st and 99th percentiles
    high: float | None = None
    mean: float | None = None
    sd: float | None = None


class Term(Stored):
    variable: str
    level: str | None = None
    coefficient: float

    @property
    def name(self) -> str:
        if self.level is None:
            return '"Intercept"' if self.variable == "Intercept" else self.variable
        return f"{self.variable}[{self.level}]"


class Logistic(Stored):
    """risk = 1 / (1 + exp(-(intercept + sum of terms)))"""

    form: Literal["logistic"] = "logistic"
    inputs: list[Input]
    intercept: float
    terms: list[Term]
    shrinkage: float = 1.0  # already applied to the terms

    def log_odds(self, values: Values, rows: int) -> Floats:
        inputs = {spec.name: spec for spec in self.inputs}
        total = np.full(rows, self.intercept)
        for term in self.terms:
            spec, given = inputs[term.variable], values[term.variable]
            filled = np.where(np.isnan(given), spec.fill or 0.0, given)
            total += term.coefficient * (
                filled if term.level is None else filled == spec.levels.index(term.level)
            )
        return total

    def predict(self, values: Values, rows: int) -> Floats:
        return np.exp(-np.logaddexp(0, -self.log_odds(values, rows)))

    @property
    def text(self) -> str:
        terms = (
            f" {'-' if t.coefficient < 0 else '+'} {abs(t.coefficient):.6g} × {t.name}" for t in self.terms
        )
        return f"logit(risk) = {self.intercept:.6g}{''.join(terms)}"


class Condition(Stored):
    """True of a patient who has one of the levels, or a value in one of the ranges."""

    variable: str
    levels: list[str] = []
    ranges: list[tuple[float | None, float | None]] = []  # from the first up to but not including the second
    missing: bool = False  # whether it is also true of a patient with no value

    def holds(self, values: Floats, levels: list[str]) -> Flags:
        met = np.isin(values, [levels.index(level) for level in self.levels]) | (
            np.isnan(values) & self.missing
        )
        for low, high in self.ranges:
            met |= (values >= (-np.inf if low is None else low)) & (
                values < (np.inf if high is None else high)
            )
        return met

    @property
    def text(self) -> str:
        name, parts = _plain(self.variable), [self._range_text(*bounds) for bounds in self.ranges]
        if self.levels:
            listed = ", ".join(map(_plain, self.levels))
            parts.append(f"{name} = {listed}" if len(self.levels) == 1 else f"{name} in {{{listed}}}")
        if self.missing:
            parts.append("missing" if parts else f"{name} is missing")
        return parts[0] if len(parts) == 1 else f"({' or '.join(parts)})"

    def _range_text(self, low: float | None, high: float | None) -> str:
        name = _plain(self.variable)
        if low is None:
            return f"{name} is present" if high is None else f"{name} < {exact(high)}"
        if high is None:
            return f"{name} >= {exact(low)}"
        return f"{exact(low)} <= {name} < {exact(high)}"


class Rule(Stored):
    """True where all the conditions of any one alternative hold."""

    form: Literal["rule"] = "rule"
    inputs: list[Input]
    alternatives: list[list[Condition]]
    if_true: float  # the risk, or the median of a continuous outcome
    if_false: float

    def holds(self, values: Values, rows: int) -> Flags:
        levels = {spec.name: spec.levels for spec in self.inputs}
        met = np.zeros(rows, bool)
        for conditions in self.alternatives:
            met |= np.all(
                [each.holds(values[each.variable], levels[each.variable]) for each in conditions], axis=0
            )
        return met

    def predict(self, values: Values, rows: int) -> Floats:
        return np.where(self.holds(values, rows), self.if_true, self.if_false)

    @property
    def text(self) -> str:
        joined = (" AND ".join(condition.text for condition in each) for each in self.alternatives)
        return " OR ".join(joined) or "never"


Formula: TypeAlias = Annotated[Logistic | Rule, Field(discriminator="form")]


def exact(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")


def _plain(text: str) -> str:
    """A name or level, in quotation marks if it could be read as part of a rule's own wording."""
    return json.dumps(text, ensure_ascii=False) if _CONFUSING.search(text) else text
