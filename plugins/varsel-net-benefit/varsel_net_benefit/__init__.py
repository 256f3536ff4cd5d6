"""Select variables by net benefit, the measure of decision curve analysis."""

from dataclasses import dataclass
from typing import Any

import varsel


@dataclass(frozen=True)
class NetBenefit:
    """Minus the net benefit, per patient, of treating those whose risk reaches the threshold."""

    threshold: float = 0.2

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise varsel.InputError("Option 'threshold' of 'net-benefit' is a risk: above 0 and below 1.")

    def __call__(self, fits: varsel.Fits) -> varsel.Floats:
        treated = fits.probabilities >= self.threshold
        harm = self.threshold / (1 - self.threshold)  # of one needless treatment, against one that is needed
        return -(treated * (fits.outcome - harm * (1 - fits.outcome))).mean(axis=1)


DECISION_CURVE = varsel.Pipeline(
    description="The highest net benefit, with a price for each variable.",
    encoding="mask",
    selector="tournament",
    fitness={"net-benefit": 1, "length": 0.25},
    max_correlation=0.8,
    generations=40,
    patience=15,
    unique=True,
    local_search=True,
)


@varsel.hookimpl
def varsel_criteria() -> dict[str, Any]:
    return {"net-benefit": NetBenefit}


@varsel.hookimpl
def varsel_pipelines() -> dict[str, Any]:
    return {"decision-curve": DECISION_CURVE}
