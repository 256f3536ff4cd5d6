"""Fitted models' scores for every patient, and the exact area under the ROC curve."""

import numpy as np

from varsel.fitting.compiling import inlined, kernel
from varsel.fitting.design import Arrays, Design, list_columns
from varsel.fitting.passes import TILE, logistic, margins
from varsel.fitting.vectors import (
    LANES,
    Vector,
    aligned,
    if_above,
    larger,
    load,
    padded,
    smaller,
    splat,
    store,
    total,
)
from varsel.model.arrays import Floats, Ints, Subsets

_FEW_PAIRS = 60_000  # up to here comparing every event with every non-event beats sorting
_STRETCH = 2.0**600  # makes any difference between two scores at least 1
_SORTED_CELLS = 2**16  # scores sorted at once: they stay in the second-level cache


@inlined
def _score_patients(design: Arrays, subset: Ints, beta: Floats, columns: Ints, out: Floats) -> None:
    width, length = list_columns(design, subset, columns), design.signed.shape[1]
    for start in range(0, length, TILE):
        rows = min(TILE, length - start)
        margins(design.signed, columns, width, beta, start, rows, out[start:])
        for row in range(start, start + rows, LANES):
            store(out, row, load(out, row) * load(design.signed, (0, row)))


@kernel
def _predict(
    design: Arrays, subsets: Subsets, beta: Floats, as_risk: bool, columns: Ints, out: Floats
) -> None:
    for model in range(len(subsets)):
        _score_patients(design, subsets[model], beta[model], columns, out[model])
        for row in range(0, out.shape[1] if as_risk else 0, LANES):
            store(out, (model, row), logistic(load(out, (model, row))))


@inlined
def _sign(stretched: Vector) -> Vector:
    return larger(smaller(stretched, 1.0), -1.0)


@kernel
def _count_pairs(
    design: Arrays, subsets: Subsets, beta: Floats, columns: Ints, scores: Floats, out: Floats
) -> None:
    for model in range(len(subsets)):
        _score_patients(design, subsets[model], beta[model], columns, scores)
        for row in range(0, design.signed.shape[1], LANES):
            store(scores, row, load(scores, row) * _STRETCH)
        for spare in range(design.patients, len(scores)):
            scores[spare] = np.inf
        lead = splat(0.0)
        for row in range(design.events, design.patients, 2 * LANES):
            a, b, lead_a, lead_b = load(scores, row), load(scores, row + LANES), splat(0.0), splat(0.0)
            for event in range(design.events):
                score = splat(scores[np.uint64(event)])
                lead_a, lead_b = lead_a + _sign(score - a), lead_b + _sign(score - b)
            lead = lead + lead_a + lead_b
        out[model] = total(lead) + design.events * ((design.events - design.patients) % (2 * LANES))


@kernel
def _count_sorted(scores: Floats, events: int, patients: int, out: Floats) -> None:
    """Events and non-events are each sorted, and followed by at least one vector of infinities."""
    for model in range(len(scores)):
        row = scores[model]
        lower = upper = events  # whole vectors of non-events that lie below, and not above, the event
        below, not_above = splat(0.0), splat(0.0)
        for event in range(events):
            score = row[np.uint64(event)]
            while row[np.uint64(lower + LANES - 1)] < score:
                lower += LANES
            upper = max(upper, lower)
            while row[np.uint64(upper + LANES - 1)] <= score:
                upper += LANES
            below = below + if_above(score, load(row, lower), 1.0, 0.0)
            not_above = (
                not_above + if_above(load(row, upper), score, 0.0, 1.0) + (lower + upper - 2 * events) / LANES
            )
        out[model] = total(below + not_above) - events * (patients - events)


def predict(design: Design, subsets: Subsets, beta: Floats, *, as_risk: bool) -> Floats:
    """Log odds or risks, as (models, patients)."""
    out = np.empty((len(subsets), padded(design.patients)))
    _predict(design.arrays, subsets, beta, as_risk, np.empty(beta.shape[1], np.int64), out)
    return out[:, : design.patients]


def auc(design: Design, subsets: Subsets, beta: Floats) -> Floats:
    """The chance that an event outranks a non-event, a tie counting half."""
    events, patients = design.events, design.patients
    pairs, length = events * (patients - events), padded(patients) + 2 * LANES
    columns, lead = np.empty(beta.shape[1], np.int64), np.empty(len(subsets))
    if pairs <= _FEW_PAIRS:
        _count_pairs(design.arrays, subsets, beta, columns, aligned(length), lead)
    else:
        space = aligned(min(len(subsets), 1 + _SORTED_CELLS // length), length)
        for first in range(0, len(subsets), len(space)):
            part = slice(first, first + len(space))
            scores = space[: len(lead[part])]
            _predict(design.arrays, subsets[part], beta[part], False, columns, scores)
            scores[:, patients:] = np.inf
            scores[:, :events].sort()
            scores[:, events:patients].sort()
            _count_sorted(scores, events, patients, lead[part])
    return 0.5 + lead / (2 * max(pairs, 1))
