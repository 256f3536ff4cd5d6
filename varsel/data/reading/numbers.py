"""Reads the cells of a numeric column, or says which cell cannot be read and why."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from varsel.data.reading.spelling import Cell, is_number, marks_shown, split_unit, to_number, to_text
from varsel.model.errors import InputError

_MARK_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class DecimalMark:
    """A table's decimal mark, if known, and whether the user stated it or its cells prove it."""

    mark: str | None
    stated: bool = False
    proven: bool = False


def find_decimal_mark(stated: str | None, sample: Iterable[Cell], usual: str | None = ".") -> DecimalMark:
    if stated:
        return DecimalMark(stated, stated=True)
    shown = marks_shown(sample)
    return DecimalMark(shown.most_common(1)[0][0], proven=True) if shown else DecimalMark(usual)


def to_numbers(
    name: str,
    cells: list[Cell],
    decimal: DecimalMark,
    place: Callable[[Cell], str],
    notify: Callable[[str], None],
) -> dict[Cell, float]:
    """The value of each distinct cell. `place` says where a cell first occurs."""

    def refusal(cell: Cell, reason: str) -> InputError:
        return InputError(f"Column '{name}' has '{to_text(cell)[:40]}' in {place(cell)}, {reason}")

    amounts, unit = _without_shared_unit(cells)
    if strays := [cell for cell in cells if not is_number(amounts[cell])]:
        raise refusal(strays[0], _stray_reason(name, len(strays) - 1))
    mark, is_certain = _column_mark(amounts.values(), decimal)
    values = {}
    for cell, amount in amounts.items():
        if (value := to_number(amount, mark)) is None:
            raise refusal(cell, _other_mark_reason(name, mark, decimal.stated))
        if not is_certain and _is_doubtful(amount, decimal):
            if not decimal.proven:
                raise refusal(cell, _AMBIGUOUS)
            notify(_thousands_notice(name, mark))
        values[cell] = value
    if unit:
        notify(f"'{name}' was read as numbers, without the '{unit}' in each cell.")
    return values


def _without_shared_unit(cells: list[Cell]) -> tuple[dict[Cell, Cell], str]:
    if cells and (unit := split_unit(cells[0])[1]):
        parts = {cell: split_unit(cell) for cell in cells}
        if all(own.rstrip("s") == unit.rstrip("s") for _, own in parts.values()):
            return {cell: amount for cell, (amount, _) in parts.items()}, unit
    return {cell: cell for cell in cells}, ""


def _column_mark(amounts: Iterable[Cell], decimal: DecimalMark) -> tuple[str, bool]:
    if decimal.stated and decimal.mark:
        return decimal.mark, True
    shown = marks_shown(amounts)
    # Among decimal points, "1,2" is as likely a list of two codes as a number.
    if shown and not (decimal.proven and decimal.mark == "."):
        return shown.most_common(1)[0][0], True
    return decimal.mark or ".", bool(shown)


def _is_doubtful(amount: Cell, decimal: DecimalMark) -> bool:
    """Whether the cell reads like 1,234 or 1.234, with a separator that is not the table's decimal mark."""
    readings = to_number(amount, "."), to_number(amount, ",")
    if None in readings or readings[0] == readings[1]:
        return False
    return decimal.mark is None or decimal.mark not in str(amount)


_AMBIGUOUS = (
    "which could be a number with decimals or with a thousands separator. "
    "State the decimal mark with --decimal . or --decimal ,"
)


def _stray_reason(name: str, others: int) -> str:
    more = f" (and {others:,} other such value{'s' * (others > 1)})" if others else ""
    return (
        f"which is not a number{more}. Correct it or empty the cell. A candidate can instead be left out "
        f"with --exclude '{name}', or read as categories with --categorical '{name}'."
    )


def _other_mark_reason(name: str, mark: str, stated: bool) -> str:
    evidence = "--decimal asks for" if stated else "other numbers have"
    return (
        f"but {evidence} a decimal {_MARK_NAMES[mark]}. Write all numbers with one decimal mark; "
        f"or, if the values are categories, pass --categorical '{name}'."
    )


def _thousands_notice(name: str, mark: str) -> str:
    separator = "," if mark == "." else "."
    return (
        f"In '{name}', numbers like 1{separator}234 were read as 1234, "
        f"because other columns have a decimal {_MARK_NAMES[mark]}."
    )
