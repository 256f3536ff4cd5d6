"""Where a search's work is done. This runner uses the threads of one process and remembers nothing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeAlias, TypeVar

from varsel.model.formula import Stored

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Record = TypeVar("Record", bound=Stored)
Task: TypeAlias = Callable[["Runner"], Record]


class Runner:
    def __init__(self, threads: int = 1) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(threads, "varsel") if threads > 1 else None

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """Like `map`, on every thread, and reading only a few items ahead."""
        if not self._pool:
            yield from map(function, items)
            return
        waiting: deque[Future[Answer]] = deque()
        for item in items:
            waiting.append(self._pool.submit(function, item))
            if len(waiting) > 3 * self.threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def run(
        self, tasks: Mapping[str, Task[Record]], kind: type[Record], *, spread: bool
    ) -> Iterator[tuple[str, Record]]:
        """Each task's key and record, in any order. Tasks to `spread` may be sent to other processes."""
        return ((key, task(self)) for key, task in tasks.items())

    def progress(self, done: float, total: float) -> None:
        """How far the search has come."""

    def check_duration(self, models: int, seconds: float) -> None:
        """A chance to refuse an enumeration that would take about `seconds` on one core."""

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
