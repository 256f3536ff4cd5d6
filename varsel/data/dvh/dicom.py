"""The histograms stored in DICOM RT Dose files, named by their structure sets."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from pydicom import Dataset, dcmread
from pydicom.errors import BytesLengthException, InvalidDicomError

from varsel.data.dvh.curve import Curve, Histogram, from_cumulative, from_differential, grays_per_percent
from varsel.model.arrays import Floats
from varsel.model.errors import InputError

_TAGS = [
    "Modality",
    "PatientID",
    "SOPInstanceUID",
    "StructureSetROISequence",
    "ReferencedStructureSetSequence",
    "DoseSummationType",
    "DVHSequence",
]
_DAMAGE = (
    InvalidDicomError,
    BytesLengthException,
    struct.error,
    OSError,
    EOFError,
    AttributeError,
    LookupError,
    NotImplementedError,
    TypeError,
    ValueError,
)


@dataclass
class DicomFiles:
    """Collects files, since a dose file and its structure set may come in either order."""

    prescription: float | None
    doses: list[tuple[str, Dataset]] = field(default_factory=list)
    structure_names: dict[str, dict[int, str]] = field(default_factory=dict)
    without_histograms: list[str] = field(default_factory=list)

    def add(self, data: bytes, source: str) -> None:
        with _reading(source):
            file = dcmread(io.BytesIO(data), force=True, stop_before_pixels=True, specific_tags=[*_TAGS])
            if file.get("Modality") == "RTSTRUCT":
                regions = file.StructureSetROISequence
                self.structure_names[file.SOPInstanceUID] = {int(r.ROINumber): r.ROIName for r in regions}
            elif file.get("Modality") == "RTDOSE" and file.get("DoseSummationType") != "BEAM":
                if file.get("DVHSequence"):
                    self.doses.append((source, file))
                else:
                    self.without_histograms.append(source)

    def histograms(self) -> Iterator[Histogram]:
        for source, file in self.doses:
            with _reading(source):
                names = self._names(file, source)
                patient = str(file.get("PatientID") or "").strip()
                for item in file.DVHSequence:
                    if name := _structure_name(item, names):
                        where = f"'{name}' of {source}"
                        yield Histogram(
                            patient, name, source, partial(_curve, item, where, self.prescription)
                        )

    def _names(self, file: Dataset, source: str) -> dict[int, str]:
        for reference in file.get("ReferencedStructureSetSequence", []):
            if names := self.structure_names.get(reference.ReferencedSOPInstanceUID):
                return names
        raise InputError(f"The RT Structure Set to which {source} refers is not among the files. Add it.")


@contextmanager
def _reading(source: str) -> Iterator[None]:
    """pydicom's warnings and errors quote values from the file, which may identify the patient."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"Cannot read {source}: the DICOM data are damaged or incomplete.") from None


def _structure_name(item: Dataset, names: dict[int, str]) -> str:
    """A histogram of several regions is named like 'Lungs - GTV'."""
    terms = [
        ("-" if region.get("DVHROIContributionType") == "EXCLUDED" else "+", int(region.ReferencedROINumber))
        for region in item.DVHReferencedROISequence
    ]
    joined = " ".join(f"{sign} {names.get(number) or f'ROI {number}'}" for sign, number in sorted(terms))
    return joined.removeprefix("+ ")


def _curve(item: Dataset, where: str, prescription: float | None) -> Curve | None:
    with _reading(where):
        if not item.get("DVHData"):
            return None
        widths, volumes = np.array(item.DVHData, dtype=np.float64).reshape(-1, 2).T
        widths = widths * float(item.get("DVHDoseScaling") or 1)
        edges = _in_grays(np.r_[0, np.cumsum(widths)], item.DoseUnits, where, prescription)
        in_cc = item.DVHVolumeUnits == "CM3"
        if item.DVHType == "CUMULATIVE":
            return from_cumulative(edges[:-1], volumes, volumes[0] if in_cc else None, where)
        if item.DVHType == "DIFFERENTIAL":
            return from_differential(edges, volumes, volumes.sum() if in_cc else None, where)
    raise InputError(f"In {where}, the histogram is neither cumulative nor differential.")


def _in_grays(doses: Floats, unit: str, where: str, prescription: float | None) -> Floats:
    if unit != "RELATIVE":
        return doses * {"GY": 1.0, "CGY": 0.01}[unit]
    return doses * grays_per_percent(prescription, where)
