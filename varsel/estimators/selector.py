"""The transformer."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from varsel.api import Result
from varsel.estimators.base import StudyEstimator
from varsel.estimators.features import is_frame, support_of
from varsel.estimators.fitted import Fitted
from varsel.model.arrays import Flags


@dataclass(kw_only=True, repr=False, eq=False)
class GeneticSelector(SelectorMixin, StudyEstimator):
    """Keeps the features of the best logistic model that a genetic search finds, and always at least one.

    docs/scikit-learn.md lists the parameters. After `fit`, `support_` marks the features that are kept.
    """

    method: Any = "genetic"

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` keeps the rows of one patient or centre together in every split."""
        study = self._study(self._read(X, y, groups))
        self._fitted = fitted = Fitted(study)
        formula = fitted.formula if fitted.formula.inputs else fitted.smallest
        self.support_ = support_of(formula, study.table, self.n_features_in_)
        return self

    @property
    def result_(self) -> Result:
        """What `varsel.select` would return. It is written when first read."""
        check_is_fitted(self)
        return self._fitted.result

    def transform(self, X: Any) -> Any:
        """The chosen columns. A frame with more than plain numbers stays a frame, to keep its types."""
        check_is_fitted(self)
        if not is_frame(X) or all(map(_is_plain_number, X.dtypes)):
            return super().transform(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return getattr(X, "iloc", X)[:, self.get_support(indices=True).tolist()]

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self.support_


def _is_plain_number(kind: Any) -> bool:
    if hasattr(kind, "is_numeric"):  # polars
        return kind.is_numeric()
    return isinstance(kind, np.dtype) and kind.kind in "biuf"
