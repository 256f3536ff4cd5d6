"""The sample-size criteria of Riley et al. (2019) for a binary outcome."""

import math

from varsel.model.result import SampleSize

_SHRINKAGE, _OPTIMISM, _MARGIN = 0.9, 0.05, 0.05
_ASSUMED = 0.15  # of the largest possible R², where there is no validated figure above zero


def null_log_loss(rate: float) -> float:
    return -rate * math.log(rate) - (1 - rate) * math.log(1 - rate)


def sample_size(
    rows: int, events: int, candidates: int, parameters: int, log_loss: float | None
) -> SampleSize:
    """`log_loss` is the validated one, from which the model's R² is taken."""
    rate, rarer = events / rows, min(events, rows - events)
    largest = 1 - math.exp(-2 * null_log_loss(rate))
    measured = 0.0 if log_loss is None else 1 - math.exp(2 * min(log_loss - null_log_loss(rate), 0))
    trusted = 0.02 * largest < measured < 0.85
    r_squared = measured if trusted else _ASSUMED * largest

    def needed(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage)))

    sizes = {
        "for_shrinkage": needed(_SHRINKAGE),
        "for_optimism": needed(r_squared / (r_squared + _OPTIMISM * largest)),
        "for_overall_risk": math.ceil((1.96 / _MARGIN) ** 2 * rate * (1 - rate)),
    }
    return SampleSize(
        parameters=parameters,
        events_per_candidate=rarer / candidates,
        events_per_parameter=rarer / parameters,
        r_squared=r_squared,
        r_squared_source="validated" if trusted else "assumed",
        needed=max(sizes.values()),
        **sizes,
    )
