"""Writing numbers and users' text for people to read."""

import re
from collections.abc import Mapping

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """The text with each control character written out, as in \\x1b, so that a terminal does not obey it."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def fixed(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{round(value, 12):.{digits}f}"


def significant(value: float | None, digits: int = 3) -> str:
    """A ratio near 1 gets the digits that it needs to differ from 1."""
    if value is None:
        return "∞"
    while 0 < abs(value - 1) < 10.0 ** (2 - digits) / 2 and digits < 9:
        digits += 1
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e7 else f"{value:#.{digits}g}".removesuffix(".")


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else fixed(p)


def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def with_interval(value: float | None, interval: tuple[float, float] | None, digits: int = 3) -> str:
    return fixed(value, digits) + (
        f" ({fixed(interval[0], digits)} to {fixed(interval[1], digits)})" if interval else ""
    )


def whole(count: float | None) -> str:
    return "–" if count is None else f"{count:,.0f}"


def measured(value: float | None) -> str:
    """A value on a scale of the user's: four digits, without trailing zeros."""
    return "–" if value is None else whole(value) if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"


def with_minus(numbers: str) -> str:
    """Numbers with a true minus sign, and no sign on a rounded zero."""
    return re.sub(r"-(?=\d)", "−", re.sub(r"-(?=0\.0+(?!\d))", "", numbers))


def weighted_sum(weights: Mapping[str, float]) -> str:
    return " + ".join(name if weight == 1 else f"{weight:g} × {name}" for name, weight in weights.items())
