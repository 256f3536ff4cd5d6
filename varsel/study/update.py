"""Going on from a saved population of rules, on a table with newer patients."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from varsel.data.table import Table, label_key, listed
from varsel.model.candidates import Scale
from varsel.model.errors import InputError
from varsel.model.result import Selection, Update
from varsel.model.settings import Settings
from varsel.plugin.registry import Registry
from varsel.search.population import unpack_population
from varsel.study.method import Method
from varsel.study.prediction import assess_on, read_same_outcome
from varsel.study.selection import Selecting
from varsel.study.setup import Study, set_up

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
    own |= {"method": method.name, "fitness": method.fitness, "event": previous.data.event}
    return Settings.parse(own | same_variables(previous) | dict(given))


def same_variables(previous: Selection) -> dict[str, Any]:
    """The settings that give a table the variables of the saved rules, in their order."""
    factors = [name for name, variable in previous.data.variables.items() if variable.levels]
    return {
        "candidates": previous.data.candidates,
        "categorical": factors,
        "exclude": (),
        "reference": {},
        "orders": None,  # `continue_on` restores them: the genomes were made for them
    }


def continue_on(
    previous: Selection, table: Table, settings: Settings, window: int | None, *, new_rows: int | None = None
) -> Selecting:
    """`new_rows` counts the last rows that the rule has not seen, if the table is not the whole history."""
    if window is not None and window < 1:
        raise InputError("--window is the number of most recent patients to keep, so it must be above zero.")
    assert previous.population is not None
    study = set_up(table, settings, Registry(settings.plugins), last=window)
    _refuse_other_parts(previous, study.job.method)
    scales = previous.population.scales
    job = replace(study.job, scales=scales, orders=tuple(previous.method.orders))
    study = replace(study, job=job, notices=[*study.notices, *_unseen(study, scales)])

    new = np.arange(table.rows) >= (table.rows - new_rows if new_rows else previous.data.table_rows)
    if not new.any():
        new[-(window or table.rows) :] = True
        study.notices.append(
            f"The table is no longer than the {previous.data.table_rows:,} rows that the previous rule came "
            f"from, so that rule was scored on its last {new.sum():,} rows, some of which it may have seen."
        )
    outcome = read_same_outcome(table, previous.data.outcome, previous.data.event)
    scored = (new & ~np.isnan(outcome.values)).any()
    performance = assess_on(previous.selected.formula, table, outcome, new)[0] if scored else None
    update = Update(previous_rule=previous.selected.formula.text, window=window, new_patients=performance)
    return Selecting(study, unpack_population(previous.population), update)


def _refuse_other_parts(previous: Selection, method: Method) -> None:
    before = previous.method.settings | {"fitness": previous.method.fitness}
    now = method.settings() | {"fitness": method.fitness.weights}
    for part in _PARTS:
        if now[part] != before[part]:
            raise InputError(f"An update keeps the previous {part}, which was {before[part]!r}.")


def _unseen(study: Study, scales: list[Scale]) -> list[str]:
    notices = []
    for variable, scale in zip(study.job.cohort.variables, scales, strict=True):
        known = {label_key(level) for level in scale.levels}
        if unseen := [level for level in variable.levels if label_key(level) not in known]:
            notices.append(
                f"'{scale.name}' has the new level {listed(unseen)}, which the saved rules treat as missing. "
                "Run `varsel select` afresh to use it."
            )
    return notices
