"""The tables of a result as pandas frames, with numbers in full."""

import pandas as pd

from varsel.model.comparison import Contest
from varsel.model.result import Selection
from varsel.report.tables import tabulate
from varsel.report.tables.comparison import TIDY_COLUMNS, tidy_rows, variant_row
from varsel.report.tables.table import Row

_COUNTS = ("repeat", "fold", "order", "patients", "missing", "restarts", "restarts_agreeing")
_TEXT = ("level", "reference", "rule", "estimator", "error", "method")  # those that may be empty throughout


def tables(record: Selection | Contest) -> dict[str, pd.DataFrame]:
    frames = {name: _frame(table.rows) for name, table in tabulate(record).items()}
    if isinstance(record, Selection):
        return frames
    tidy = [dict.fromkeys(TIDY_COLUMNS) | row for variant in record.variants for row in tidy_rows(variant)]
    return {
        "variants": _frame([variant_row(variant) for variant in record.variants]),
        "tidy": _frame(tidy).reindex(columns=TIDY_COLUMNS),
        **frames,
    }


def _frame(rows: list[Row]) -> pd.DataFrame:
    """Lists of names are joined, and a figure that is not defined is NaN."""
    frame = pd.DataFrame(
        [
            {key: ", ".join(cell) if isinstance(cell, list) else cell for key, cell in row.items()}
            for row in rows
        ]
    )
    empty = {name: "float64" for name in frame if name not in _TEXT and frame[name].isna().all()}
    return frame.astype(empty | {name: "Int64" for name in frame if name in _COUNTS})
