"""How people write missing values, numbers and dates in a cell."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

from varsel.data.table import shortest_spelling

Cell: TypeAlias = str | int | float
"""Text, or a number that a workbook or a frame stored as one."""

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "?", ".", "nan", "nat", "null", "<na>", "\\n"}
    | {"#n/a", "#na", "#null!", "#nv", "#n/d", "#n/b"}  # spreadsheets translate #N/A
)

_TYPOGRAPHY = str.maketrans("−–\u00a0\u202f\u2009’０１２３４５６７８９．－", "--   '0123456789.-")


def _number_pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    plain = rf"(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:e[+-]?\d+)?"
    return re.compile(rf"[+-]?(?:{plain}|(?:{grouped})(?:[{mark}]\d*)?|inf|infinity)", re.I | re.A)


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}

_UNIT = re.compile(
    r"(?<=[\d.,])\s*(%|[€$£]|°[CF]?|c?Gy|cc|[cm]m[23²³]?|mmHg|bpm|[kmµμ]?g|[dm]?l|(?:year|month|week|day|hour)s?"
    r"|yrs?|min|[a-zµμ]+/[a-z]+[2²]?)$|^([€$£])\s*",
    re.I,
)

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
_YEAR = r"(?:\d\d|[12]\d{3})"
_DATE = (
    rf"[12]\d{{3}}[-/.][01]?\d[-/.]{_DAY}|{_DAY}[-/.] ?{_DAY}[-/.] ?{_YEAR}"
    rf"|(?:19|20)\d\d[-/][01]\d|[01]?\d/(?:19|20)\d\d"
    rf"|{_DAY}[-/. ]*{_MONTH}(?:[-/, ]*{_YEAR})?|{_MONTH}[-/ ](?:{_DAY}[-/, ]+)?{_YEAR}"
    rf"|[12]\d{{3}}[-/ ]{_MONTH}[-/ ]{_DAY}"
)
_TIME = r"[0-2]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt|[+-]\d\d:?(?:\d\d)?))?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_MOMENT = re.compile(rf"{_WEEKDAY}(?:{_DATE})(?:[t, :]+{_TIME})?|{_TIME}", re.I)


def is_missing(cell: Cell) -> bool:
    return cell.strip().casefold() in MISSING if isinstance(cell, str) else cell != cell


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def is_date(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_MOMENT.fullmatch(cell.strip()))


def is_number(cell: Cell) -> bool:
    """Whether the cell is a number under either decimal mark."""
    return to_number(cell, ".") is not None or to_number(cell, ",") is not None


def to_number(cell: Cell, mark: str) -> float | None:
    """The cell's value if `mark` is the decimal mark, or None if it is then no number."""
    if not isinstance(cell, str):
        return float(cell)
    text = cell.strip().removeprefix("'").translate(_TYPOGRAPHY)
    return float(text.translate(_TO_PYTHON[mark])) if _NUMBER[mark].fullmatch(text) else None


def marks_shown(cells: Iterable[Cell]) -> Counter[str]:
    """How many cells prove each decimal mark: 1,5 and 0.125 prove one, while 1,234 and 12 do not."""
    shown: Counter[str] = Counter()
    for cell in cells:
        if isinstance(cell, str) and ("." in cell or "," in cell):
            fitting = [mark for mark in ".," if to_number(cell, mark) is not None]
            if len(fitting) == 1:
                shown[fitting[0]] += 1
    return shown


def split_unit(cell: Cell) -> tuple[Cell, str]:
    """'60 Gy' as ('60', 'Gy'). Any other cell comes back whole, with an empty unit."""
    if isinstance(cell, str) and (unit := _UNIT.search(text := cell.strip())):
        amount = text[: unit.start()] + text[unit.end() :]
        if is_number(amount):
            return amount, unit[1] or unit[2]
    return cell, ""


def to_text(cell: Cell) -> str:
    """The cell as a name, a level or an identifier."""
    if isinstance(cell, str):
        return " ".join(cell.replace("\ufeff", "").replace("\u200b", "").split())
    return shortest_spelling(repr(cell))
