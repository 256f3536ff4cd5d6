"""The result of a selection, as result.json holds it: summaries only, never a patient's row or identifier."""

from typing import Any, Literal

from pydantic import Field

from varsel.model.candidates import Scale
from varsel.model.formula import Formula, Stored

FORMAT = 1


class Variable(Stored):
    """A candidate, summarised."""

    missing: int
    levels: dict[str, int] = Field(default_factory=dict)  # patients at each level, or at 0 and 1
    quartiles: list[float] = Field(default_factory=list)


class Data(Stored):
    source: str
    outcome: str
    event: str | None  # the label modelled; None for a continuous outcome
    non_events: list[str] = Field(default_factory=list)
    table_rows: int
    rows: int
    events: int | None
    candidates: list[str]
    variables: dict[str, Variable]
    left_out: dict[str, str]
    sha256: str  # of the patients and columns used, so the same however the file was saved


class Coefficient(Stored):
    """Unshrunk, and not adjusted for selection."""

    estimate: float
    se: float
    p: float
    odds_ratio: float | None  # None where it overflows
    interval: tuple[float | None, float | None]  # 95%, of the odds ratio


class Sides(Stored):
    """A rule's patients. The last two are None for a continuous outcome."""

    patients_true: int
    patients_false: int
    sensitivity: float | None = None
    specificity: float | None = None


class Model(Stored):
    order: int
    variables: list[str]
    fitness: float | None  # None where the fitness is not defined without variables
    proven: bool
    auc: float | None  # exact and apparent; None, like the next two, for a continuous outcome
    deviance: float | None
    estimator: Literal["ml", "firth"] | None
    coefficients: dict[str, Coefficient]
    p_values: dict[str, float] = Field(default_factory=dict)  # by variable, joint for a factor
    formula: Formula  # what predicts
    rule: str | None = None
    sides: Sides | None = None
    absolute_error: float | None = None  # mean and apparent, for a continuous outcome
    held_out_loss: float | None = (
        None  # mean log loss, or absolute error, when the search is held to this order
    )
    held_out_auc: float | None = None
    ranking: float | None = None  # the score by which the method ranked the orders, if it has its own
    restarts: int | None = None
    restarts_agreeing: int | None = None


class Bin(Stored):
    """Patients with similar values of something, or with one level."""

    label: str | None = None
    patients: int
    value: float | None = None  # their mean value or predicted risk
    observed: float  # their event rate or mean outcome
    interval: tuple[float, float]  # 95%, of `observed`
    predicted: float | None = None


class Curves(Stored):
    roc: list[tuple[float, float]]  # (1 - specificity, sensitivity)
    calibration: list[Bin]
    decision: list[tuple[float, float, float]]  # (threshold, net benefit, net benefit of treating all)


class Performance(Stored):
    """How predictions did. A figure that is not defined for the outcome or the model is None."""

    rows: int
    events: int | None = None
    auc: float | None = None
    auc_interval: tuple[float, float] | None = None
    log_loss: float | None = None
    brier: float | None = None
    calibration_slope: float | None = None
    calibration_intercept: float | None = None
    sensitivity: float | None = None  # these three for rules
    specificity: float | None = None
    balanced_accuracy: float | None = None
    absolute_error: float | None = None
    curves: Curves | None = None


class Validation(Performance):
    folds: int
    repeats: int
    orders: dict[int, int]  # order -> folds that chose it


class Chosen(Stored):
    variables: list[str]
    share: float


class Resampling(Stored):
    """How often a search at the selected order, on a subsample of the patients, chose the same."""

    subsamples: int
    fraction: float
    families: list[Chosen]  # any one of some correlated variables
    models: list[Chosen]


class Rival(Stored):
    variables: list[str]
    fitness: float
    rule: str | None = None


class SampleSize(Stored):
    """Riley's criteria for a model with all the candidates' parameters."""

    parameters: int
    events_per_candidate: float
    events_per_parameter: float
    r_squared: float  # Cox and Snell's
    r_squared_source: Literal["validated", "assumed"]
    for_shrinkage: int
    for_optimism: int
    for_overall_risk: int
    needed: int


class Effect(Stored):
    """The outcome against one chosen variable, unadjusted."""

    variable: str
    split: list[Bin]  # below and above a cut, or by level
    p: float | None  # of the difference between them
    bins: list[Bin]  # along a continuous variable, or empty


class Trace(Stored):
    """One run of the evolutionary loop."""

    order: int | None  # None where one run covers every order
    lowest: list[float | None]  # penalty by generation; None while no candidate is usable
    mean: list[float | None]


class Effort(Stored):
    fits: int
    seconds: float
    generations: list[Trace] = Field(default_factory=list)


class Method(Stored):
    name: str
    description: str
    fitness: dict[str, float]
    criteria: dict[str, str] = Field(default_factory=dict)  # what each measures
    orders: list[int]
    choice: str  # how the order was chosen
    settings: dict[str, Any]  # all that decides the result, with the method's defaults filled in


class SavedPopulation(Stored):
    """The last generation of rules, from which `update` goes on."""

    scales: list[Scale]
    count: int
    rules: str  # the three arrays of `Rules` as little-endian 64-bit words, deflated, in base 64


class Update(Stored):
    """How the previous rule did before it was allowed to learn from the new patients."""

    previous_rule: str
    window: int | None
    new_patients: Performance | None  # None if no row with an outcome was added


class Provenance(Stored):
    seed: int
    versions: dict[str, str]
    fingerprint: str  # of the data, settings and plugins: equal fingerprints mean the same run


class Selection(Stored):
    format: int = FORMAT
    kind: Literal["selection"] = "selection"
    partial: bool = False
    data: Data
    method: Method
    models: list[Model]
    selected: Model
    apparent: Performance
    validation: Validation | None = None
    external: Performance | None = None
    stability: dict[str, float] = Field(default_factory=dict)
    resampling: Resampling | None = None
    near_ties: list[Rival] = Field(default_factory=list)
    sample_size: SampleSize | None = None
    effects: list[Effect] = Field(default_factory=list)
    search: Effort
    population: SavedPopulation | None = None
    update: Update | None = None
    notices: list[str]
    provenance: Provenance
