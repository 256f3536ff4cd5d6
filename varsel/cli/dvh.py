"""`varsel dvh`: dose-volume histograms -> a CSV of dose metrics."""

import sys
from typing import Annotated

from typer import Argument, Option

_LONG_TABLES = "Long tables"
_DECIMALS = 10  # enough for any planning system, and few enough to hide rounding error


def dvh(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILES...",
            help="Eclipse text exports, DICOM RT Dose files with their structure sets, folders of these, "
            "or long tables of patient, dose and volume.",
        ),
    ],
    structure: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="The organ. Join other spellings with '|', and list several with commas."
        ),
    ] = None,
    metrics: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help="Any of V30, V30cc, D30, D2cc, V10-V90:10, mean, min, max, volume, gEUD:4 and "
            "NTCP:TD50=76.9:m=0.13:n=0.09. By default, V10 to V90 in tens, mean and max.",
        ),
    ] = None,
    prescription: Annotated[
        float | None, Option(metavar="GY", help="The dose of 100%, for relative doses in files that lack it.")
    ] = None,
    dose_unit: Annotated[
        str | None, Option(metavar="UNIT", help="Gy, cGy or percent.", rich_help_panel=_LONG_TABLES)
    ] = None,
    volume_unit: Annotated[
        str | None, Option(metavar="UNIT", help="cc or percent.", rich_help_panel=_LONG_TABLES)
    ] = None,
    curves: Annotated[
        str | None,
        Option(
            metavar="KIND", help="cumulative (the default) or differential.", rich_help_panel=_LONG_TABLES
        ),
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="The sheet of a workbook.", rich_help_panel=_LONG_TABLES)
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar="MARK", help="The decimal mark, '.' or ','.", rich_help_panel=_LONG_TABLES)
    ] = None,
) -> None:
    """Turn dose-volume histograms into a CSV of dose metrics, with one row for each patient."""
    from varsel.data.dvh import dvh_table
    from varsel.data.dvh.metrics import DEFAULT_METRICS
    from varsel.report.csv import to_csv
    from varsel.report.text import visible

    table = dvh_table(
        files,
        structure=structure,
        metrics=DEFAULT_METRICS if metrics is None else metrics,
        prescription=prescription,
        dose_unit=dose_unit,
        volume_unit=volume_unit,
        curves=curves,
        sheet=sheet,
        decimal=decimal,
    )
    for notice in table.attrs["notices"]:
        print(visible(notice), file=sys.stderr)
    sys.stdout.buffer.write(to_csv(table.round(_DECIMALS)).encode())
