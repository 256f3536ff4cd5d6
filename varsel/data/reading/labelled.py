"""SPSS and Stata files, whose codes may carry labels."""

import io
import re
from typing import Any, Literal

import pandas as pd
import pyreadstat

from varsel.data.reading.frames import read_frame
from varsel.data.reading.spelling import is_missing, to_text
from varsel.data.table import Table, listed
from varsel.model.errors import InputError

_NO_VALUE = re.compile(
    r"\b(missing|unknown|refused|no (answer|data)|don.?t know"
    r"|not (known|done|measured|recorded|available|applicable|assessed))\b",
    re.I,
)


def read_labelled(data: bytes, source: str, program: Literal["SPSS", "Stata"], decimal: str | None) -> Table:
    """Codes that the file declares as missing are missing."""
    read: Any = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        frame, metadata = read(io.BytesIO(data))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"Cannot read {source} as a file from {program}: {error}") from error
    factors, notices = [], []
    for name, storage in metadata.readstat_variable_types.items():
        if storage == "float" and frame[name].dtype.kind == "f":
            frame[name] = frame[name].astype("float32")
    for name, labels in metadata.variable_value_labels.items():
        codes = set(frame[name].dropna())
        used = {code: label for code, label in labels.items() if code in codes and label.strip()}
        absent = {code: label for code, label in used.items() if is_missing(label) or _NO_VALUE.search(label)}
        if _is_factor(len(codes) - len(absent), len(used) - len(absent)):
            frame[name] = pd.Series([used.get(code, code) for code in frame[name]], dtype=object)
            factors.append(name)
        elif used:
            frame[name] = frame[name].mask(frame[name].isin(absent))
            notices.append(_partly_labelled_notice(name, absent))
    table = read_frame(frame, source, decimal, factors)
    table.notices += notices
    return table


def _is_factor(codes: int, labelled: int) -> bool:
    """A scale with labels at its ends, or an age with a label on 999, is still a number."""
    return 2 * labelled > codes


def _partly_labelled_notice(name: str, absent: dict[Any, str]) -> str:
    notice = f"Only some values of '{name}' have labels, so its values were read and not the labels."
    codes = [f"{to_text(code)} = {label}" for code, label in absent.items()]
    return f"{notice} Read as missing: {listed(codes)}." if codes else notice
