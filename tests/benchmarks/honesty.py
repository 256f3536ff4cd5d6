"""the default run on simulated tables whose truth is known"""

import numpy as np
from sklearn.metrics import roc_auc_score

import varsel
from tests.benchmarks.common import heading, row
from tests.support import simulated

CASES = {"noise, 133 × 100": (100, ()), "three effects, 133 × 17": (17, (0.8, -0.6, 0.5))}


def main():
    heading(
        "20 tables of",
        "No variable",
        "A true variable",
        "Apparent AUC",
        "Validated AUC",
        "Fresh sample",
        "Interval covers",
    )
    for name, (columns, effects) in CASES.items():
        fresh, figures = simulated(50_000, columns, effects, seed=999, intercept=-1.4), []
        for seed in range(20):
            result = varsel.select(simulated(133, columns, effects, seed=200 + seed, intercept=-1.4), "y")
            model, validation = result.selected, result.validation
            truth = roc_auc_score(fresh.y, result.predictions(fresh)[0].probability)
            found = bool({*model.variables} & {f"x{column}" for column in range(len(effects))})
            covered = validation.auc_interval[0] <= truth <= validation.auc_interval[1]
            figures.append([model.order == 0, found, model.auc, validation.auc, truth, covered])
        totals = np.sum(figures, axis=0)
        row(
            name,
            int(totals[0]),
            int(totals[1]),
            *(f"{total / 20:.3f}" for total in totals[2:5]),
            int(totals[5]),
        )
