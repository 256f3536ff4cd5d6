"""The sentences that say how far a selection can be trusted."""

from collections.abc import Iterator

from varsel.model.result import Selection


def cautions(selection: Selection) -> Iterator[str]:
    selected, validation = selection.selected, selection.validation
    if selection.partial:
        yield "Partial: the run was interrupted, so the selected model is provisional. Run it again to finish."
    elif not validation:
        yield "Not validated: apparent figures flatter a selected model."
    if selected.order == 0:
        return
    if validation and validation.auc_interval and validation.auc_interval[0] <= 0.5:
        yield "The validated AUC's interval includes 0.5: the model may predict no better than chance."
    if unstable := _unstable(selection):
        shown = ", ".join(unstable[:6]) + (f" and {len(unstable) - 6} more" if len(unstable) > 6 else "")
        yield f"Chosen in under half of the subsamples, so another cohort may well choose otherwise: {shown}."
    if (size := selection.sample_size) and size.needed > selection.data.rows:
        yield (
            f"There are {size.events_per_candidate:.2g} events for each candidate. Riley's criteria ask for "
            f"{size.needed:,} patients for {size.parameters:,} candidate parameters; the cohort has {selection.data.rows:,}."
        )


def _unstable(selection: Selection) -> list[str]:
    """Selected variables that were seldom chosen, and whose correlated relatives were not chosen instead."""
    families = selection.resampling.families if selection.resampling else []
    shares = selection.stability | {name: family.share for family in families for name in family.variables}
    return [name for name in selection.selected.variables if shares.get(name, 1) < 0.5]
