"""Lists and counts in sentences, for notices and reports alike."""

from collections.abc import Sequence


def joined(items: Sequence[str], limit: int = 12, last: str = " and ") -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    if len(items) > limit + 1:
        return f"{', '.join(items[:limit])} and {len(items) - limit:,} more"
    return last.join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_line(docstring: str | None) -> str:
    return (docstring or "").strip().partition("\n")[0]
