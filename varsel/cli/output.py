"""Results go to standard output, and everything else to standard error."""

import sys
from typing import Any

from varsel.report.text import visible

_PIPE_WIDTH = 120


def notify(sentence: str) -> None:
    print(visible(sentence), file=sys.stderr)


def render(renderable: Any) -> None:
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    with console.capture() as captured:
        console.print(renderable)
    print("\n".join(row.rstrip() for row in captured.get().splitlines()), flush=True)


def show(result: Any, form: str) -> None:
    from varsel.report.terminal import summary

    if form == "summary":
        render(summary(result.record))
        notify("")
    else:
        print(result.to_json() if form == "json" else result.to_csv().rstrip("\n"), flush=True)
    for notice in result.notices:
        notify(f"Note: {notice}")
