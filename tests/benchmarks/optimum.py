"""how often a search ends at the exhaustive optimum, on simulated correlated candidates"""

import varsel
from tests.benchmarks.common import heading, row
from tests.support import simulated

# Candidates, the orders that `auto` does not simply enumerate, and tables. Each table is searched 5 times.
SHAPES = [(30, "7-8", 4), (60, "5", 4), (100, "4", 6), (300, "3", 6), (1000, "3", 1)]


def main():
    heading("Candidates", "Orders", "Runs", "`auto`", "`gayou`")
    for columns, orders, tables in SHAPES:
        hits = []
        for seed in range(100, 100 + tables):
            table = simulated(
                133, columns, (0.8, 0, 0, -0.6, 0, 0, 0.5), seed=seed, correlation=0.7, intercept=-1.5
            )
            same = {"orders": orders, "fitness": "auc,pvalue", "max_correlation": 0.8, "validate": "none"}
            best = varsel.select(table, "y", method="exhaustive", **same).models
            searches = varsel.compare(
                table, "y", methods="auto,gayou", vary={"seed": range(5)}, **same
            ).variants
            hits += [
                (search.method.name, found.penalty <= optimum.fitness + 1e-9)
                for search in searches
                for found, optimum in zip(search.models, best, strict=True)
            ]
        counts = [sum(hit for name, hit in hits if name == method) for method in ("auto", "gayou")]
        row(columns, orders, len(hits) // 2, *counts)
