"""Who was studied, and with which columns."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from varsel.model.result import Data, Selection, Variable
from varsel.report.tables.table import Column, Row, Table, bounded, estimate, names, number, words
from varsel.report.text import measured, whole


def candidates(data: Data, first: Sequence[str] = ()) -> Table:
    rows = [
        row
        for name in dict.fromkeys([*first, *data.candidates])
        for row in _summary(name, data.variables[name])
    ]

    def patients(row: Row) -> str:
        return "" if row["level"] is None else f"{row['patients']:,} ({row['patients'] / data.rows:.1%})"

    columns = [
        words("variable", "Variable"),
        words("level", "Level"),
        Column("Patients", patients),
        Column("Median (quartiles)", _quartiles),
        number("missing", "Missing", whole),
    ]
    title = "The candidate variables" + (", with the selected ones first." if first else ".")
    return Table(title, rows, columns, limit=30, heads_groups=True)


def _summary(name: str, variable: Variable) -> Iterator[Row]:
    low, median, high = variable.quartiles or (None, None, None)
    for place, (level, patients) in enumerate(variable.levels.items() or [(None, None)]):
        yield {
            "variable": name,
            "level": level,
            "patients": patients,
            **bounded("median", median, (low, high)),
            "missing": None if place else variable.missing,
        }


def _quartiles(row: Row) -> str:
    """All three with the decimals that give the largest three digits, or none if they are whole."""
    if row["median"] is None:
        return ""
    values = row["median"], row["median_low"], row["median_high"]
    largest = max(map(abs, values))
    decimals = 0 if all(value % 1 == 0 for value in values) else max(2 - math.floor(math.log10(largest)), 0)
    show = measured if decimals > 6 or largest >= 1e9 else f"{{:,.{decimals}f}}".format
    return estimate("median", "", show).cell(row)


def left_out(data: Data) -> Table:
    reasons = defaultdict(list)
    for name, reason in data.left_out.items():
        reasons[reason].append(name)
    rows: list[Row] = [
        {"reason": reason, "count": len(columns), "columns": columns}
        for reason, columns in sorted(reasons.items(), key=lambda item: -len(item[1]))
    ]
    columns = [names("columns", "Columns"), words("reason", "Reason")]
    return Table("Columns that were left out.", rows, columns, limit=15)


def sample_size(record: Selection) -> Table:
    if not (size := record.sample_size):
        return Table("", [], [])
    needs = {
        "Shrinkage of at most 10%": size.for_shrinkage,
        "Optimism of at most 0.05 in Nagelkerke's R²": size.for_optimism,
        "Overall risk within 5 percentage points": size.for_overall_risk,
    }
    return Table(
        "Sample size by the criteria of Riley et al. (2019).",
        [{"criterion": criterion, "patients": patients} for criterion, patients in needs.items()],
        [words("criterion", "Criterion"), number("patients", "Patients needed", whole)],
        f"For {size.parameters:,} candidate parameters and the {size.r_squared_source} Cox–Snell R² of "
        f"{size.r_squared:.3f}. The cohort has {record.data.rows:,} patients, and "
        f"{size.events_per_parameter:,.2f} with the rarer outcome for each parameter.",
    )
