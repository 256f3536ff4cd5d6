"""A table: rows of plain values, and how a page shows them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from varsel.model.phrases import joined
from varsel.report.text import fixed, with_minus

Row: TypeAlias = dict[str, Any]
_BLANK = ("", "–")


class Column(NamedTuple):
    heading: str
    cell: Callable[[Row], str]
    numeric: bool = True


class Printed(NamedTuple):
    columns: list[Column]
    rows: list[tuple[Row, list[str]]]  # each with its cells
    omitted: int


class Table(NamedTuple):
    title: str
    rows: list[Row]
    columns: Sequence[Column]
    note: str = ""
    limit: int = 40  # rows on a page; a selected row is always there
    heads_groups: bool = False  # whether the first column is printed only where it changes

    def printed(self) -> Printed:
        """Columns with nothing in them are dropped."""
        end = self._end()
        rows = self.rows[:end] + [row for row in self.rows[end:] if row.get("selected")]
        columns = [column for column in self.columns if any(column.cell(row) not in _BLANK for row in rows)]
        cells = [[column.cell(row) for column in columns] for row in rows]
        for place in range(len(cells) - 1, 0, -1) if self.heads_groups else ():
            if cells[place][0] == cells[place - 1][0]:
                cells[place][0] = ""
        return Printed(columns, list(zip(rows, cells, strict=True)), len(self.rows) - len(rows))

    def _end(self) -> int:
        """The limit, or a little later so as to finish a group."""
        end, group = self.limit, self.columns[0].cell
        last = min(len(self.rows), 2 * self.limit) if self.heads_groups else 0
        while end < last and group(self.rows[end]) == group(self.rows[end - 1]):
            end += 1
        return end


def words(key: str, heading: str) -> Column:
    return Column(heading, lambda row: row[key] or "", numeric=False)


def names(key: str, heading: str, limit: int = 12) -> Column:
    return Column(heading, lambda row: joined(row[key], limit, ", "), numeric=False)


def number(key: str, heading: str, show: Callable[[Any], str] = fixed) -> Column:
    return Column(heading, lambda row: "" if row.get(key) is None else with_minus(show(row[key])))


def estimate(key: str, heading: str, show: Callable[[Any], str] = fixed) -> Column:
    """A number, with the interval that `bounded` put beside it."""

    def cell(row: Row) -> str:
        value, low, high = (row.get(key + end) for end in ("", "_low", "_high"))
        if low is None:
            return "" if value is None else with_minus(show(value))
        return with_minus(f"{show(value)} ({show(low)} to {show(high)})")

    return Column(heading, cell)


def bounded(key: str, value: float | None, interval: tuple[float | None, float | None] | None) -> Row:
    low, high = interval or (None, None)
    return {key: value, f"{key}_low": low, f"{key}_high": high}


def fields(source: object, *keys: str) -> Row:
    """Attributes by name; all None where there is no source."""
    return {key: None if source is None else getattr(source, key) for key in keys}


def penalty(value: float) -> str:
    return fixed(value, 4 if abs(value) < 10 else 2)


def rate(share: float) -> str:
    return f"{100 * share:.1f}"
