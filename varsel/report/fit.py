"""Reading from a result how its model was found and fitted, and what its inputs are."""

import json
from collections.abc import Mapping
from typing import Any

from varsel.model.formula import Input
from varsel.model.result import Model


def is_continuous(spec: Input) -> bool:
    return not spec.levels and not spec.flag and spec.sd is not None


def written_settings(settings: Mapping[str, Any]) -> dict[str, str]:
    """Each as text, with a plugin's options named as in `pvalue.threshold`."""
    flat = {key: value for key, value in settings.items() if key != "options"}
    for plugin, options in settings.get("options", {}).items():
        flat |= {f"{plugin}.{key}": value for key, value in options.items()}
    return {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for key, value in flat.items()
    }


def has_own_coefficients(model: Model) -> bool:
    """Whether the method, as the lasso does, gave the formula other coefficients than the plain fit's."""
    formula = model.formula
    return formula.form == "logistic" and any(
        abs(term.coefficient - formula.shrinkage * fit.estimate) > 0.01 * fit.se
        for term in formula.terms
        if (fit := model.coefficients.get(term.name))
    )


def coefficient_note(model: Model) -> str:
    """How the formula's coefficients differ from those behind the odds ratios, if they do."""
    formula, notes = model.formula, []
    if model.estimator == "firth":
        notes.append("The outcome is separated, so the odds ratios come from Firth's fit.")
    if has_own_coefficients(model):
        notes.append(
            "The formula has the method's own coefficients; the odds ratios come from a plain refit."
        )
    elif formula.form == "logistic" and formula.shrinkage < 1:
        notes.append(
            f"The formula's coefficients are shrunk by a factor of {formula.shrinkage:.3f}, from the "
            "held-out calibration slope, and its intercept is refitted; the odds ratios are not shrunk."
        )
    elif formula.form == "logistic" and notes:
        notes.append("The formula's intercept is refitted so that mean risk equals the event rate.")
    return " ".join(notes)
