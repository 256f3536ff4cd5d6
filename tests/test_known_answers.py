"""Published and independently computed answers for the public tables."""

import warnings

import pandas as pd
import pytest

import varsel


def select(table, outcome, method="exhaustive", **options):
    return varsel.select(table, outcome, method=method, validate="none", **options)


@pytest.mark.parametrize("method", ["exhaustive", "branch-and-bound"])
@pytest.mark.parametrize(
    ("file", "outcome", "fitness", "value", "variables"),
    [
        ("saheart.csv", "chd", "bic", 512.4990, "tobacco ldl famhist typea age"),
        ("icu.csv", "died", "aic", 141.284452, "age cancer systolic admit ph pco coma"),
        ("icu.csv", "died", "bic", 165.528624, "age cancer systolic admit coma"),
        ("simulated_133x17.csv", "y", "aic", 144.338, None),
        ("simulated_133x17.csv", "y", "bic", 153.9197, None),
    ],
)
def test_best_subsets(shared, method, file, outcome, fitness, value, variables):
    exclude = "white,uncons" if file == "icu.csv" else None
    selected = select(shared / file, outcome, method, fitness=fitness, exclude=exclude, orders="1-8").selected
    assert selected.fitness == pytest.approx(value, abs=10.0 ** -len(str(value).partition(".")[2]))
    assert selected.proven and (variables is None or set(selected.variables) == set(variables.split()))


@pytest.mark.parametrize(("fitness", "value"), [("aic", 958.9049), ("bic", 980.1023)])
def test_branch_and_bound_on_40_candidates(shared, fitness, value):
    options = {"branch-and-bound": {"effort": 0}}
    selected = select(
        shared / "simulated_1000x40.csv", "y", "branch-and-bound", fitness=fitness, options=options
    ).selected
    assert selected.proven and selected.fitness == pytest.approx(value, abs=1e-4)
    assert fitness == "bic" or selected.variables == ["x0", "x4", "x8", "x9", "x16", "x22", "x36"]


def test_saheart_least_deviance(shared):
    deviances = [
        model.deviance
        for model in select(shared / "saheart.csv", "chd", fitness="deviance", orders="1-5").models
    ]
    assert deviances == pytest.approx([525.5623, 506.6582, 495.3854, 484.7143, 475.6856], abs=1e-4)


def test_saheart_backward_elimination(shared):
    selected = select(shared / "saheart.csv", "chd", "backward", exclude="adiposity,typea").selected
    estimates = {
        term: round(each.estimate, 3) for term, each in selected.coefficients.items() if term != "Intercept"
    }
    assert estimates == {"tobacco": 0.081, "ldl": 0.168, "famhist[Present]": 0.924, "age": 0.044}


def test_birthwt_stepwise(shared):
    table = pd.read_csv(shared / "birthwt.csv").assign(
        ptl=lambda t: t.ptl > 0, ftv=lambda t: t.ftv.clip(upper=2)
    )
    result = select(table, "low", "stepwise", exclude="bwt", categorical="race,ftv")
    dropped = [{*result.record.data.candidates} - {*model.variables} for model in result.models]
    assert dropped == [{"ftv", "age"}, {"ftv"}, set()]
    assert [result.models[-1].fitness, result.selected.fitness] == pytest.approx(
        [217.4755, 213.8516], abs=1e-4
    )


def test_icu_firth_fit(shared):
    result = select(
        shared / "icu.csv", "died", force="age,coma,admit", orders=3, reference="coma=None,admit=Elective"
    )
    expected = {
        "Intercept": (-5.664911, 1.127086),
        "age": (0.03250455, 0.01158773),
        "coma[Stupor]": (4.628238, 1.582848),
        "coma[Coma]": (2.442048, 0.760203),
        "admit[Emergency]": (2.363053, 0.818959),
    }
    found = {
        term: pytest.approx((each.estimate, each.se), rel=1e-5)
        for term, each in result.selected.coefficients.items()
    }
    assert found == expected and result.selected.estimator == "firth"
    assert result.selected.deviance == pytest.approx(141.872647, abs=1e-6)
    assert any("separated by coma = Stupor (5 events of 5)" in notice for notice in result.notices)


def test_orn_published_model_and_dose_constraints(shared):
    result = select(shared / "orn.csv", "ORN_binary", force="D30,Dental_extraction", orders=2)
    estimates = [each.estimate for each in result.selected.coefficients.values()]
    assert estimates == pytest.approx([-6.950914, 0.093332, 0.610661], abs=1e-6)
    assert result.selected.auc == pytest.approx(0.7682, abs=1e-4)
    assert [round(result.constraint("D30", 0.05, Dental_extraction=done), 1) for done in (0, 1)] == [
        42.9,
        36.4,
    ]


def test_orn_by_default(shared):
    result = varsel.select(shared / "orn.csv", "ORN_binary", orders="1-4")
    assert set(result.record.data.left_out) == {"ID", "ORN Grade"}
    assert any("chemotherapy = Both (14 events of 14)" in notice for notice in result.notices)
    assert {"D25", "D30", "D35", "V45", "V50"} & set(result.selected.variables)
    assert result.validation.auc == pytest.approx(0.75, abs=0.025)


def test_icu_by_default(shared):
    result = varsel.select(shared / "icu.csv", "died", orders="1-4", validate="none")
    assert result.record.data.rows == 200 and {"coma", "uncons"} & set(result.selected.variables)


@pytest.mark.parametrize(
    ("file", "outcome", "left_out"),
    [
        ("thyroid_training.csv", "g1_event", {"StudyID", "g1_time", "g2_time"}),
        ("lung_stage3.csv", "deadstat", {"study_id", "survmonth", "survyear"}),
        ("radiomics.csv.gz", "Target", {"ID"}),
        ("birthwt.csv", "low", {"bwt"}),
        ("infarction.csv", "ZSN", {"ID"}),
        ("physionet_a.csv.gz", "In-hospital_death", {"recordid", "Survival", "Length_of_stay"}),
        ("gusto.csv", "day30", set()),
        ("tbi.sav", "d.mort", {"d.gos"}),
    ],
)
def test_every_table_runs_and_loses_only_what_it_should(shared, file, outcome, left_out):
    result = select(shared / file, outcome, "forward", orders="1-2")
    harmless = ("constant", "a duplicate", "more than half empty")
    assert {
        name for name, why in result.record.data.left_out.items() if not why.startswith(harmless)
    } == left_out
    assert result.selected.auc > 0.6


def test_thyroid_externally(shared):
    options = {
        "force": "Concurrent,Thyroid_volume",
        "orders": 2,
        "external": shared / "thyroid_validation.csv",
    }
    result = select(shared / "thyroid_training.csv", "g1_event", **options)
    assert (result.record.external.rows, result.record.external.events) == (49, 26)
    assert any("'Concurrent' has a shifted range" in notice for notice in result.notices)
    assert any("censoring is not modelled" in notice for notice in result.notices)


def test_rectum_curves_become_a_validated_model(shared):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        doses = varsel.dvh_table([shared / "dvh" / "rectum_curves.csv"], metrics="V10-V70:10,mean,max")
    result = varsel.select(shared / "dvh" / "rectum_outcomes.csv", "toxicity", join=doses, on="patient")
    assert (result.record.data.rows, result.record.data.events) == (365, 74)
    assert "V30" in result.record.data.candidates and "patient" in result.record.data.left_out
    assert 0.45 < result.validation.auc < 0.8
