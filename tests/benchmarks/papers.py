"""the studies in docs/studies, on the simulated cohort and on real tables"""

from pathlib import Path

import pandas as pd

import varsel
from tests.benchmarks.common import heading, public, row

STUDIES = Path(__file__).parents[2] / "docs" / "studies"


def agreement(a, b):
    same = [x.variables == y.variables for x, y in zip(a.models, b.models, strict=True)]
    return f"{sum(same)} of {len(same)}"


def findings(table):
    def study(name, **options):
        return varsel.compare(table, "y", config=STUDIES / f"{name}.toml", **options).variants

    gayou, exhaustive, drees = study("table-1", validate="10x1")
    yield "Orders 2-6 where the GA finds the exhaustive optimum", agreement(gayou, exhaustive)
    yield "Orders 2-6 where DREES picks the GA's model", agreement(drees, gayou)
    yield "Order chosen by the GA, and by DREES", f"{len(gayou.selected)}, {len(drees.selected)}"
    yield "Validated AUC of the GA, and of DREES", f"{gayou.validation.auc:.3f}, {drees.validation.auc:.3f}"
    lowest = [
        min(variant.models, key=lambda model: model.penalty).order
        for variant in study("rho-sweep", validate="none")
    ]
    yield "Order of lowest penalty at ρ = 0, 0.25, 0.5, 0.75, 1", ", ".join(map(str, lowest))
    yield (
        "Orders where AUC and Spearman pick the same model",
        agreement(*study("auc-against-spearman", validate="none")),
    )
    grid = pd.DataFrame(
        [{**each.method.settings, "hit": each.reached_best} for each in study("parameter-grid")[1:]]
    )
    for setting in ("population", "crossover_fraction", "mutation_rate"):
        rates = grid.groupby(setting).hit.mean()
        yield (
            f"% of runs at the optimum, {setting} {', '.join(f'{v:g}' for v in rates.index)}",
            ", ".join(f"{100 * rate:.0f}" for rate in rates),
        )


def main():
    tables = {"simulated": varsel.simulate_pneumonitis().rename(columns={"pneumonitis": "y"})}
    for name, table in public("icu", "saheart"):
        tables[name] = table.drop(columns=["white", "uncons"], errors="ignore")
    columns = [dict(findings(table)) for table in tables.values()]
    heading("", *tables)
    for finding in columns[0]:
        row(finding, *(column[finding] for column in columns))
