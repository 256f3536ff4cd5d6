"""The parameters that the three estimators share, and how they become a study."""

from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

import joblib
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, check_random_state

from varsel.data.reading import read_table
from varsel.data.table import Table
from varsel.estimators.features import Patients, read_features, read_labels, two_classes
from varsel.model.errors import InputError
from varsel.model.settings import Settings
from varsel.plugin.registry import Registry
from varsel.plugin.scorers import Scorer
from varsel.study.config import gather_options
from varsel.study.setup import Study, set_up

_SETTINGS = {field.name for field in fields(Settings)}


@dataclass(kw_only=True, repr=False, eq=False)
class StudyEstimator(BaseEstimator):
    """A parameter that is None leaves the choice to the method."""

    method: Any = "auto"
    fitness: Any = None
    scoring: Any = None
    cv: int | None = 5
    orders: Any = None
    force: Any = None
    at_most_one: Any = None
    max_correlation: float | None = None
    categorical: Any = None
    reference: Any = None
    missing: str = "impute"
    encoding: Any = None
    selector: Any = None
    population: int | None = None
    generations: int | None = None
    crossover_fraction: float | None = None
    mutation_rate: Any = None
    options: Any = None
    plugins: Any = None
    validate: Any = "none"
    random_state: Any = 0
    n_jobs: int | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def _read(self, X: Any, y: Any, groups: Any) -> Patients:
        features, labels = read_features(self, X, reset=True), read_labels(y)
        self.classes_ = two_classes(labels)
        return Patients.of(features, labels == self.classes_[1], groups)

    def _study(self, patients: Patients, form: str | None = None) -> Study:
        table = read_table(patients.frame)
        settings = self._settings(patients, table)
        study = set_up(table, settings, Registry(settings.plugins))
        if form and (method := study.job.method).form != form:
            raise InputError(
                f"{type(self).__name__} needs a {form}, but '{method.name}' finds a {method.form}."
            )
        return study

    def _settings(self, patients: Patients, table: Table, **fixed: Any) -> Settings:
        given = {name: value for name, value in self.get_params(deep=False).items() if name in _SETTINGS}
        given |= {name: _by_name(given[name], table) for name in ("force", "categorical")}
        given |= {"outcome": patients.outcome, "event": 1, "group": patients.group, "min_events": 1}
        given |= {"candidates": patients.candidates(table), "fitness": self._fitness(), "seed": self._seed()}
        given |= {"jobs": joblib.effective_n_jobs(self.n_jobs)}
        return Settings.parse(gather_options(None, given | fixed))

    def _fitness(self) -> Any:
        if self.scoring is None:
            return self.fitness
        if self.cv is not None and not (isinstance(self.cv, Integral) and self.cv >= 2):
            raise InputError("`cv` is a number of folds, at least 2, or None to score the training patients.")
        others = Settings.parse({"outcome": "", "fitness": self.fitness}).fitness or ()
        return [(Scorer(self.scoring, self.cv and int(self.cv), tuple(self.classes_.tolist())), 1), *others]

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))


def _by_name(columns: Any, table: Table) -> Any:
    """Features may be given by position, since an array has no names."""
    if columns is None or isinstance(columns, str):
        return columns
    return [table.names[int(each)] if isinstance(each, Integral) else each for each in columns]
