"""One structure's cumulative dose-volume histogram, and the quantities read from it."""

from collections.abc import Callable
from dataclasses import dataclass
from math import erfc, sqrt

import numpy as np

from varsel.model.arrays import Floats
from varsel.model.errors import InputError

_ROUNDING = 1e-4
"""The share of the whole volume by which an exported curve may stray from its true shape."""


@dataclass(frozen=True)
class Curve:
    """The share of the structure that receives at least each dose in Gy, and linear between doses.

    It starts at (0, 1) and ends at a share of 0. `cc` is the whole volume, where known.
    """

    doses: Floats
    shares: Floats
    cc: float | None = None
    is_cut_short: bool = False

    def share_receiving(self, dose: float) -> float:
        after = int(np.searchsorted(self.doses, dose))
        if after == len(self.doses):
            return 0.0
        around = slice(max(after - 1, 0), after + 1)
        return float(np.interp(dose, self.doses[around], self.shares[around]))

    def dose_to_hottest(self, share: float) -> float:
        """The highest dose that at least this share of the structure receives."""
        if share <= 0:
            return self.maximum()
        last = np.flatnonzero(self.shares >= share - 1e-12)[-1]
        return float(np.interp(share, self.shares[[last + 1, last]], self.doses[[last + 1, last]]))

    def maximum(self) -> float:
        return float(self.doses[np.argmax(self.shares <= 0)])

    def mean(self) -> float:
        return float(np.trapezoid(self.shares, self.doses))

    def geud(self, a: float) -> float:
        """The generalised equivalent uniform dose, with each bin's volume at the bin's middle."""
        weights = -np.diff(self.shares)
        doses = ((self.doses[:-1] + self.doses[1:]) / 2)[weights > 0]
        # Relative to the dose that dominates, so that a large exponent cannot overflow.
        scale = doses.max() if a > 0 else doses.min()
        return float(scale * (weights[weights > 0] @ (doses / scale) ** a) ** (1 / a)) if scale else 0.0

    def ntcp(self, td50: float, m: float, n: float) -> float:
        """The Lyman-Kutcher-Burman probability of a complication."""
        return erfc((td50 - self.geud(1 / n)) / (m * td50 * sqrt(2))) / 2


@dataclass(frozen=True)
class Histogram:
    """Whose curve it is. The curve is built on demand, so a fault in an unused structure stops nothing."""

    patient: str
    structure: str
    source: str
    curve: Callable[[], Curve | None]


def from_cumulative(doses: Floats, volumes: Floats, cc: float | None, where: str) -> Curve | None:
    """The curve through volumes in any unit, the first being the whole. None for an empty structure."""
    doses, volumes = _checked(doses, volumes, where)
    if not volumes.any():
        return None
    if (rises := np.diff(volumes) > _ROUNDING * volumes.max()).any():
        raise InputError(
            f"In {where}, the volume rises at {doses[rises.argmax() + 1]:g} Gy, which a cumulative curve "
            "cannot do. For a long table of differential curves, pass --curves differential."
        )
    shares = np.minimum.accumulate(volumes / volumes[0])
    shares[shares < 1e-12] = 0
    if doses[0] > 0:
        doses, shares = np.r_[0, doses], np.r_[1, shares]
    # Exports often stop at the last dose that any volume receives, so the rest lies in one more bin.
    end = 2 * doses[-1] - doses[-2] if len(doses) > 2 else doses[-1]
    return Curve(np.r_[doses, end], np.r_[shares, 0], cc, is_cut_short=bool(shares[-1] > 0.05))


def from_differential(edges: Floats, volumes: Floats, cc: float | None, where: str) -> Curve | None:
    """The curve of the volumes that lie between each pair of bin edges."""
    _, volumes = _checked(edges[1:], volumes, where)
    return from_cumulative(edges, np.r_[np.cumsum(volumes[::-1])[::-1], 0], cc, where)


def bin_edges(doses: Floats) -> Floats:
    """Edges for two or more doses that are the bins' middles, or their lower edges if the first is zero."""
    if doses[0] == 0:
        return np.r_[doses, 2 * doses[-1] - doses[-2]]
    inner = (doses[:-1] + doses[1:]) / 2
    return np.r_[max(0, 2 * doses[0] - inner[0]), inner, 2 * doses[-1] - inner[-1]]


def _checked(doses: Floats, volumes: Floats, where: str) -> tuple[Floats, Floats]:
    if not (np.isfinite(doses).all() and np.isfinite(volumes).all()):
        raise InputError(f"In {where}, a dose or a volume is missing or infinite.")
    if (doses < 0).any() or (volumes < -_ROUNDING * volumes.max(initial=0)).any():
        raise InputError(f"In {where}, a dose or a volume is negative.")
    if (repeats := np.diff(doses) <= 0).any():
        raise InputError(
            f"In {where}, the dose {doses[repeats.argmax() + 1]:g} Gy is repeated or out of order. "
            "Give one curve for each patient and structure."
        )
    return doses, volumes.clip(min=0)


def grays_per_percent(prescription: float | None, where: str) -> float:
    if not prescription:
        raise InputError(f"In {where}, doses are relative. Give the dose of 100% in Gy with --prescription.")
    return prescription / 100
