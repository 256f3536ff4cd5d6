"""`varsel.select`, whole, beside the statsmodels loop, per model scored under the paper's penalty"""

import math

import numpy as np

import varsel
from tests.benchmarks.common import heading, public, row, timed, yardstick
from tests.support import simulated


def mean_error(fits):
    return abs(fits.probabilities - fits.outcome).mean(axis=1)


def cases():
    def cohort(rows):
        return simulated(rows, 17, (0.8, -0.6, 0.5), seed=rows, correlation=0.3, intercept=-1.5)

    yield "133 × 17", cohort(133), range(2, 13), {}, 1000
    yield "133 × 17, criterion in plain numpy", cohort(133), range(2, 13), {"fitness": mean_error}, 200
    yield "1,000 × 17", cohort(1000), range(2, 13), {}, 250
    yield "40,000 × 14", cohort(40_000).drop(columns=["x14", "x15", "x16"]), range(2, 13), {}, 40
    for _, table in public("infarction"):
        usable = table.loc[:, table.isna().mean() <= 0.5]
        yield "infarction, all candidates", usable, range(1, 4), {}, 80
        yield "infarction, 17 candidates", usable.iloc[:, [*range(0, 102, 6), -1]], range(2, 13), {}, 80


def main():
    varsel.select(simulated(), "y", method="exhaustive", validate="none")
    heading("Table", "Orders", "Loop, µs", "varsel, µs", "Ratio (range)", "Target")
    for name, table, orders, options, target in cases():
        counts = {order: math.comb(table.shape[1] - 1, order) for order in orders}
        pairs = []
        for _ in range(5 if len(table) <= 1000 else 3):  # in turn, so that noise falls on both
            seconds, result = timed(
                lambda t=table, k=orders, o=options: varsel.select(
                    t, "y", method="exhaustive", orders=k, validate="none", **o
                )
            )
            pairs.append(
                (
                    yardstick(table, counts, 300 if len(table) < 10_000 else 30),
                    seconds / result.record.search.fits,
                )
            )
        ratios = [theirs / ours for theirs, ours in pairs]
        spread = f"{np.median(ratios):,.0f} ({min(ratios):,.0f} to {max(ratios):,.0f})"
        row(name, f"{orders[0]}-{orders[-1]}", *(1e6 * np.median(pairs, axis=0)).tolist(), spread, target)
