"""A table as the user gave it: named columns, each typed when it is first needed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, Protocol

from varsel.model.arrays import Floats, Ints
from varsel.model.errors import InputError, suggest

_PLAIN_NUMBER = re.compile(r"([+-]?)(?=\.?[0-9])0*([0-9]*)(?:\.([0-9]*?)0*)?")


@dataclass(frozen=True)
class Column:
    """`values` holds numbers, or for levels and dates indices into `levels`. NaN is missing."""

    name: str
    kind: Literal["number", "level", "date"]
    values: Floats
    levels: tuple[str, ...] = ()


class RawColumn(Protocol):
    """The cells of one column before they are typed."""

    def typed(self, name: str, as_levels: bool, notify: Callable[[str], None]) -> Column: ...

    def texts(self) -> list[str | None]: ...

    def take(self, rows: Ints) -> "RawColumn": ...


def label_key(text: str) -> str:
    """The key under which two spellings of a name or level are the same.

    >>> label_key(" Stage  II") == label_key("stage ii"), label_key("2.0")
    (True, '2')
    """
    return shortest_spelling(unicodedata.normalize("NFC", " ".join(text.split())).casefold())


def shortest_spelling(text: str) -> str:
    """A plain number without idle zeros, and other text as it is. Long identifiers lose no digit."""
    if not (number := _PLAIN_NUMBER.fullmatch(text)):
        return text
    sign, whole, fraction = number.groups()
    size = (whole or "0") + (f".{fraction}" if fraction else "")
    return f"-{size}" if sign == "-" and size != "0" else size


class Table:
    """Columns by name. Typing waits for `column`, so that a fault in an unused column stops nothing."""

    def __init__(
        self, source: str, columns: dict[str, RawColumn], row_numbers: Ints, notices: Iterable[str] = ()
    ) -> None:
        self.source = source
        self.raw_columns = columns
        self.row_numbers = row_numbers
        self.names = tuple(columns)
        self.rows = len(row_numbers)
        self.notices = list(notices)
        self._spellings: dict[str, list[str]] = {}
        for name in self.names:
            self._spellings.setdefault(label_key(name), []).append(name)

    def __repr__(self) -> str:
        return f"<Table of {self.rows} rows and {len(self.names)} columns from {self.source}>"

    def __contains__(self, name: str) -> bool:
        return label_key(name) in self._spellings

    def find(self, name: str) -> str:
        """The table's own spelling of `name`."""
        if name.strip() in self.raw_columns:
            return name.strip()
        found = self._spellings.get(label_key(name), [])
        if not found:
            raise InputError(f"There is no column '{name}' in {self.source}.{self._hint(name)}")
        if len(found) > 1:
            raise InputError(f"'{name}' could be any of {listed(found)} in {self.source}. Spell it exactly.")
        return found[0]

    def match(self, patterns: Iterable[str]) -> list[str]:
        """The columns that full names or shell patterns pick out, in the order asked for."""
        return list(dict.fromkeys(name for pattern in patterns for name in self._matching(pattern)))

    def column(self, name: str, *, as_levels: bool = False) -> Column:
        """The typed column. With `as_levels`, any column is a factor."""
        name = self.find(name)
        return self.raw_columns[name].typed(name, as_levels, self._notify)

    def texts(self, name: str) -> list[str | None]:
        """The cells as written, with None for missing: for identifiers, whose leading zeros matter."""
        return self.raw_columns[self.find(name)].texts()

    def take(self, rows: Ints) -> "Table":
        columns = {name: column.take(rows) for name, column in self.raw_columns.items()}
        return Table(self.source, columns, self.row_numbers[rows], self.notices)

    def locate(self, row: int) -> str:
        """Where the user finds the row that has index `row` here."""
        return f"row {self.row_numbers[row]}"

    def _matching(self, pattern: str) -> list[str]:
        if pattern in self or not set(pattern) & set("*?["):
            return [self.find(pattern)]
        folded = pattern.strip().casefold()
        # Brackets are more often a unit, as in "V* [%]", than a set of characters.
        for reading in (folded.replace("[", "[[]"), folded):
            if found := [name for name in self.names if fnmatchcase(name.casefold(), reading)]:
                return found
        raise InputError(f"No column of {self.source} matches '{pattern}'.{self._hint(pattern)}")

    def _hint(self, name: str) -> str:
        return suggest(name, self.names) or f" Its columns are {listed(self.names)}."

    def _notify(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)


def listed(names: Sequence[str], limit: int = 8) -> str:
    """The first few names, quoted, for a message."""
    return _abridged([f"'{name}'" for name in names[:limit]], len(names))


def listed_rows(numbers: Sequence[int] | Ints, limit: int = 8) -> str:
    """The first few row numbers, for a message."""
    noun = "row" if len(numbers) == 1 else "rows"
    return f"{noun} {_abridged([str(number) for number in numbers[:limit]], len(numbers))}"


def _abridged(shown: list[str], total: int) -> str:
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")
