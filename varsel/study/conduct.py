"""What selections and comparisons share: the journal, the workers, and what happens on Ctrl-C."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Generic, Protocol, TypeVar

from varsel.fitting.compiling import announcing_compilation
from varsel.model.comparison import Contest
from varsel.model.progress import Progress
from varsel.model.result import Provenance, Selection
from varsel.model.settings import Settings
from varsel.study.storage import Journal
from varsel.study.workers import Workers

Stored = TypeVar("Stored", Selection, Contest)


class Procedure(Protocol, Generic[Stored]):  # type: ignore[misc]
    provenance: Provenance

    def run(self, workers: Workers, progress: Progress) -> Stored: ...

    def partial(self) -> Stored | None:
        """What had been finished when `run` was interrupted, if anything. It must be quick."""


def conduct(
    procedure: Procedure[Stored], settings: Settings, progress: Progress, keep: Callable[[Stored], None]
) -> None:
    """Hand the result to `keep`, or after Ctrl-C the partial one. Only then does the journal go."""
    journal = Journal(settings.out, procedure.provenance.fingerprint, overwrite=settings.overwrite)
    finished = False
    with ExitStack() as stack:
        stack.callback(lambda: journal.close(finished=finished))
        compiling = "Compiling the fitting kernels for this machine. Later runs will not need to."
        stack.enter_context(announcing_compilation(lambda: progress.say(compiling)))
        workers = Workers(settings.jobs, settings.cluster, journal, progress)
        stack.callback(workers.close)
        if journal.records:
            progress.say(f"Resuming: {len(journal.records)} finished steps are kept.")
        try:
            result = procedure.run(workers, progress)
        except KeyboardInterrupt:
            if partial := procedure.partial():
                keep(partial)
            raise
        keep(result)
        finished = True
