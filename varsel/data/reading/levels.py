"""Turns the distinct cells of a factor into its levels."""

from collections import Counter
from collections.abc import Callable

from varsel.data.reading.spelling import Cell, to_number, to_text
from varsel.data.table import label_key, listed, shortest_spelling

_TRUTH = {"true": "True", "false": "False"}
_MOST_LEVELS_TO_QUOTE = 20
_FEWEST_ROWS_A_LEVEL_TO_QUOTE = 5


def to_levels(
    name: str, counts: dict[Cell, int], mark: str | None, notify: Callable[[str], None]
) -> tuple[dict[Cell, int], tuple[str, ...]]:
    """Each cell's index into the sorted levels, and those levels, each in its commonest spelling."""
    keys: dict[Cell, str] = {}
    spellings: dict[str, Counter[str]] = {}
    for cell, count in counts.items():
        label = _label(cell, mark)
        keys[cell] = label_key(label)
        spellings.setdefault(keys[cell], Counter())[label] += count
    if merged := [sorted(group) for group in spellings.values() if len(group) > 1]:
        notify(_merger_notice(name, merged, len(spellings), sum(counts.values())))
    order = _sorted(list(spellings))
    index = {key: position for position, key in enumerate(order)}
    return {cell: index[key] for cell, key in keys.items()}, tuple(
        _commonest(spellings[key]) for key in order
    )


def _label(cell: Cell, mark: str | None) -> str:
    text = to_text(cell)
    if mark == "," and "," in text and (number := to_number(text, mark)) is not None:
        return to_text(number)
    return _TRUTH.get(text.casefold()) or shortest_spelling(text)


def _commonest(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda spelling: (-spellings[spelling], spelling))


def _sorted(keys: list[str]) -> list[str]:
    try:
        return sorted(keys, key=lambda key: (float(key), key))
    except ValueError:
        return sorted(keys)


def _merger_notice(name: str, merged: list[list[str]], levels: int, rows: int) -> str:
    # Where few rows share a level, the levels may be names or record numbers.
    if levels > _MOST_LEVELS_TO_QUOTE or rows < _FEWEST_ROWS_A_LEVEL_TO_QUOTE * levels:
        return f"In '{name}', values that differ only in letter case were read as the same."
    return f"In '{name}', these spellings were read as one level: {'; '.join(map(listed, sorted(merged)))}."
