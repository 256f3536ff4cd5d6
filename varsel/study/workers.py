"""Running a study's tasks: on this process's threads, on local processes, or on a Dask cluster."""

import gc
import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

import cloudpickle
import joblib

from varsel.model.errors import InputError
from varsel.model.progress import Progress
from varsel.search.runner import Record, Runner, Task
from varsel.study.storage import Journal

_PROCESS_START = 1.2  # seconds
_IDLE = 0.2  # the share of the cores that threads may leave unused; each process costs 200 MB
_LONGEST = 24 * 3600  # seconds that an enumeration may be expected to take


class Workers(Runner):
    """Skips what the journal already holds, and records what it runs."""

    def __init__(self, jobs: int, cluster: str | None, journal: Journal, progress: Progress) -> None:
        super().__init__(jobs if jobs > 0 else joblib.cpu_count())
        self._journal, self._progress, self._stack = journal, progress, ExitStack()
        self._client = self._stack.enter_context(_connect(cluster)) if cluster else None
        self._alone = _Nested(self)
        self._process_start = _PROCESS_START
        self.searches = 1  # how often the study will repeat the search, for estimates of time

    def run(
        self, tasks: Mapping[str, Task[Record]], kind: type[Record], *, spread: bool
    ) -> Iterator[tuple[str, Record]]:
        recorded = self._journal.records
        yield from ((key, kind.model_validate(recorded[key])) for key in tasks if key in recorded)
        left = {key: task for key, task in tasks.items() if key not in recorded}
        for key, record in self._spread(left) if spread else super().run(left, kind, spread=False):
            self._journal.append(key, record)
            yield key, record

    def gather(
        self, stage: str, tasks: Mapping[str, Task[Record]], kind: type[Record], into: dict[str, Record]
    ) -> None:
        """Run tasks as one stage of the progress display. What finished stays in `into` after Ctrl-C."""
        self._progress.stage(stage)
        for done, (key, record) in enumerate(self.run(tasks, kind, spread=True), 1):
            into[key] = record
            self._progress.update(done, len(tasks))

    def _spread(self, left: dict[str, Task[Record]]) -> Iterator[tuple[str, Record]]:
        """Threads come first. Processes take over if using the idle cores would repay their start."""
        began, cpu_began, done = time.perf_counter(), time.process_time(), 0
        while left and not self._client:
            key = next(iter(left))
            yield key, left.pop(key)(self._alone)
            elapsed, done = time.perf_counter() - began, done + 1
            idle = 1 - (time.process_time() - cpu_began) / elapsed / self.threads
            saving = idle * elapsed / done * (len(left) - 1) if self.threads > 1 and idle > _IDLE else 0
            if left and saving > self._process_start and _can_travel(next(iter(left.values()))):
                break
        if left:
            yield from self._elsewhere(left)

    def _elsewhere(self, tasks: Mapping[str, Task[Record]]) -> Iterator[tuple[str, Record]]:
        if self._client:
            # Tasks travel as bytes: joblib would scatter their arrays, which a worker's death loses.
            config = joblib.parallel_config("dask", client=self._client, n_jobs=-1)
        else:
            config = joblib.parallel_config(
                "loky", n_jobs=self.threads, initializer=_attach, initargs=(os.getpid(),)
            )
            self._process_start = _PROCESS_START / 10  # joblib keeps them
        calls = (
            joblib.delayed(partial(_run_packed, key, cloudpickle.dumps(task)))()
            for key, task in tasks.items()
        )
        with config, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="joblib")  # it warns of tasks cancelled by Ctrl-C
            results = joblib.Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch="n_jobs+2")(
                calls
            )
            try:
                yield from results
            except Exception as error:
                if not self._client or isinstance(error, InputError):
                    raise
                cause = f"{type(error).__name__}: {error}"
                raise InputError(
                    f"The cluster failed ({cause}). With --out, the same command resumes."
                ) from error
            finally:
                results.close()

    def progress(self, done: float, total: float) -> None:
        self._progress.update(done, total)

    def check_duration(self, models: int, seconds: float) -> None:
        cores = sum(self._client.nthreads().values()) or 1 if self._client else self.threads
        if seconds * self.searches / cores > _LONGEST:
            days = seconds * self.searches / cores / 86400
            repeated = f", repeated {self.searches} times by validation," if self.searches > 1 else ""
            count = f"{models:,}" if models < 10**30 else f"over 10^{len(str(models)) - 1}"
            raise InputError(
                f"An exhaustive search of {count} models{repeated} would take about {days:,.3g} days. Lower "
                "--orders, or use --method auto, or --method branch-and-bound for deviance, AIC and BIC."
            )

    def close(self) -> None:
        super().close()
        self._stack.close()


class _Nested(Runner):
    """For a task run in this process: it shares the threads, but not the journal or the progress display."""

    def __init__(self, outer: Workers) -> None:
        super().__init__()
        self.threads, self._pool = outer.threads, outer._pool
        self.check_duration = outer.check_duration  # type: ignore[method-assign]


def _can_travel(task: object) -> bool:
    try:
        cloudpickle.dumps(task)
    except (pickle.PicklingError, TypeError):
        return False
    return True


def _run_packed(key: str, task: bytes) -> tuple[str, Any]:
    return key, pickle.loads(task)(Runner())


def _attach(parent: int) -> None:
    """A local worker leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000, 50, 100)  # as on the command line

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.3)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--cluster needs Dask. Install varsel with its 'dask' extra.") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=20)
    except TimeoutError:
        client.close()
        raise InputError(f"The cluster at {address} has no worker. Start some with `dask worker`.") from None
    return client
