"""The commands that run no search."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import varsel
from varsel.cli.options import given, taking
from varsel.cli.output import notify, render


@taking({"sheet", "decimal"})
def predict(
    result: Annotated[Path, typer.Argument(help="A result.json, or its folder.")],
    table: Annotated[str, typer.Argument(help="The patients; - for standard input.")],
    **options: Any,
) -> None:
    """Write the selected model's risk for each row of a table, as CSV."""
    from varsel.report.csv import to_csv

    loaded = varsel.load(result)
    predictions, notices = loaded.predictions(table, **given(options))
    sys.stdout.write(to_csv(predictions))
    if loaded.record.partial:
        notify("Note: this result is partial, so its model is provisional.")
    for notice in notices:
        notify(f"Note: {notice}")


@taking({"plugin"})
def plugins(**options: Any) -> None:
    """List the methods, criteria, encodings and selectors that are available."""
    from varsel.plugin.registry import HOOKS, Registry
    from varsel.report.terminal import grid

    registry = Registry(map(Path, options["plugin"] or ()))
    rows = []
    for kind in HOOKS:
        for entry in (entry for entry in registry.entries if entry.kind == kind):
            listed = f" Options: {', '.join(entry.options)}." if entry.options and kind != "pipeline" else ""
            rows.append([kind, entry.name, entry.origin, entry.description + listed])
    render(grid(["Kind", "Name", "From", "What it does"], rows, left=range(4)))
    for problem in [*registry.broken, *registry.clashes()]:
        notify(f"Note: {problem}")
