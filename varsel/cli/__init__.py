"""The `varsel` command. Nothing heavy is imported until a command runs."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

import varsel
from varsel.cli import studies, tools
from varsel.cli.dvh import dvh
from varsel.model.errors import InputError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (
    studies.select,
    studies.compare,
    tools.predict,
    studies.update,
    dvh,
    tools.plugins,
    studies.demo,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"varsel {varsel.__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Select variables for a clinical outcome model, and say honestly how well it predicts."""


def main() -> None:
    # varsel's own threads use every core; a second pool in the linear algebra library only gets in their way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Sweeping the libraries' many lasting objects, again and again, would take a quarter of a short run.
    gc.set_threshold(50_000, 50, 100)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except (InputError, OSError) as error:
        from varsel.report.text import visible

        print(f"Error: {visible(str(error))}", file=sys.stderr)
        sys.exit(2)
