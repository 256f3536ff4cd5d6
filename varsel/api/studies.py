"""`select`, `compare` and `update`."""

from collections.abc import Callable
from os import PathLike
from typing import Any, TypeVar

from varsel.api.results import Comparison, Interrupted, Result, load
from varsel.model.errors import InputError
from varsel.model.settings import Settings
from varsel.plugin.registry import Registry
from varsel.report.progress import showing
from varsel.study.comparison import Comparing
from varsel.study.conduct import Procedure, conduct
from varsel.study.config import gather_options
from varsel.study.selection import Selecting
from varsel.study.setup import load_table, set_up
from varsel.study.update import continue_on, continued_settings
from varsel.study.variants import PLAN_OPTIONS, Plan

Held = TypeVar("Held", Result, Comparison)


def select(
    table: Any = None,
    outcome: str | None = None,
    *,
    config: str | PathLike[str] | None = None,
    progress: bool = False,
    **options: Any,
) -> Result:
    """Select variables from a file, or a pandas or polars frame.

    `options` are those of `varsel select`, with underscores for hyphens; a misspelt one is refused. A
    function or object may stand wherever a plugin's name can. `progress` shows a progress bar.
    """
    source, given = _split_table(gather_options(config, {"table": table, "outcome": outcome, **options}))
    settings = Settings.parse(given)
    registry = Registry(settings.plugins)
    return _run(
        lambda: Selecting(set_up(load_table(source, settings), settings, registry)),
        Result,
        settings,
        progress,
    )


def compare(
    table: Any = None,
    outcome: str | None = None,
    *,
    config: str | PathLike[str] | None = None,
    progress: bool = False,
    **options: Any,
) -> Comparison:
    """Run several methods on the same folds and seeds.

    It takes the options of `select`, and `methods`, `variants` (mappings of settings, each with a `name`),
    `vary` (a mapping from a setting to its values) and `repeats`.
    """
    source, given = _split_table(gather_options(config, {"table": table, "outcome": outcome, **options}))
    plan = Plan(**{name: given.pop(name) for name in PLAN_OPTIONS if name in given})
    settings = Settings.parse(given)
    return _run(lambda: Comparing(load_table(source, settings), given, plan), Comparison, settings, progress)


def update(
    result: Result | str | PathLike[str],
    table: Any,
    *,
    window: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Result:
    """Go on evolving a rule. `table` is the whole history, oldest first; `window` keeps its last rows."""
    previous = (result if isinstance(result, Result) else load(result)).record
    settings = continued_settings(previous, gather_options(None, options))
    return _run(
        lambda: continue_on(previous, load_table(table, settings), settings, window),
        Result,
        settings,
        progress,
    )


def _split_table(options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    if "table" not in options:
        raise InputError("Name the table of patients, here or as `table` in the TOML file.")
    return options.pop("table"), options


def _run(prepare: Callable[[], Procedure[Any]], kind: type[Held], settings: Settings, shown: bool) -> Held:
    results: list[Held] = []

    def keep(record: Any) -> None:
        results.append(kind(record))
        if settings.out:
            results[-1].save(settings.out, overwrite=settings.overwrite)

    try:
        with showing(shown) as progress:
            progress.stage("Reading the table")
            conduct(prepare(), settings, progress, keep)
    except KeyboardInterrupt:
        raise Interrupted(results[-1] if results else None) from None
    return results[-1]
