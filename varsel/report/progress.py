"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars
from rich.console import Console

from varsel.model.progress import Progress

_LINE_EVERY = 10  # seconds


class _Bar(Progress):
    def __init__(self, bar: bars.Progress) -> None:
        self._bar, self._task = bar, bar.add_task("", total=None)

    def stage(self, name: str) -> None:
        self._bar.remove_task(self._task)
        self._task = self._bar.add_task(name, total=None)

    def update(self, done: float, total: float) -> None:
        self._bar.update(self._task, completed=done, total=total)

    def say(self, sentence: str) -> None:
        self._bar.console.print(sentence, markup=False, highlight=False)


class _Lines(Progress):
    def __init__(self, console: Console) -> None:
        self._console = console
        self.stage("")

    def stage(self, name: str) -> None:
        self._name = name
        self._began = self._spoke = time.monotonic()

    def update(self, done: float, total: float) -> None:
        if (now := time.monotonic()) - self._spoke > _LINE_EVERY and 0 < done < total:
            left = timedelta(seconds=round((now - self._began) * (total - done) / done))
            self.say(f"{self._name}: {done / total:.0%} done, about {left} remaining")
            self._spoke = now

    def say(self, sentence: str) -> None:
        self._console.print(sentence, markup=False, highlight=False, soft_wrap=True)


@contextmanager
def showing(shown: bool) -> Iterator[Progress]:
    if not shown:
        yield Progress()
    elif not (console := Console(stderr=True)).is_terminal:
        yield _Lines(console)
    else:
        with bars.Progress(
            console=console, transient=True, redirect_stdout=False, speed_estimate_period=600
        ) as bar:
            yield _Bar(bar)
