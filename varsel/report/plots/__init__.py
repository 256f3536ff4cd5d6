"""The plots of a result, as matplotlib figures. The page embeds the same ones."""

from matplotlib.figure import Figure

from varsel.model.comparison import Contest
from varsel.model.result import Selection
from varsel.report.plots import comparison, performance, search, variables
from varsel.report.plots.canvas import Plot, styled


def figures(record: Selection | Contest) -> dict[str, Figure]:
    return {name: plot.figure for name, plot in draw(record).items()}


def draw(record: Selection | Contest) -> dict[str, Plot]:
    """By name, without those that would be empty."""
    with styled():
        plots = _selection(record) if isinstance(record, Selection) else _comparison(record)
    return {name: plot for name, plot in plots.items() if plot}


def _selection(record: Selection) -> dict[str, Plot | None]:
    internal = record.validation or (record.apparent if record.selected.order else None)
    return {
        "odds_ratios": variables.odds_ratios(record),
        "penalty_by_generation": search.by_generation(record),
        "penalty_by_order": search.by_order(record),
        "event_rates": variables.event_rates(record),
        **performance.curves(internal, "Cross-validated" if record.validation else "Apparent"),
        "stability": variables.stability(record),
        "risk": variables.risk(record),
        **performance.curves(record.external, "External", prefix="external_"),
    }


def _comparison(record: Contest) -> dict[str, Plot | None]:
    return {
        "differences": comparison.differences(record),
        "penalty_by_order": comparison.by_order(record),
        "reached_best": comparison.reached_best(record),
    }
