"""CSV in which the user's own text stays text, in a spreadsheet and in a terminal."""

import re
from typing import TYPE_CHECKING

from varsel.report.text import visible

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
# A spreadsheet that splits on semicolons starts a new cell after each one.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@])")


def to_csv(frame: "pd.DataFrame") -> str:
    """The frame without its index. Numbers are written in full, and missing values as empty cells."""
    safe = frame.reset_index(drop=True)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_as_text).to_numpy())
    return safe.to_csv(
        index=False, header=[str(_as_text(name)) for name in frame.columns], lineterminator="\n"
    )


def _as_text(value: object) -> object:
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    return _FORMULA_START.sub(r"\1'", visible(value))
