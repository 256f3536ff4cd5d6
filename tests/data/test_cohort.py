import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import varsel
from tests.support import logit, simulated, study_of
from varsel.data.binning import equally_filled
from varsel.data.splits import deal_folds

ROWS = 120
rng = np.random.default_rng(1)
BASE = simulated(ROWS, 2)
SUSPECTS = {
    "PatientID": (rng.integers(10**5, size=ROWS), "identifier"),
    "mrn": ([f"A{number}" if number % 9 == 0 else number for number in range(ROWS)], "identifier"),
    "Patient name": ([f"simulated {number}" for number in rng.integers(8, size=ROWS)], "identifier"),
    "UR": (rng.choice(9 * 10**6, ROWS, replace=False) + 10**6, "identifier"),
    "admitted": (pd.date_range("2020-01-01", periods=ROWS)[::-1].strftime("%Y%m%d").astype(int), "date"),
    "counter": (np.arange(ROWS) + 1000, "identifier"),
    "remarks": ([f"seen in room {number}" for number in rng.integers(999, size=ROWS)], "free text"),
    "seen": (pd.date_range("2020-01-01", periods=ROWS).astype(str), "date"),
    "start_date": (rng.integers(43000, 45000, ROWS), "date"),
    "unit": (np.ones(ROWS), "constant"),
    "x0_copy": (BASE.x0, "duplicate of 'x0'"),
    "OS_months": (rng.random(ROWS), "follow-up"),
    "FollowUpTime": (rng.random(ROWS), "follow-up"),
    "time to death": (rng.random(ROWS), "follow-up"),
    **{name: (rng.random(ROWS), "follow-up") for name in ("age_at_death", "ttdeath", "days_in_hospital")},
    "key": ([f"H{8812300 + number % 20}" for number in range(ROWS)], "identifier"),
    "y_time": (rng.random(ROWS), "follow-up"),
    "grade": (BASE.y * rng.integers(1, 5, ROWS), "determines"),
    "discharge": (np.where(BASE.y, "morgue", rng.choice(["home", "ward"], ROWS)), "determines"),
    "code": (np.where(BASE.y, 2, rng.choice([1, 3], ROWS)), "determines"),
    "home_oxygen": (np.where(BASE.y, np.nan, rng.random(ROWS)), "determines"),
    "lactate": (np.where(np.arange(ROWS) < 50, rng.random(ROWS), np.nan), "more than half empty"),
}


@pytest.mark.parametrize("name", SUSPECTS)
def test_a_suspect_column_is_left_out_with_its_reason(name):
    values, reason = SUSPECTS[name]
    study = study_of(BASE.assign(**{name: values}))
    assert study.job.cohort.names == ("x0", "x1")
    assert reason in study.assembly.left_out[name]
    assert any("censoring is not modelled" in notice for notice in study.notices) == (reason == "follow-up")


@pytest.mark.parametrize("name", ["PatientID", "seen", "x0_copy", "OS_months", "grade", "lactate"])
def test_naming_it_in_full_keeps_it_but_a_pattern_does_not(name):
    table = BASE.assign(**{name: SUSPECTS[name][0]})
    assert name in study_of(table, candidates=["x0", name]).job.cohort.names
    assert name in study_of(table, force=[name]).job.cohort.names
    assert name not in study_of(table, candidates="*").job.cohort.names


@pytest.mark.parametrize(
    "name",
    [
        "thyroid",
        "lipid",
        "original_glcm_Id",
        "prothrombin_time",
        "time_to_treatment",
        "survey",
        "pack_years",
        "ott",
    ],
)
def test_an_innocent_name_stays(name):
    assert name in study_of(BASE.assign(**{name: np.random.default_rng(2).random(ROWS)})).job.cohort.names


@pytest.mark.parametrize(
    ("labels", "event"),
    [
        ((0, 1), "1"),
        ((0.0, 1.0), "1"),
        (("no", "YES"), "YES"),
        ((False, True), "True"),
        (("Alive", "Dead"), "Dead"),
    ],
)
def test_usual_codings_are_understood(labels, event):
    study = study_of(BASE.assign(y=np.array(labels)[BASE.y]))
    assert study.outcome.event == event and np.array_equal(study.job.cohort.outcome, BASE.y)


@pytest.mark.parametrize("labels", [(1, 2), ("control", "case")])
def test_other_codings_ask_for_the_event(labels):
    table = BASE.assign(y=np.array(labels)[BASE.y])
    with pytest.raises(varsel.InputError, match="--event"):
        study_of(table)
    assert np.array_equal(study_of(table, event=labels[0]).job.cohort.outcome, 1 - BASE.y)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (BASE.assign(y=1), {}, "one class"),
        (BASE.assign(y=(np.arange(ROWS) < 3) * 1), {}, "Too few events: 3 of 120"),
        (BASE, {"exclude": "X00"}, "Did you mean 'x0'"),
        (
            BASE.assign(x1=np.where(np.arange(ROWS) == 4, np.inf, 1.5)),
            {},
            "'x1' has an infinite value in row",
        ),
        (BASE, {"force": "x0,x1", "orders": 1}, "Forced variables count"),
        (BASE, {"force": "x0,x1", "at_most_one": "x*"}, "allows one"),
        (BASE, {"force": "x0", "exclude": "x0"}, "cannot be forced"),
        (BASE.assign(x2=BASE.x0 + BASE.x1 / 9), {"force": "x0,x2", "max_correlation": 0.9}, "both forced"),
        (BASE, {"orders": 2, "at_most_one": "x*"}, "meets the constraints"),
        (BASE.assign(unit=1), {"force": "un*"}, "left out .constant"),
        (BASE, {"exclude": "x*"}, "No candidate"),
        (BASE.assign(stage=["I", "II"] * 60), {"reference": "stage=IV"}, "no level 'IV'"),
        (BASE.assign(centre=BASE.y), {"group": "centre"}, "fall in one group"),
        (simulated(200, 90), {"method": "exhaustive"}, "search of 3\\d\\d,\\d\\d\\d,.* days.*--method auto"),
    ],
)
def test_refusals_name_their_cause(table, options, message):
    with pytest.raises(varsel.InputError, match=message):
        varsel.select(table, "y", **options)


