"""What a search has found so far. It is plain data, so that a checkpoint can hold it."""

from pydantic import Field

from varsel.model.candidates import Candidate
from varsel.model.formula import Stored
from varsel.model.result import SavedPopulation, Trace

KEPT = 24  # candidates at each order
DECIMALS = 10  # penalties that agree this far are tied, and the candidate that sorts first wins


def _standing(entry: tuple[float, Candidate]) -> tuple[float, Candidate]:
    return (entry[0] * 10.0**DECIMALS + 0.5) // 1, entry[1]  # `round` takes ten times as long


class Findings(Stored):
    ranked: dict[int, list[tuple[float, Candidate]]] = Field(default_factory=dict)
    fits: int = 0
    proven: list[int] = Field(default_factory=list)
    traces: list[Trace] = Field(default_factory=list)
    restarts: dict[int, tuple[int, int]] = Field(default_factory=dict)  # order -> (agreeing, made)
    ranking: dict[int, float] = Field(default_factory=dict)
    notices: list[str] = Field(default_factory=list)
    population: SavedPopulation | None = None

    def admit(self, order: int, entries: list[tuple[float, Candidate]]) -> None:
        merged = {entry[1]: entry for entry in [*entries, *self.ranked.get(order, [])]}
        self.ranked[order] = sorted(merged.values(), key=_standing)[:KEPT]

    def bar(self, order: int) -> float:
        """The penalty that a candidate must not exceed to be kept."""
        ranked = self.ranked.get(order, [])
        return ranked[-1][0] + 10.0**-DECIMALS if len(ranked) == KEPT else 1e300

    def merge(self, other: "Findings") -> None:
        for order, entries in other.ranked.items():
            self.admit(order, entries)
        self.fits += other.fits
        self.proven = sorted({*self.proven, *other.proven})
        self.traces += other.traces
        self.restarts |= other.restarts
        self.notices = list(dict.fromkeys([*self.notices, *other.notices]))
        self.population = other.population or self.population
