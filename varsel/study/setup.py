"""From a table and the settings to a job, refusing early whatever cannot work."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from varsel.data.assembly import Assembly, assemble
from varsel.data.cohort import Cohort, correlations, observed
from varsel.data.join import join_tables
from varsel.data.outcome import Outcome, is_measurement, read_events, read_measurement
from varsel.data.reading import read_table
from varsel.data.table import Table, listed
from varsel.model.arrays import Flags, Ints
from varsel.model.errors import InputError
from varsel.model.settings import Settings
from varsel.plugin.contracts import BaselineTraits, read_traits
from varsel.plugin.registry import Registry
from varsel.study.job import Job
from varsel.study.method import EVOLUTION_SETTINGS, Method, Resolver

_HIGHEST_ORDER = {"subset": 12, "rule": 6, "any": 200}  # by default


@dataclass(frozen=True)
class Study:
    settings: Settings
    table: Table
    outcome: Outcome
    assembly: Assembly
    job: Job
    notices: list[str]


def load_table(source: Any, settings: Settings) -> Table:
    table = read_table(source, sheet=settings.sheet, decimal=settings.decimal)
    if (settings.join is None) != (settings.on is None):
        raise InputError("--join names a second table, and --on the identifier that both have. Give both.")
    if settings.on is not None:
        table, notices = join_tables(table, read_table(settings.join), settings.on)
        table.notices += [notice for notice in notices if notice not in table.notices]
    return table


def set_up(
    table: Table,
    settings: Settings,
    registry: Registry,
    *,
    last: int | None = None,
    known: dict[str, Assembly] | None = None,
) -> Study:
    """`last` keeps only that many final rows. `known` lets a comparison's variants share cohorts."""
    resolver = Resolver(settings, registry)
    outcome = read_outcome(table, settings, resolver)
    method = resolver.method(continuous=outcome.event is None)
    known = {} if known is None else known
    key = repr(
        (settings.candidates, settings.exclude, settings.force, settings.categorical, settings.reference)
    )
    if key not in known:
        known[key] = assemble(table, outcome, settings, imputing=method.form == "subset", last=last)
    assembly = known[key]
    job, notices = plan_job(table, assembly, settings, method)
    return Study(settings, table, outcome, assembly, job, [*registry.broken, *assembly.notices, *notices])


def read_outcome(table: Table, settings: Settings, resolver: Resolver) -> Outcome:
    if resolver.finds_rules and settings.event is None:
        fewest = 3 if resolver.needs_measurement else None
        if is_measurement(table, settings.outcome, at_least=fewest):
            return read_measurement(table, settings.outcome)
    return read_events(table, settings.outcome, settings.event)


def plan_job(table: Table, assembly: Assembly, settings: Settings, method: Method) -> tuple[Job, list[str]]:
    cohort = assembly.cohort
    for name in (wanted := table.match(settings.force)):
        if name in assembly.left_out:
            raise InputError(
                f"--force matches '{name}', which is left out ({assembly.left_out[name]}). Name it in full."
            )
    forced = _among(cohort, wanted)
    groups, notices = _exclusive_groups(table, cohort, settings, forced)
    orders = _orders(cohort, settings, method, int(forced.sum()), notices)
    job = Job(cohort, method, orders, forced, groups, (settings.seed,))
    if forced.any():
        _check_forced(job, capped=settings.max_correlation is not None)
    if ignored := [
        name for name in EVOLUTION_SETTINGS if method.baseline and getattr(settings, name) is not None
    ]:
        notices.append(f"'{method.name}' is not evolutionary, so it ignores {listed(ignored)}.")
    return job, notices


def _among(cohort: Cohort, names: list[str]) -> Flags:
    chosen = set(names)
    return np.array([name in chosen for name in cohort.names])


def _exclusive_groups(
    table: Table, cohort: Cohort, settings: Settings, forced: Flags
) -> tuple[Ints, list[str]]:
    groups, notices, names = np.zeros(len(forced), np.int64), [], np.array(cohort.names)
    for bit, patterns in enumerate(settings.at_most_one):
        members = _among(cohort, table.match(patterns))
        if (members & forced).sum() > 1:
            raise InputError(
                f"{listed(names[members & forced].tolist())} are forced, but --at-most-one allows one."
            )
        groups[members] |= 1 << bit
        shown = sorted(
            names[members].tolist(), key=len, reverse=True
        )  # a stray match tends to be the longest
        notices.append(f"A model holds at most one of these {members.sum()}: {listed(shown, 6)}.")
    return groups, notices


def _orders(
    cohort: Cohort, settings: Settings, method: Method, forced: int, notices: list[str]
) -> tuple[int, ...]:
    count = len(cohort.variables)
    if method.engine and method.engine.traits.orders == "ignored":
        if settings.orders:
            notices.append(
                f"The encoding '{method.engine.encoding_name}' uses every variable, so it ignores --orders."
            )
        return tuple(range(1, count + 1))
    most = count if method.form == "subset" else 40
    if settings.orders is None:
        if read_traits(method.baseline, BaselineTraits).any_order:
            highest = min(_HIGHEST_ORDER["any"], cohort.rarer)
        else:
            highest = min(_HIGHEST_ORDER[method.form], max(cohort.rarer // 3, 1))
        return tuple(range(max(forced, 1), min(max(highest, forced + 1), most) + 1))
    orders = tuple(order for order in settings.orders if forced <= order <= min(most, len(cohort) - 2))
    limits = f"with {count} candidates, {forced} forced and {len(cohort):,} patients"
    if not orders:
        raise InputError(
            f"None of the orders asked for is possible {limits}. Forced variables count in the order."
        )
    if len(orders) < len(settings.orders):
        notices.append(f"Only orders {orders[0]} to {orders[-1]} are possible {limits}.")
    return orders


def _check_forced(job: Job, *, capped: bool) -> None:
    """A method's own correlation cap yields to forced variables; one that the user set does not."""
    variables = [
        variable for variable, forced in zip(job.cohort.variables, job.forced, strict=True) if forced
    ]
    for variable in variables:
        if len(np.unique(observed(variable))) < 2:
            raise InputError(f"'{variable.name}' is forced, but is the same for every patient.")
    if capped:
        strengths = correlations(variables) - np.eye(len(variables))
        if strengths.max() > job.method.max_correlation and job.method.max_correlation < 1:
            a, b = (variables[index].name for index in np.unravel_index(strengths.argmax(), strengths.shape))
            raise InputError(
                f"'{a}' and '{b}' are both forced, but their correlation of {strengths.max():.2f} is above "
                f"--max-correlation {job.method.max_correlation:g}."
            )