def gapped():
    table = BASE.assign(stage=["I", "II", "II"] * 40)
    table.loc[:9, "x0"], table.loc[5:14, "stage"], table.loc[119, "y"] = np.nan, None, np.nan
    return table


@pytest.mark.parametrize("missing", ["impute", "drop"])
def test_gaps_are_filled_or_dropped_and_never_silently(missing):
    table = gapped()
    result = varsel.select(
        table, "y", method="forward", force="x0,stage", orders=2, missing=missing, validate="none"
    )
    known = table[:119]
    expected = known.dropna() if missing == "drop" else known.fillna({"x0": known.x0.median(), "stage": "II"})
    estimates = {term: each.estimate for term, each in result.selected.coefficients.items()}
    assert estimates == pytest.approx(logit(expected, ["x0", "stage"]).params.to_dict())
    assert result.record.data.rows == len(expected)
    assert ("Dropped 15 of 120" if missing == "drop" else "Imputed 20 missing") in " ".join(result.notices)
    assert "Dropped 1 of 120 rows with no value of 'y'" in " ".join(result.notices)


def test_categorical_and_reference():
    table = BASE.assign(race=[1, 2, 10] * 40)
    options = {"method": "forward", "force": "race", "orders": 1, "validate": "none"}
    assert list(varsel.select(table, "y", categorical="race", **options).selected.coefficients)[1:] == [
        "race[2]",
        "race[10]",
    ]
    assert list(varsel.select(table, "y", reference={"race": 2}, **options).selected.coefficients)[1:] == [
        "race[1]",
        "race[10]",
    ]


@given(st.integers(0, 10**6), st.integers(2, 10), st.sampled_from([None, 4, 40]))
def test_folds_are_stratified_and_keep_groups_together(seed, count, group_count):
    rng = np.random.default_rng(seed)
    outcome, groups = (rng.random(200) < 0.2) * 1.0, group_count and rng.integers(group_count, size=200)
    fold = deal_folds(outcome, groups, count, rng)
    assert len(set(fold)) == min(count, group_count or count)
    if groups is None:
        assert np.ptp(np.bincount(fold, outcome)) <= 1 and np.ptp(np.bincount(fold)) <= 1
    else:
        assert pd.Series(fold).groupby(groups).nunique().max() == 1


@given(
    st.integers(0, 10**6),
    st.integers(2, 63),
    st.integers(-9, 9),
    st.sampled_from([0, 1, 8]),
    st.integers(1, 400),
)
def test_no_range_is_empty(seed, ranges, power, digits, rows):
    values = np.random.default_rng(seed).lognormal(size=rows).round(digits) * 10.0**power
    cuts = equally_filled(values, ranges)
    assert len(cuts) < ranges and bool(cuts) == (len(set(values)) > 1)
    assert np.bincount(np.searchsorted(cuts, values, side="right"), minlength=len(cuts) + 1).min() > 0


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("5-FU dose", rng.random(ROWS)),
        *((name, rng.random(ROWS)) for name in ("Survivin", "IOP_OS", "TTE_LVEF", "heart_failure_duration")),
        ("age_at_index_date", rng.integers(20, 90, ROWS)),
        ("number", rng.integers(1, 20, ROWS)),
        ("Drug name", [f"drug {number}" for number in rng.integers(14, size=ROWS)]),
        ("lung_volume", rng.normal(3.5e6, 5e5, ROWS).round()),
    ],
)
def test_a_predictor_that_resembles_a_suspect_stays(name, values):
    assert name in study_of(BASE.assign(**{name: values})).job.cohort.names


def test_a_column_called_intercept_keeps_its_own_coefficient():
    table = BASE.rename(columns={"x0": "Intercept"})
    selected = varsel.select(table, "y", method="forward", orders=2, validate="none").selected
    assert [each.estimate for each in selected.coefficients.values()] == pytest.approx(
        list(logit(BASE, ["x0", "x1"]).params)
    )


def test_a_pattern_in_categorical_does_not_admit_free_text():
    assert (
        "remarks"
        in study_of(BASE.assign(remarks=SUSPECTS["remarks"][0]), categorical="rem*").assembly.left_out
    )


def test_a_near_copy_of_the_outcome_and_a_biting_cap_are_pointed_out():
    table = BASE.assign(copy=BASE.y ^ (BASE.index == 0), twin=BASE.x0 + BASE.x1 / 9)
    notices = " ".join(varsel.select(table, "y", orders="1-2", validate="none").notices)
    assert "copy alone has an AUC" in notices and "--max-correlation 1 lifts" in notices
    assert "--max-correlation" not in " ".join(varsel.select(BASE, "y", validate="none").notices)
