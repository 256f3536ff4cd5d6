"""The sentences that say how far a selection can be trusted."""

from collections.abc import Iterator

from varsel.model.phrases import joined
from varsel.model.result import Selection

_TOO_GOOD = 0.97


def cautions(selection: Selection) -> Iterator[str]:
    selected, validation = selection.selected, selection.validation
    if selection.partial:
        yield "Partial: the run was interrupted, so the selected model is provisional. Run it again."
    elif not validation and not selection.external:
        yield "Not validated: apparent figures flatter a selected model."
    if selected.order == 0:
        return
    if validation and validation.auc_interval and validation.auc_interval[0] <= 0.5:
        yield "The validated AUC's interval includes 0.5: the model may predict no better than chance."
    if (first := next(iter(selection.models), selected)).order == 1 and (first.auc or 0) > _TOO_GOOD:
        yield f"{first.variables[0]} alone has an AUC of {first.auc:.3f}. Was it known before the outcome?"
    if selected.sides and not (selected.sides.patients_true and selected.sides.patients_false):
        yield "The rule gives every patient the same answer. For a rare outcome, try --method rules."
    if unstable := _unstable(selection):
        yield f"Chosen in under half of the subsamples, so not to be relied on: {joined(unstable, 6)}."
    for effect in selection.effects if selected.estimator == "firth" and not selected.rule else ():
        if len(effect.split) > 2 and (reference := effect.split[0]).observed in (0, 1):
            commonest = max(effect.split, key=lambda side: side.patients).label
            yield (
                f"Patients at the reference level {effect.variable} = {reference.label} share one outcome, "
                f"so odds ratios against it are extreme. Try --reference '{effect.variable}={commonest}'."
            )
    if (size := selection.sample_size) and size.needed > selection.data.rows:
        yield (
            f"There are {size.events_per_candidate:.1f} events for each candidate. Riley's criteria ask for "
            f"{size.needed:,} patients for {size.parameters:,} candidate parameters; the cohort has "
            f"{selection.data.rows:,}."
        )


def _unstable(selection: Selection) -> list[str]:
    """Selected variables that were seldom chosen, and whose correlated relatives were not chosen instead."""
    families = selection.resampling.families if selection.resampling else []
    shares = selection.stability | {name: family.share for family in families for name in family.variables}
    return [name for name in selection.selected.variables if shares.get(name, 1) < 0.5]
