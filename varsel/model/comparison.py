"""The result of a comparison, as result.json holds it."""

from typing import Literal

from pydantic import Field

from varsel.model.formula import Stored
from varsel.model.result import FORMAT, Data, Method, Provenance, Validation


class Difference(Stored):
    """A variant's figure minus the reference's, over the same folds."""

    mean: float
    interval: tuple[float, float]  # 95%, allowing for the folds' overlap
    p: float


class FoldFigures(Stored):
    repeat: int
    fold: int
    order: int
    rows: int
    events: int = 0
    auc: float | None = None  # None where the fold has one class
    log_loss: float | None = None
    brier: float | None = None
    calibration_error: float | None = None  # the gap between mean risk and event rate
    absolute_error: float | None = None


class Best(Stored):
    """What a variant found at one order, on the whole cohort."""

    order: int
    variables: list[str]  # from the first repeat
    auc: float | None
    penalty: float  # the mean over repeats
    reached_best: (
        float | None
    )  # the share of repeats that matched the best known; None with no shared fitness


class Variant(Stored):
    name: str
    method: Method | None = None
    error: str | None = None  # why it has no figures
    selected: list[str] = Field(default_factory=list)  # on the whole cohort, in the first repeat
    models: list[Best] = Field(default_factory=list)
    validation: Validation | None = None
    folds: list[FoldFigures] = Field(default_factory=list)
    differences: dict[str, Difference] = Field(default_factory=dict)  # keyed like FoldFigures
    size: float | None = None  # the mean order chosen
    stability: float | None = None  # the mean Jaccard overlap of the variables chosen in two folds
    fits: float | None = None  # these two: the mean for one search of the whole cohort
    seconds: float | None = None
    reached_best: float | None = None  # over all orders and repeats


class Contest(Stored):
    format: int = FORMAT
    kind: Literal["comparison"] = "comparison"
    partial: bool = False
    data: Data
    repeats: int
    reference: str | None  # the variant from which differences are taken
    variants: list[Variant]
    notices: list[str]
    provenance: Provenance
