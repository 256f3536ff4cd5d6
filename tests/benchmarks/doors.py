"""seconds for every method, and every other job, through each interface"""

import tempfile
from pathlib import Path

import pandas as pd

import varsel
from tests.benchmarks.common import heading, public, row, timed, timed_command
from tests.support import awkward, simulated
from varsel.data.reading import read_table
from varsel_builtins import BASELINES, PIPELINES

METHODS = [*PIPELINES, *BASELINES]


def attempt(work):
    try:
        return timed(work)[0]
    except varsel.InputError:
        return "refused"


def main():
    tables = {"small, 150 × 7": awkward(150), "wide, 200 × 500": simulated(200, 500, seed=7, correlation=0.5)}
    tables |= {"tall, 20,000 × 15": simulated(20_000, 15, seed=8), **dict(public("icu"))}
    for method in ("auto", "rules", "lasso"):
        varsel.select(awkward(), "y", method=method, validate="none").to_html()
    heading("`varsel.select`, orders 1-3, not validated", *tables)
    for method in METHODS:
        options = {"method": method, "orders": "1-3", "validate": "none"}
        row(
            method,
            *(attempt(lambda t=table, o=options: varsel.select(t, "y", **o)) for table in tables.values()),
        )

    heading("Job, orders 1-3", *tables)
    with tempfile.TemporaryDirectory() as temporary:
        columns = [
            dict(jobs(table, Path(temporary, str(place)))) for place, table in enumerate(tables.values())
        ]
        for job in columns[0]:
            row(job, *(column[job] for column in columns))
        reading(Path(temporary, "large.csv"))


def jobs(table, folder):
    folder.mkdir()
    table.to_csv(file := folder / "table.csv", index=False)
    X, y, given = table.drop(columns="y"), table.y, [file, "--outcome", "y", "--orders", "1-3"]
    seconds, result = timed(lambda: varsel.select(table, "y", orders="1-3"))
    yield "`varsel.select`, validated", seconds
    yield "`varsel select --out`, validated", timed_command("select", *given, "--out", folder)[0]
    yield (
        "`varsel.compare`, auto and forward",
        timed(lambda: varsel.compare(table, "y", methods="auto,forward", orders="1-3"))[0],
    )
    yield "`varsel compare`, the same", timed_command("compare", *given, "--methods", "auto,forward")[0]
    for estimator in (varsel.GeneticSelector, varsel.SelectionClassifier, varsel.RuleClassifier):
        yield (
            f"`{estimator.__name__}.fit`",
            timed(lambda e=estimator: e(orders="1-3", n_jobs=-1).fit(X, y))[0],
        )
    yield "`Result.predict`", timed(lambda: result.predict(table))[0]
    yield "`varsel predict`", timed_command("predict", folder, file)[0]
    yield "the report", timed(result.to_html)[0]


def reading(file):
    simulated(100_000, 199).round(5).to_csv(file, index=False)

    def typed():
        table = read_table(file)
        return [table.column(name) for name in table.names]

    heading("Reading 100,000 × 200", "Seconds")
    row("varsel", timed(typed, 3)[0])
    row("`pandas.read_csv`", timed(lambda: pd.read_csv(file), 3)[0])
