import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import varsel
from tests.support import simulated

TABLE = simulated(130, 9, (1, -0.8, 0.5))
STUDIES = sorted((Path(__file__).parents[2] / "docs" / "studies").glob("*.toml"))


def test_each_variant_gets_what_select_would_give_it():
    comparison = varsel.compare(TABLE, "y", methods="auto,forward", orders="1-3")
    for variant in comparison.variants:
        alone = varsel.select(TABLE, "y", method=variant.name, orders="1-3")
        assert (variant.validation, variant.selected) == (alone.validation, alone.selected.variables)
    first, second = comparison.variants
    gaps = [b.log_loss - a.log_loss for a, b in zip(first.folds, second.folds, strict=True)]
    difference = second.differences["log_loss"]
    naive_margin = 2.045 * np.std(gaps, ddof=1) / np.sqrt(30)
    assert difference.mean == pytest.approx(np.mean(gaps))
    assert difference.interval[1] - difference.mean == pytest.approx(
        naive_margin * np.sqrt(1 + 30 / 9), rel=0.01
    )
    assert len(comparison.to_frame()) == 2 and len(pd.read_csv(io.StringIO(comparison.to_csv()))) > 200


def test_vary_crosses_settings_weights_and_options_but_runs_a_baseline_once_for_each_fitness():
    vary = ["population=10", "population=20", "fitness.pvalue=0,0.5", "pvalue.threshold=0.05"]
    comparison = varsel.compare(
        TABLE, "y", methods="gayou,exhaustive", vary=vary, orders=2, generations=3, validate="none"
    )
    assert len(comparison.variants) == 4 + 2
    method = comparison.variants[3].method
    assert (method.settings["population"], method.fitness) == (20, {"auc-grid": 1, "pvalue": 0.5})
    assert method.settings["options"]["pvalue"]["threshold"] == 0.05


def test_reaching_the_best_is_counted_only_under_a_shared_fitness():
    variants = [
        {"name": "tiny", "method": "gayou", "fitness": "deviance", "population": 4, "generations": 1},
        {"method": "exhaustive", "fitness": "deviance"},
    ]
    tiny, exhaustive = varsel.compare(
        TABLE, "y", variants=variants, orders="3-4", repeats=5, validate="none"
    ).variants
    assert exhaustive.reached_best == 1 and tiny.reached_best < 0.5
    apart = varsel.compare(TABLE, "y", methods="gayou,exhaustive", orders=2, validate="none")
    assert [variant.reached_best for variant in apart.variants] == [None, None]


def test_one_failure_loses_nothing_else():
    variants = [{"name": "broken", "method": "forward", "fitness": lambda fits: 1 / 0}, {"method": "forward"}]
    comparison = varsel.compare(TABLE, "y", variants=variants, validate="3x1")
    assert "ZeroDivisionError" in comparison.variants[0].error and "'broken' failed" in comparison.notices[0]
    assert comparison.variants[1].validation.auc > 0.6 and comparison.record.reference == "forward"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--methods"),
        ({"methods": "forward,lassso"}, "Did you mean 'lasso'"),
        ({"methods": "forward,forward"}, "Two variants"),
        ({"methods": "gayou", "vary": "populaton=10,20"}, "Did you mean 'population'"),
        ({"methods": "gayou", "vary": "validate=2x1,3x1"}, "share the patients"),
        ({"methods": "branch-and-bound", "fitness": "auc"}, "Every variant failed"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(varsel.InputError, match=message):
        varsel.compare(TABLE, "y", **options)


@pytest.mark.parametrize("study", STUDIES, ids=lambda path: path.stem)
def test_the_papers_studies_run(study):
    comparison = varsel.compare(
        varsel.simulate_pneumonitis(60), config=study, orders=2, generations=2, validate="none", repeats=1
    )
    assert len(comparison.variants) > 1 and all(variant.models for variant in comparison.variants)
