"""Results that a release wrote, from the simulated cohort, must open whole in every later one."""

import json
from pathlib import Path

import pandas as pd
import pytest
from scipy.special import expit

import varsel

STORED = Path(__file__).parent / "stored"


def contains(new, old):
    if isinstance(old, dict):
        return all(key in new and contains(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(contains, new, old))
    return new == old


@pytest.mark.parametrize("file", sorted(STORED.glob("*.json")), ids=lambda file: file.stem)
def test_it_opens_whole_and_makes_its_report(file):
    result = varsel.load(file)
    assert contains(result.to_dict(), json.loads(file.read_text()))
    assert "Calculator" in result.to_html()


def test_a_stored_formula_predicts_as_it_is_written():
    file = STORED / "format-1-logistic.json"
    formula = json.loads(file.read_text())["selected"]["formula"]
    slopes = {term["variable"]: term["coefficient"] for term in formula["terms"]}
    risk = varsel.load(file).predict(pd.DataFrame({"V30": [30], "tobacco": ["yes"]}))
    assert risk == pytest.approx([expit(formula["intercept"] + 30 * slopes["V30"] + slopes["tobacco"])])


def test_a_stored_rule_can_be_updated():
    updated = varsel.update(STORED / "format-1-rule.json", varsel.simulate_pneumonitis(200), validate="none")
    assert updated.record.update.new_patients.rows == 200 - 133
