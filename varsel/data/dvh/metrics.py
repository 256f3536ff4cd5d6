"""The names of dose metrics, such as V30 or gEUD:4, and what each computes."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from math import nan

from varsel.data.dvh.curve import Curve
from varsel.model.errors import InputError

DEFAULT_METRICS = "V10-V90:10,mean,max"

_AMOUNT = r"(\d+(?:\.\d+)?|\.\d+)"
_POINT = re.compile(rf"([vd]){_AMOUNT}(gy|%)?(cc)?(?:(?:-|\.\.)\1?{_AMOUNT}(?:gy|%)?(cc)?(?::{_AMOUNT})?)?")
_GEUD = re.compile(rf"g?eud:(?:a=)?(-?){_AMOUNT}")
_NTCP = re.compile(rf"ntcp(?::(?:td50|m|n)={_AMOUNT}){{3}}")
_MOST_IN_RANGE = 1000
_HELP = (
    "Metrics are written like V30 (percent of the volume at 30 Gy or more), V30cc, D30 (Gy to the hottest "
    "30%), D2cc, V10-V90:10, mean, min, max, volume, gEUD:4 and NTCP:TD50=76.9:m=0.13:n=0.09."
)


@dataclass(frozen=True)
class Metric:
    name: str
    of: Callable[[Curve], float]
    needs_cc: bool = False


_SUMMARIES = {
    "mean": Metric("mean", Curve.mean),
    "max": Metric("max", Curve.maximum),
    "min": Metric("min", partial(Curve.dose_to_hottest, share=1)),
    "volume": Metric("volume", lambda curve: curve.cc or nan, needs_cc=True),
}


def parse_metrics(metrics: str | Iterable[str]) -> list[Metric]:
    """The metrics in the order asked for, with ranges spelt out and without repeats."""
    words = (metrics if isinstance(metrics, str) else ",".join(metrics)).split(",")
    parsed = {metric.name: metric for word in words if word.strip() for metric in _parse(word.strip())}
    if not parsed:
        raise InputError(f"--metrics is empty. {_HELP}")
    return list(parsed.values())


def _parse(word: str) -> Iterable[Metric]:
    text = "".join(word.casefold().split())
    if summary := _SUMMARIES.get(text.removeprefix("d")):
        return [summary]
    if (point := _POINT.fullmatch(text)) and point[3] in (None, "gy" if point[1] == "v" else "%"):
        letter, first, _, first_cc, last, last_cc, step = point.groups()
        amounts = _steps(word, Decimal(first), Decimal(last or first), Decimal(step or 10))
        return [_point(letter, amount, bool(first_cc or last_cc)) for amount in amounts]
    if (geud := _GEUD.fullmatch(text)) and (a := float(geud[1] + geud[2])):
        return [Metric(f"gEUD_a{a:g}", partial(Curve.geud, a=a))]
    if _NTCP.fullmatch(text):
        given = {name: float(value) for name, value in (part.split("=") for part in text.split(":")[1:])}
        if len(given) == 3 and all(given.values()):
            return [Metric("NTCP_{td50:g}_{m:g}_{n:g}".format(**given), lambda curve: curve.ntcp(**given))]
    raise InputError(f"Cannot read '{word}' in --metrics. {_HELP}")


def _steps(word: str, first: Decimal, last: Decimal, step: Decimal) -> Iterator[float]:
    if not step or not 0 <= (last - first) / step < _MOST_IN_RANGE or (last - first) % step:
        raise InputError(
            f"The range '{word}' must reach its end in under {_MOST_IN_RANGE:,} steps, as in V5-V70:5."
        )
    return (float(first + index * step) for index in range(int((last - first) / step) + 1))


def _point(letter: str, amount: float, in_cc: bool) -> Metric:
    name = f"{letter.upper()}{amount:g}{'cc' * in_cc}"
    if letter == "v":
        return Metric(name, partial(_volume_receiving, dose=amount, in_cc=in_cc), in_cc)
    if in_cc:
        return Metric(name, partial(_dose_to_cc, cc=amount), needs_cc=True)
    if amount > 100:
        raise InputError(f"{name} asks for more than 100% of the volume. For a volume in cc, write {name}cc.")
    return Metric(name, partial(Curve.dose_to_hottest, share=amount / 100))


def _volume_receiving(curve: Curve, dose: float, in_cc: bool) -> float:
    return curve.share_receiving(dose) * ((curve.cc or nan) if in_cc else 100)


def _dose_to_cc(curve: Curve, cc: float) -> float:
    return curve.dose_to_hottest(cc / curve.cc) if curve.cc and cc <= curve.cc else nan
