"""the speed of a generation, planted rules, and a depth-3 tree"""

import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import varsel
from tests.benchmarks.common import heading, numeric, public, row, timed
from tests.support import planted_rule

PLANTED = {
    "(x3 >= 0.5) & (x17 < 0) | (x22 >= 1)": ["x3", "x17", "x22"],
    "(x1 >= 0.3) & (x9 < 0) | (x14 >= 0.6) & (x28 >= -0.2)": ["x1", "x9", "x14", "x28"],
    "(x2 >= -0.5) & (x5 < 0.4) & (x11 >= -0.3) & (x29 < 0.8)": ["x2", "x5", "x11", "x29"],
}


def rule_by_rule(codes, outcome, rng):
    """One generation's scoring: a lookup for each gene, joined with numpy's boolean operators."""
    genes, operators = rng.random((500, 20, 10)) < 0.5, (rng.random((500, 19)) < 0.5).tolist()
    sample = rng.choice(len(outcome), 5000, replace=False)
    columns, events = np.ascontiguousarray(codes[sample].T), outcome[sample]
    for rule, joins in zip(genes, operators, strict=True):
        truth, alternative = np.zeros(5000, bool), rule[0].take(columns[0])
        for gene, column, is_and in zip(rule[1:], columns[1:], joins, strict=True):
            if is_and:
                alternative &= gene.take(column)
            else:
                truth |= alternative
                alternative = gene.take(column)
        np.count_nonzero((truth | alternative) == events)


def generation():
    table, rng = planted_rule(50_000, 20), np.random.default_rng(0)
    codes, outcome = (
        (table.drop(columns="y").rank(pct=True) * 9.999).to_numpy(np.intp),
        table.y.to_numpy(bool),
    )

    def search(generations):
        return varsel.select(
            table, "y", method="engoren", generations=generations, validate="none"
        ).record.search.seconds

    search(1)
    pairs = [
        (timed(lambda: rule_by_rule(codes, outcome, rng), 5)[0], (search(310) - search(10)) / 300)
        for _ in range(5)
    ]
    heading("Rule by rule, ms", "A whole generation, ms", "Ratio", "Target")
    row(
        *(1000 * np.median(pairs, axis=0)).tolist(),
        float(np.median([theirs / ours for theirs, ours in pairs])),
        15,
    )


def planted():
    heading("Seed", "Planted rule, 50,000 × 30", "Recovered exactly", "Seconds, validated")
    for seed in range(10):
        rule, variables = list(PLANTED.items())[seed % len(PLANTED)]
        table = planted_rule(50_000, 30, seed, rule=rule)
        seconds, result = timed(lambda t=table, s=seed: varsel.select(t, "y", method="rules", seed=s))
        row(
            seed,
            rule.replace("|", "OR").replace("&", "AND"),
            str(result.selected.variables == variables),
            seconds,
        )


def trees():
    heading("Table", "Balanced accuracy, rules", "Tree", "Conditions, rules", "Tree")
    for name, table in public("gusto", "physionet", "infarction"):
        figures = []
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(table, table.y):
            columns, y = numeric(table, train), table.y
            tree = DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0)
            guesses = tree.fit(columns.iloc[train], y.iloc[train]).predict(columns.iloc[test])
            result = varsel.select(table.iloc[train], "y", method="rules", validate="none")
            scores = [
                balanced_accuracy_score(y.iloc[test], each)
                for each in (result.predictions(table.iloc[test])[0].rule, guesses)
            ]
            figures.append([*scores, result.selected.order, tree.get_n_leaves() - 1])
        row(name, *np.mean(figures, axis=0).tolist())


def main():
    generation()
    planted()
    trees()
