"""Gathers the metrics of each patient's chosen structures into one table."""

from dataclasses import dataclass, field
from math import nan
from typing import Any

import pandas as pd

from varsel.data.dvh.curve import Curve, Histogram
from varsel.data.dvh.metrics import Metric
from varsel.data.dvh.structures import Structures
from varsel.data.join import identifier_key
from varsel.data.table import listed, listed_rows
from varsel.model.errors import InputError


@dataclass
class _Patient:
    identifier: str
    values: dict[str, list[float]] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    is_cut_short: bool = False


@dataclass
class Tally:
    """Keeps each histogram's metrics and lets the curve go, so that memory does not grow with the files."""

    structures: Structures
    metrics: list[Metric]
    patients: dict[str, _Patient] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def add(self, histogram: Histogram) -> None:
        if not histogram.patient:
            raise InputError(f"There is no patient ID in {histogram.source}. Export it with one.")
        patient = self.patients.setdefault(identifier_key(histogram.patient), _Patient(histogram.patient))
        for label in self.structures.labels(histogram.structure):
            origin = (
                f"'{histogram.structure}' in {histogram.source}" if histogram.structure else histogram.source
            )
            if label in patient.origins:
                raise InputError(
                    f"One patient has two curves: from {patient.origins[label]} and from {origin}. Give one "
                    "plan for each patient, and a --structure that matches one of its structures."
                )
            patient.origins[label] = origin
            if curve := histogram.curve():
                patient.values[label] = self._measure(curve, histogram.source)
                patient.is_cut_short |= curve.is_cut_short

    def to_frame(self) -> pd.DataFrame:
        if not self.patients:
            raise InputError(" ".join(["The files hold no dose-volume histograms.", *self.notices[:3]]))
        labels = self.structures.found()
        patients = list(self.patients.values())
        columns: dict[str, list[Any]] = {"patient": [patient.identifier for patient in patients]}
        for label in labels:
            for position, metric in enumerate(self.metrics):
                name = f"{label}_{metric.name}" if len(labels) > 1 else metric.name
                columns[name] = [p.values[label][position] if label in p.values else nan for p in patients]
            lacking = f"No curve for '{label}'" if label else "No curve"
            self._note([label not in p.values for p in patients], f"{lacking}, so the metrics are empty")
        self._note(
            [p.is_cut_short for p in patients], "A curve ends above 5% of the volume and may be cut short"
        )
        frame = pd.DataFrame(columns)
        frame.attrs["notices"] = list(dict.fromkeys(self.notices))
        return frame

    def _measure(self, curve: Curve, source: str) -> list[float]:
        if curve.cc is None and (needy := [metric.name for metric in self.metrics if metric.needs_cc]):
            raise InputError(
                f"Absolute volumes are needed for {listed(needy)}, but {source} has only relative ones. "
                "If a long table's volumes are in cc, pass --volume-unit cc."
            )
        return [metric.of(curve) for metric in self.metrics]

    def _note(self, affected: list[bool], what: str) -> None:
        if rows := [row for row, flag in enumerate(affected, start=2) if flag]:
            self.notices.append(
                f"{what}, for {len(rows):,} of {len(affected):,} patients: {listed_rows(rows)} of the CSV."
            )
