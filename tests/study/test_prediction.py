import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import varsel
from tests.support import awkward, logit

TABLE = awkward(200).drop(columns="rare")
OPTIONS = {"method": "forward", "force": "x0,stage", "orders": 2, "validate": "none"}


@pytest.fixture(scope="module")
def result():
    return varsel.select(TABLE, "y", **OPTIONS)


def test_columns_match_by_name_and_levels_by_spelling(result):
    others = (
        TABLE[["stage", "x1", "x0"]]
        .rename(columns=str.upper)
        .assign(STAGE=lambda t: " " + t.STAGE.str.lower())
    )
    np.testing.assert_allclose(result.predict(others), logit(TABLE, ["x0", "stage"]).predict())
    assert result.predict(others[7:8]) == result.predict(others)[7]


def test_the_training_imputation_is_reused(result):
    blank, typical = (
        TABLE[:3].assign(x0=np.nan, stage=None),
        TABLE[:3].assign(x0=TABLE.x0.median(), stage=TABLE.stage.mode()[0]),
    )
    with pytest.warns(UserWarning, match="imputed as in training"):
        assert result.predict(blank) == pytest.approx(result.predict(typical))


def test_problems_are_named(result):
    with pytest.raises(varsel.InputError, match="needs 'x0'"):
        result.predict(TABLE.drop(columns="x0"))
    with pytest.raises(varsel.InputError, match="unseen level '1'"):
        result.predict(TABLE.assign(stage=1))
    with pytest.warns(UserWarning, match="'x0' has a shifted range"):
        result.predict(TABLE.assign(x0=TABLE.x0 * 100))
    predictions, [notice] = result.predictions(TABLE.assign(stage=["IV", *TABLE.stage[1:]]))
    assert "unseen level 'IV' in 1 of 200" in notice
    assert predictions["note"].tolist()[:2] == ["stage unseen level, treated as missing", ""]


def test_external_validation_understands_another_usual_coding(result):
    others = awkward(150, seed=9)
    external = varsel.select(
        TABLE, "y", external=others.assign(y=np.where(others.y, "Yes", "No")), **OPTIONS
    ).record.external
    assert external.auc == pytest.approx(roc_auc_score(others.y, result.predict(others)))
    assert external.auc_interval[0] < external.auc < external.auc_interval[1]


def test_an_external_table_that_does_not_fit_loses_nothing():
    result = varsel.select(TABLE, "y", external=TABLE.drop(columns="x0"), **OPTIONS)
    assert result.record.external is None and any("needs 'x0'" in notice for notice in result.notices)


def test_a_saved_result_predicts_the_same_and_holds_no_patient(tmp_path):
    table = TABLE.assign(name=[f"patient-{row}" for row in TABLE.index])
    result = varsel.select(table, "y", orders="1-2", out=tmp_path)
    assert np.array_equal(varsel.load(tmp_path).predict(table), result.predict(table))
    assert varsel.load(tmp_path / "result.json").to_dict() == result.to_dict()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.html", "result.json"]
    text = (tmp_path / "result.json").read_text()
    json.loads(text, parse_constant=lambda constant: pytest.fail(f"{constant} is not strict JSON"))
    assert "patient-" not in text and not any(repr(value) in text for value in TABLE.x0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[1]", "not a varsel result"),
        ('{"format": 2}', "format 2"),
        ('{"format": 1}', "damaged"),
    ],
)
def test_a_bad_result_file_is_refused(tmp_path, text, message):
    (tmp_path / "result.json").write_text(text)
    with pytest.raises(varsel.InputError, match=message):
        varsel.load(tmp_path)


@pytest.mark.parametrize(
    ("lines", "notes"),
    [
        ("1,I\n,\n2,II\n", [0, 2, 0]),
        ("1,I\n\n2,II\nNA,NA\n,\n,\n", [0, 0, 2]),
        ("NA,?\n", [2]),
    ],
)
def test_a_patient_with_no_values_keeps_a_row(result, tmp_path, lines, notes):
    (tmp_path / "new.csv").write_text(f"x0,stage\n{lines}")
    assert result.predictions(tmp_path / "new.csv")[0]["note"].str.count("missing").tolist() == notes


@pytest.mark.parametrize("method", ["forward", "rules"])
def test_a_flag_may_come_back_in_another_usual_coding(method):
    table = TABLE.assign(flag=(TABLE.x0 > 0) * 1)
    result = varsel.select(table, "y", method=method, force="flag", orders=1, validate="none")
    for recoded in (table.flag == 1, np.where(table.flag, "Yes", "no")):
        assert np.array_equal(result.predict(table.assign(flag=recoded)), result.predict(table))


@pytest.mark.parametrize("outcome", [TABLE.y + 1, ["unknown", *TABLE.y[1:]]])
def test_an_external_outcome_with_other_labels_is_refused(outcome):
    with pytest.raises(varsel.InputError, match="but the model knows '1', '0'"):
        varsel.select(TABLE, "y", external=TABLE.assign(y=outcome), **OPTIONS)


def test_the_external_table_may_be_another_sheet(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "both.xlsx") as writer:
        TABLE[:150].to_excel(writer, sheet_name="train", index=False)
        TABLE[150:].to_excel(writer, sheet_name="test", index=False)
    assert (
        varsel.select(book, "y", sheet="train", external=f"{book}#test", **OPTIONS).record.external.rows == 50
    )
