import pandas as pd
import pytest

import varsel


def test_cells_are_plain_values(shape, result_of):
    frames = result_of(shape).tables()
    assert "cohort" in frames
    for frame in frames.values():
        assert len(frame)
        assert frame.map(pd.api.types.is_scalar).all(axis=None)


def test_odds_ratios_are_the_unshrunk_ones_in_full(result_of):
    result = result_of("logistic")
    frame = result.tables()["odds_ratios"].set_index("term")
    assert ["Intercept", *frame.index] == list(result.selected.coefficients)
    for term, row in frame.iterrows():
        fit = result.selected.coefficients[term]
        assert (row.odds_ratio, row.odds_ratio_low, row.odds_ratio_high) == (fit.odds_ratio, *fit.interval)
    assert frame.loc["ward[north]", ["reference", "joint_p"]].tolist() == [
        "east",
        result.selected.p_values["ward"],
    ]


def test_performance_has_a_column_for_each_sample(result_of):
    record = result_of("logistic").record
    auc = result_of("logistic").tables()["performance"].set_index("measure").loc["auc"]
    assert (auc.apparent, auc.validated, auc.external) == (
        record.apparent.auc,
        record.validation.auc,
        record.external.auc,
    )
    assert (auc.validated_low, auc.validated_high) == record.validation.auc_interval


def test_the_selected_model_is_listed_even_at_order_0(result_of):
    models = result_of("order 0").tables()["models"]
    assert models.order.tolist() == [0, 1, 2]
    assert models.selected.tolist() == [True, False, False]


def test_the_cohort_has_every_candidate_and_counts_a_selected_flag(result_of):
    assert result_of("wide").tables()["cohort"].variable.nunique() == 1000
    flag = result_of("logistic").tables()["cohort"].query("variable == 'flag'")
    assert (flag.level.tolist(), flag.patients.sum()) == (["0", "1"], 240)


def test_variants_have_a_row_each_with_their_differences(result_of):
    comparison = result_of("comparison")
    frame, gap = comparison.to_frame().set_index("variant"), comparison.variants[3].differences["log_loss"]
    assert frame.index.tolist() == ["exhaustive", "forward", "stepwise", "lasso", "broken"]
    assert frame.loc["lasso"].filter(like="log_loss_difference").tolist() == [gap.mean, *gap.interval, gap.p]
    assert frame.auc.isna().tolist() == [False] * 4 + [True]
    assert frame.error["broken"] == "It raised <an error>."
    assert list(result_of("unvalidated comparison").to_frame()) == list(comparison.to_frame())


def test_tidy_rows_are_unique_and_add_up(result_of):
    comparison = result_of("comparison")
    tidy = comparison.tables()["tidy"]
    assert not tidy.drop(columns="value").duplicated().any()
    means = tidy.query("scope == 'fold' and measure == 'auc'").groupby("variant").value.mean()
    assert means.to_dict() == pytest.approx(
        {each.name: each.validation.auc for each in comparison.variants[:4]}
    )
    penalties = tidy.query("variant == 'exhaustive' and measure == 'penalty'").set_index("order").value
    assert penalties.to_dict() == {best.order: best.penalty for best in comparison.variants[0].models}


def test_a_comparison_with_nothing_finished_still_has_its_outputs(result_of):
    record = result_of("comparison").record
    unfinished = varsel.Comparison(
        record.model_copy(update={"variants": record.variants[4:], "partial": True})
    )
    assert unfinished.to_csv() == "variant,scope,repeat,fold,order,measure,value\n"
    assert "Provisional" in unfinished.to_html()
