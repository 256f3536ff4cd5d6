"""Going on from a saved population of rules, on a table with newer patients."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from varsel.data.table import Table, listed
from varsel.model.errors import InputError
from varsel.model.result import Selection, Update
from varsel.model.settings import Settings
from varsel.plugin.registry import Registry
from varsel.study.method import Method
from varsel.study.prediction import assess_on, read_same_outcome
from varsel.study.selection import Selecting
from varsel.study.setup import set_up

_PARTS = ("fitness", "encoding", "selector")  # a result holds only their names, so objects are given again
UPDATE_OPTIONS = (
    *("generations", "validate", "seed", "external", "sheet", "decimal", "join", "on"),
    *("plugins", "jobs", "cluster", "out", "overwrite"),
    *_PARTS,
)


def continued_settings(previous: Selection, given: Mapping[str, Any]) -> Settings:
    """The previous run's settings, with the few that may change on top."""
    if previous.population is None:
        raise InputError(
            "Only a result that holds a rule can be updated. Run `varsel select` on the new table."
        )
    if fixed := [name for name in given if name not in UPDATE_OPTIONS]:
        raise InputError(f"An update keeps the previous settings, so it does not take {listed(fixed)}.")
    method, known = previous.method, {field.name for field in fields(Settings)}
    own = {name: value for name, value in method.settings.items() if name in known}
    pipeline = {name: value for name, value in method.settings.items() if name not in known}
    own["options"] = {**own.get("options", {}), method.name: pipeline}
    own |= {"method": method.name, "fitness": method.fitness}
    return Settings.parse(own | dict(given))


def continue_on(
    previous: Selection, table: Table, settings: Settings, window: int | None, *, new_rows: int | None = None
) -> Selecting:
    """`new_rows` counts the last rows that the rule has not seen, if the table is not the whole history."""
    if window is not None and window < 1:
        raise InputError("--window is the number of most recent patients to keep, so it must be above zero.")
    outcome = read_same_outcome(table, previous.data)
    study = set_up(table, replace(settings, event=outcome.event), Registry(settings.plugins), last=window)
    _refuse_other_parts(previous, study.job.method)

    new = np.arange(table.rows) >= (table.rows - new_rows if new_rows else previous.data.table_rows)
    update = Update(previous_rule=previous.selected.formula.text, window=window, new_patients=None)
    if (new & ~np.isnan(outcome.values)).any():
        update.new_patients, notices = assess_on(previous.selected.formula, table, outcome, new)
        study.notices.extend(f"New patients: {notice}" for notice in notices)
    else:
        study.notices.append(
            f"The previous rule came from {previous.data.table_rows:,} rows, and the table adds no "
            "patient on whom to score it. It should be the whole history, oldest first."
        )
    return Selecting(study, previous.population, update)


def _refuse_other_parts(previous: Selection, method: Method) -> None:
    before = previous.method.settings | {"fitness": previous.method.fitness}
    now = method.settings() | {"fitness": method.fitness.weights}
    for part in _PARTS:
        if now[part] != before[part]:
            raise InputError(f"An update keeps the previous {part}, which was {before[part]!r}.")
