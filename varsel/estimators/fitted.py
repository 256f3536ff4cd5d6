"""A search that runs at once, and a result that is written only when someone needs it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from varsel.api import Result
from varsel.model.formula import Formula
from varsel.model.progress import Progress
from varsel.study.selection import Selecting
from varsel.study.setup import Study
from varsel.study.storage import Journal
from varsel.study.trial import Attempt, Trial
from varsel.study.workers import Workers


@contextmanager
def _workers(jobs: int, **finished: Trial) -> Iterator[Workers]:
    journal = Journal(None, "", overwrite=False)
    journal.records |= finished
    with closing(Workers(jobs, None, journal, Progress())) as workers:
        yield workers


def finish(selecting: Selecting, jobs: int, **finished: Trial) -> Result:
    """Run a selection to its end, resuming from the `finished` steps."""
    with _workers(jobs, **finished) as workers:
        return Result(selecting.run(workers, Progress()))


class Fitted:
    """It holds the patients until the result is written, which pickling does first: a pickle has no rows."""

    def __init__(self, study: Study) -> None:
        with _workers(study.settings.jobs) as workers:
            self._trial = Attempt(study.job, workers).run()
        self._state: Study | Result = study
        if study.settings.validate != "none" or study.job.method.shrinks or len(self._trial.choices) > 1:
            self.formula: Formula = self.result.selected.formula
        else:
            self.formula = self._trial.models[self._trial.choices[0]].formula

    @property
    def result(self) -> Result:
        if isinstance(study := self._state, Study):
            self._state = study = finish(Selecting(study), study.settings.jobs, search=self._trial)
        return study

    @property
    def smallest(self) -> Formula:
        """The best model of the lowest order that has a variable."""
        return self._trial.models[min(order for order in self._trial.models if order)].formula

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_state": self.result}
