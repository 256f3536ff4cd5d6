"""The commands that run a study."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import varsel
from varsel.cli.options import OPTIONS, given, taking
from varsel.cli.output import notify, show

TableArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="TABLE", help="CSV, TSV, xlsx, xls, SPSS, Stata or Parquet; - for standard input."
    ),
]
_UPDATE = {"generations", "validate", "seed", "external", "sheet", "decimal", "join", "on"}
_RUNNING = {"jobs", "cluster", "plugin", "out", "overwrite", "json"}


@taking()
def select(table: TableArgument = None, **options: Any) -> None:
    """Find the best model of each order, recommend one, and validate it."""
    _run(partial(varsel.select, table), given(options))


@taking(OPTIONS.keys() - {"external"})
def compare(
    table: TableArgument = None,
    methods: Annotated[
        str | None, typer.Option(metavar="a,b,c", help="Differences are taken from the first.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="population=20,40",
            help="Cross a setting, fitness.CRITERION or PLUGIN.OPTION. Repeatable.",
        ),
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(metavar="N", help="Seeds for each search, and repeats of the folds.")
    ] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print tidy CSV in place of the summary.")] = False,
    **options: Any,
) -> None:
    """Compare methods on the same folds and seeds."""
    _run(
        partial(varsel.compare, table, methods=methods, vary=vary or None, repeats=repeats),
        given(options),
        csv=csv,
    )


@taking(_UPDATE | _RUNNING)
def update(
    result: Annotated[Path, typer.Argument(help="A result.json that holds a rule, or its folder.")],
    table: Annotated[str, typer.Argument(help="The whole history, oldest patient first.")],
    window: Annotated[int | None, typer.Option(metavar="N", help="Learn from the last N rows only.")] = None,
    **options: Any,
) -> None:
    """Go on evolving a rule as new patients arrive."""
    _run(partial(varsel.update, result, table, window=window), given(options))


@taking({"seed", "jobs", "overwrite", "json"})
def demo(
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where to leave the table and the results.")
    ] = Path("varsel-demo"),
    **options: Any,
) -> None:
    """Run a selection on a simulated cohort, and leave its table to look at."""
    table, text = (
        out / "simulated_pneumonitis.csv",
        varsel.simulate_pneumonitis().to_csv(index=False, lineterminator="\n"),
    )
    if table.exists() and table.read_bytes() != text.encode() and not options["overwrite"]:
        raise varsel.InputError(
            f"{table} has been changed. Choose another --out, or replace it with --overwrite."
        )
    out.mkdir(parents=True, exist_ok=True)
    table.write_bytes(text.encode())
    notify("The cohort is simulated: risk truly rises with V30 and falls with tobacco. Running:")
    notify(f"  varsel select {table} --outcome pneumonitis --out {out}")
    _run(partial(varsel.select, table, "pneumonitis"), given(options) | {"out": out})


def _run(study: Callable[..., Any], options: dict[str, Any], *, csv: bool = False) -> None:
    form = "json" if options.pop("json", False) else "csv" if csv else "summary"
    try:
        result = study(progress=True, **options)
    except varsel.Interrupted as interruption:
        if interruption.result:
            show(interruption.result, form)
        notify("Interrupted. With --out, the same command keeps the finished steps and goes on.")
        raise typer.Exit(130) from None
    show(result, form)
    if "out" in options:
        notify(
            f"The results are in {options['out']}. Open {Path(options['out'], 'report.html')} for the report."
        )
    elif form == "summary" and "config" not in options:
        notify("Add --out FOLDER to keep the result and get a report.")
