"""Dose-volume histograms -> one row of dose metrics for each patient."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from varsel.data.dvh.files import read_histograms
from varsel.data.dvh.long_table import Conventions
from varsel.data.dvh.metrics import DEFAULT_METRICS, parse_metrics
from varsel.data.dvh.structures import Structures
from varsel.data.dvh.tally import Tally

__all__ = ["dvh_table"]


def dvh_table(
    files: str | os.PathLike[str] | Iterable[Any],
    *,
    structure: str | Sequence[str] | None = None,
    metrics: str | Iterable[str] = DEFAULT_METRICS,
    prescription: float | None = None,
    dose_unit: str | None = None,
    volume_unit: str | None = None,
    curves: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Dose metrics, with one row for each patient. `attrs["notices"]` lists what the user should know.

    `files` are Eclipse text exports, DICOM RT Dose files with their structure sets, folders of these, or long
    tables (files or frames) of patient, dose and volume. The options are those of `varsel dvh`.

    >>> curve = pd.DataFrame({"patient": 1, "dose": [0, 20, 60], "volume": [100, 100, 0]})
    >>> dvh_table(curve, metrics="V30,D50,mean")
      patient   V30   D50  mean
    0       1  75.0  40.0  40.0
    """
    conventions = Conventions(_folded(dose_unit), _folded(volume_unit), _folded(curves), prescription)
    tally = Tally(Structures(structure), parse_metrics(metrics))
    for histogram in read_histograms(files, conventions, sheet, decimal, tally.notices.append):
        tally.add(histogram)
    return tally.to_frame()


def _folded(option: str | None) -> str | None:
    return option and option.strip().casefold().replace("%", "percent")
