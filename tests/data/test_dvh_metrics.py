"""Metrics of simulated curves whose answers are known in closed form, given as long tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, pmean

from varsel.data.dvh import dvh_table
from varsel.model.errors import InputError

DOSES = np.arange(0, 60.01, 0.25)
EVEN = pd.DataFrame({"patient": "a", "dose": DOSES, "volume": 200 * np.clip((60 - DOSES) / 40, 0, 1)})
"""200 cc, with doses spread evenly from 20 to 60 Gy."""

GEUD_4 = ((60**5 - 20**5) / (5 * 40)) ** (1 / 4)
ANSWERS = {
    "V10": 100,
    "V30.1": 74.75,
    "V70": 0,
    "V30cc": 150,
    "D0": 60,
    "D30": 48,
    "D100": 20,
    "D2cc": 59.6,
    "D201cc": np.nan,
    "mean": 40,
    "min": 20,
    "max": 60,
    "volume": 200,
    "gEUD:1": 40,
    "gEUD:4": GEUD_4,
    "gEUD:-2": (20 * 60) ** 0.5,
    "NTCP:n=0.25:TD50=50:m=0.2": norm.cdf(GEUD_4, loc=50, scale=10),
}
BINS = pd.DataFrame({"patient": "a", "dose": DOSES[1:] - 0.125, "volume": -np.diff(EVEN.volume)})
FORMS = {
    "cumulative": (EVEN, {}),
    "no zero dose, in falling order": (EVEN[:0:-1], {}),
    "no last row": (EVEN[:-1], {}),
    "cGy in the name": (EVEN.assign(dose=DOSES * 100).rename(columns={"dose": "Dose [cGy]"}), {}),
    "cGy by option": (EVEN.assign(dose=DOSES * 100), {"dose_unit": "cGy"}),
    "relative": (EVEN.assign(dose=DOSES * 2), {"dose_unit": "%", "prescription": 50}),
    "differential": (BINS, {"curves": "differential"}),
    "differential by lower edges": (BINS.assign(dose=DOSES[:-1]), {"curves": "differential"}),
}


@pytest.mark.parametrize(("frame", "options"), FORMS.values(), ids=FORMS)
def test_every_form_of_a_curve_gives_the_analytic_answers(frame, options):
    row = dvh_table(frame, metrics=ANSWERS, **options).iloc[0, 1:].tolist()
    assert row == pytest.approx(list(ANSWERS.values()), rel=1e-4, nan_ok=True)


@given(st.lists(st.floats(1, 80), min_size=1, max_size=30), st.sampled_from([-10, 1, 8, 400]))
def test_metrics_agree_with_those_of_the_voxels(voxels, a):
    voxels, doses = np.array(voxels), np.arange(4051) / 50
    curve = pd.DataFrame({"id": 1, "dose": doses, "volume": (voxels >= doses[:, None]).sum(axis=1)})
    row = dvh_table(curve, metrics=f"V30,mean,max,gEUD:{a}").iloc[0, 1:].tolist()
    geud = pmean(voxels / voxels.max(), a) * voxels.max()
    assert row == pytest.approx([100 * np.mean(voxels >= 30), voxels.mean(), voxels.max(), geud], abs=0.0201)


@pytest.mark.parametrize(
    ("metrics", "names"),
    [
        ("V10-V30", ["V10", "V20", "V30"]),
        ("d0.1-0.3cc:0.1", ["D0.1cc", "D0.2cc", "D0.3cc"]),
        ("V30Gy, v30,D95%,Dmean", ["V30", "D95", "mean"]),
        (["gEUD:a=4", "NTCP:TD50=76.9:m=0.13:n=0.09"], ["gEUD_a4", "NTCP_76.9_0.13_0.09"]),
    ],
)
def test_names(metrics, names):
    assert dvh_table(EVEN, metrics=metrics).columns.tolist() == ["patient", *names]


@pytest.mark.parametrize(
    "metric", ["V", "V95%", "D101", "V30-V10", "V5-V70", "V1-V9:0", "gEUD", "gEUD:0", "NTCP:m=1:m=1:n=1", " "]
)
def test_bad_metrics_are_named(metric):
    with pytest.raises(InputError, match=metric):
        dvh_table(EVEN, metrics=metric)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (BINS, {}, "--curves differential"),
        (EVEN.assign(dose=DOSES * 100), {}, "--dose-unit cGy"),
        (EVEN, {"dose_unit": "percent"}, "--prescription"),
        (EVEN, {"prescription": 50}, "--dose-unit"),
        (EVEN, {"prescription": 5000}, "dose in Gy"),
        (EVEN, {"curves": "natural"}, "--curves takes"),
        (EVEN.assign(volume=EVEN.volume / 2), {"metrics": "V30cc"}, "--volume-unit cc"),
        (pd.concat([EVEN, EVEN]), {}, "repeated"),
        (EVEN.assign(volume=EVEN.volume - 50), {}, "negative"),
        (EVEN.assign(volume=EVEN.volume.mask(DOSES == 1)), {}, "'volume' needs a number in row 5"),
        (EVEN.assign(patient=EVEN.patient.mask(DOSES == 1)), {}, "patient is missing in row 5"),
        (EVEN.rename(columns={"patient": "patient name"}), {}, "no 'patient' column"),
        ([], {}, "no dose-volume histograms"),
    ],
)
def test_doubtful_tables_are_refused(frame, options, message):
    with pytest.raises(InputError, match=message):
        dvh_table(frame, **options)


def test_structures_by_other_names_and_missing_ones():
    curves = [("007", "Lung_L", 1), ("007", "Heart", 2), ("8", "left lung", 0.5)]
    frame = pd.concat(EVEN.assign(patient=p, structure=s, dose=DOSES * scale) for p, s, scale in curves)
    table = dvh_table(frame, structure="lung l|Left*,heart", metrics="mean")
    expected = pd.DataFrame({"patient": ["007", "8"], "lung l_mean": [40.0, 20], "heart_mean": [80, np.nan]})
    pd.testing.assert_frame_equal(table, expected)
    assert "'heart', so the metrics are empty, for 1 of 2 patients: row 3" in table.attrs["notices"][-1]
    for structure, message in [(None, "--structure.*'Heart'"), ("hart", "mean 'Heart'"), ("*", "two curves")]:
        with pytest.raises(InputError, match=message):
            dvh_table(frame, structure=structure)


def test_a_curve_that_is_cut_short_gets_a_notice():
    assert "cut short" in dvh_table(EVEN[EVEN.dose < 50]).attrs["notices"][-1]


def test_the_public_rectum_curves(shared):
    curves = pd.read_csv(shared / "dvh/rectum_curves.csv")
    table = dvh_table(shared / "dvh/rectum_curves.csv", metrics="V30,V30cc")
    volumes = curves.pivot(index="patient", columns="dose", values="volume").fillna(0)
    at_30, whole = volumes[30], volumes[0.5]
    assert len(table) == 365
    np.testing.assert_allclose(table[["V30cc", "V30"]].T, [at_30, 100 * at_30 / whole])
