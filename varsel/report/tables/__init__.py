"""The tables of a result. The page prints them, and the frames hold their rows."""

from varsel.model.comparison import Contest
from varsel.model.result import Selection
from varsel.report.tables import cohort, comparison, evidence, models
from varsel.report.tables.table import Table


def tabulate(record: Selection | Contest) -> dict[str, Table]:
    """By name, without those that have no rows."""
    tables = _selection(record) if isinstance(record, Selection) else _comparison(record)
    return {name: table for name, table in tables.items() if table.rows}


def _selection(record: Selection) -> dict[str, Table]:
    return {
        "cohort": cohort.candidates(record.data, record.selected.variables),
        "left_out": cohort.left_out(record.data),
        "sample_size": cohort.sample_size(record),
        "models": models.by_order(record),
        "near_ties": models.near_ties(record),
        "odds_ratios": models.odds_ratios(record),
        "event_rates": evidence.event_rates(record),
        "performance": evidence.performance(record),
        "stability": evidence.stability(record),
        "families": evidence.families(record),
        "resampled_models": evidence.resampled_models(record),
    }


def _comparison(record: Contest) -> dict[str, Table]:
    return {
        "held_out": comparison.held_out(record),
        "differences": comparison.differences(record),
        "searches": comparison.searches(record),
        "models": comparison.by_order(record),
        "settings": comparison.settings(record),
        "cohort": cohort.candidates(record.data),
        "left_out": cohort.left_out(record.data),
    }
