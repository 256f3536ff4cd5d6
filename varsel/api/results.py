"""The results that users hold."""

import json
import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from varsel.data.reading import read_table
from varsel.model.arrays import Floats
from varsel.model.comparison import Contest, Variant
from varsel.model.errors import InputError
from varsel.model.result import Model, Selection, Validation
from varsel.report import terminal
from varsel.study import prediction, storage

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Record = TypeVar("Record", Selection, Contest)


class _Held(Generic[Record]):
    def __init__(self, record: Record) -> None:
        self.record: Record = record

    @property
    def notices(self) -> list[str]:
        return self.record.notices

    def to_dict(self) -> dict[str, Any]:
        """What result.json holds."""
        return self.record.model_dump(mode="json")

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)

    def to_html(self) -> str:
        """The report: one page that needs no other file."""
        from varsel.report.html import render

        return render(self.record)

    def tables(self) -> dict[str, "pd.DataFrame"]:
        """The report's tables, by name."""
        from varsel.report.frames import tables

        return tables(self.record)

    def figures(self) -> dict[str, "Figure"]:
        """The report's plots, by name."""
        from varsel.report.plots import figures

        return figures(self.record)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write result.json and report.html. Another run's files are replaced only with `overwrite`."""
        path = Path(folder)
        storage.claim_folder(path, self.record.provenance.fingerprint, overwrite=overwrite)
        if self.record.partial and storage.holds_finished(path, self.record.provenance.fingerprint):
            return
        storage.write_atomically(path / storage.RESULT, self.to_json() + "\n")
        for stale in (storage.REPORT, storage.TABLE):
            (path / stale).unlink(missing_ok=True)
        if not self.record.partial:  # Ctrl-C should not wait for plots
            for name, text in self._companions().items():
                storage.write_atomically(path / name, text)

    def _companions(self) -> dict[str, str]:
        return {storage.REPORT: self.to_html()}

    def __repr__(self) -> str:
        return terminal.as_text(self.record)

    def _repr_html_(self) -> str:
        from varsel.report.html import render_summary

        return render_summary(self.record)


class Result(_Held[Selection]):
    """A selection. `record` has every field of result.json as an attribute."""

    @property
    def selected(self) -> Model:
        return self.record.selected

    @property
    def models(self) -> list[Model]:
        return self.record.models

    @property
    def validation(self) -> Validation | None:
        return self.record.validation

    @property
    def stability(self) -> dict[str, float]:
        return self.record.stability

    def predict(self, table: Any, **reading: Any) -> Floats:
        """The risk for each row of a frame or file. An unseen level or a shifted range raises a warning."""
        predictions, notices = self.predictions(table, **reading)
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        return predictions.iloc[:, 1].to_numpy(copy=True)

    def predictions(self, table: Any, **reading: Any) -> tuple["pd.DataFrame", list[str]]:
        """What `varsel predict` writes, and its notices. `reading` may give `sheet` and `decimal`."""
        continuous = self.record.data.event is None
        return prediction.predict(
            self.selected.formula, read_table(table, keep_empty=True, **reading), continuous=continuous
        )

    def constraint(self, variable: str, risk: float, **others: float | str) -> float:
        """The value of a variable at which risk reaches a level. Others not given are imputed."""
        formula = self.selected.formula
        if formula.form != "logistic":
            raise InputError("A rule has only two risks, and its thresholds are in its text.")
        return prediction.constraint(formula, variable, risk, others)


class Comparison(_Held[Contest]):
    """A comparison. `record` has every field of result.json as an attribute."""

    @property
    def variants(self) -> list[Variant]:
        return self.record.variants

    def to_frame(self) -> "pd.DataFrame":
        """One row for each variant."""
        return self.tables()["variants"]

    def to_csv(self) -> str:
        """Every figure in tidy form: one row for each variant, fold or order, and measure."""
        from varsel.report.csv import to_csv

        return to_csv(self.tables()["tidy"])

    def _companions(self) -> dict[str, str]:
        return {storage.TABLE: self.to_csv()} | super()._companions()


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `result` holds the finished work, marked as partial, or None if there was none."""

    def __init__(self, result: Result | Comparison | None) -> None:
        super().__init__()
        self.result = result


def load(path: str | PathLike[str]) -> Result:
    """A saved selection, from result.json or its folder. Loading runs no code from it and needs no plugin."""
    record = storage.read_result(Path(path))
    if isinstance(record, Contest):
        raise InputError(
            f"{path} is a comparison, which holds no model. Run `varsel select` with the best method."
        )
    return Result(record)
