"""What the checks share: a simulated cohort with the usual traps, and the demands made of every plugin."""

import pickle
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import cloudpickle
import numpy as np
import pandas as pd

from varsel.data.reading import read_table
from varsel.model.errors import InputError
from varsel.model.settings import Settings
from varsel.plugin.blame import describe
from varsel.plugin.registry import Entry, Registry
from varsel.study.job import Job
from varsel.study.setup import set_up

Options: TypeAlias = Mapping[str, Any] | None
Files: TypeAlias = Iterable[str | PathLike[str]]
Answer = TypeVar("Answer")

VARIABLES = ("dose", "age", "stage", "near_dose", "noise", "gaps", "rare", "age_again", "idle")
# Each rules out models that would otherwise win.
CONSTRAINTS: dict[str, Any] = {
    "force": ["noise", "gaps"],
    "at_most_one": ["dose", "stage"],
    "max_correlation": 0.8,
}


class ContractError(AssertionError):
    """A plugin breaks its contract."""


def demand(holds: object, fault: str) -> None:
    if not holds:
        raise ContractError(fault)


def simulate(outcome: str) -> pd.DataFrame:
    """`rare` separates and `age_again` is collinear. Twins differ only in `idle`, so it has no effect."""
    rng, count = np.random.default_rng(0), 70
    dose, age, noise, gaps = rng.normal(size=(4, count))
    stage = rng.integers(3, size=count)
    tendency = 1.5 * dose + age + 1.5 * (stage == 2) + rng.logistic(size=count)
    columns = [dose, age, np.array(["I", "II", "III"])[stage], dose + 0.3 * rng.normal(size=count), noise]
    columns += [
        np.where(rng.random(count) < 0.1, np.nan, gaps),
        (tendency > np.sort(tendency)[-3]) * 1,
        2 * age,
    ]
    table = pd.DataFrame(dict(zip(VARIABLES, columns, strict=False)))
    table["y"] = (tendency > 1) * 1 if outcome == "binary" else tendency
    return pd.concat([table.assign(idle=0), table.assign(idle=1)])


@dataclass(frozen=True)
class Bench:
    """A plugin under test, with its options."""

    entry: Entry
    plugin: Any
    registry: Registry

    def job(self, outcome: str = "binary", **options: Any) -> Job:
        settings = Settings.parse({"outcome": "y", "candidates": VARIABLES, "orders": "1-4"} | options)
        return set_up(read_table(simulate(outcome)), settings, self.registry).job


@contextmanager
def checking(kind: str, given: Any, options: Options, files: Files) -> Iterator[Bench]:
    """Any failure inside becomes a `ContractError` that names the plugin."""
    registry = Registry(map(Path, files))
    entry = registry.find(given, kind)
    registry.check_options({entry.name: options or {}}, [entry])
    try:
        plugin = entry.configured(options or {})
        yield Bench(entry, plugin, registry)
        _demand_travels(plugin)
    except Exception as error:
        cause = error.__cause__ if isinstance(error.__cause__, ContractError) else error
        fault = (
            str(cause) if isinstance(cause, ContractError | InputError) else f"It raised {describe(cause)}"
        )
        raise ContractError(f"The {kind} '{entry.name}' breaks its contract. {fault}") from error


def _demand_travels(plugin: object) -> None:
    try:
        pickle.loads(cloudpickle.dumps(plugin))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise ContractError(f"It cannot be pickled, so it cannot be sent to workers: {error}.") from error


def _global_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002


def same(left: object, right: object) -> bool:
    if isinstance(left, np.ndarray):
        return np.array_equal(left, np.asarray(right))
    return left == right


def repeatable(what: str, work: Callable[[], Answer], advice: str) -> Answer:
    """Do the work twice. It must leave the global generators alone, and give one answer."""
    answer = work()  # not watched, since it may import a library that draws a number as it loads
    before = _global_state()
    again = work()
    demand(
        _global_state() == before, f"{what} uses the global random state, so no seed can repeat it. {advice}"
    )
    demand(same(answer, again), f"{what} gave two answers to the same input and seed. {advice}")
    return answer
