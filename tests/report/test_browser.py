"""The report as a browser shows it. `open_page` also checks for console errors and network requests."""

import math

import pandas as pd
import pytest

import varsel
from varsel.model.formula import Condition, Input, Rule

ENTER = """(values) => {
  values.forEach((value, place) => { document.getElementById(`input-${place}`).value = value; });
  document.getElementById("calculator").dispatchEvent(new Event("input"));
  return Number(document.getElementById("prediction").dataset.value);
}"""
CLIPPED_LABELS = """() => [...document.querySelectorAll("svg text")].filter((text) => {
  const [inner, outer] = [text, text.closest("svg")].map((each) => each.getBoundingClientRect());
  return inner.left < outer.left - 1 || inner.right > outer.right + 1
    || inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
}).map((text) => text.textContent)"""


def typed(spec, value):
    if pd.isna(value):
        return ""
    return str(spec.levels.index(str(value))) if spec.levels else repr(float(value))


def constraint(page):
    return float(page.get_attribute("#constraint", "data-value"))


def test_every_report_opens_cleanly_and_fits_its_page(shape, report_of, open_page):
    page = open_page(report_of(shape))
    assert page.inner_text(".headline")
    assert page.evaluate(CLIPPED_LABELS) == []
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    identifiers = page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
    assert len(identifiers) == len(set(identifiers))


@pytest.mark.parametrize("shape", ["logistic", "Firth", "rule", "Engoren", "continuous"])
def test_the_calculator_agrees_with_predict(shape, result_of, report_of, open_page, new_patients):
    result, page = result_of(shape), open_page(report_of(shape))
    table = new_patients.head(40).astype(object)
    table.loc[len(table)] = None
    expected = result.predictions(table)[0].iloc[:, 1].tolist()
    inputs = result.selected.formula.inputs
    shown = [page.evaluate(ENTER, [typed(s, row[s.name]) for s in inputs]) for _, row in table.iterrows()]
    assert len(set(expected)) > 1
    assert shown == pytest.approx(expected, rel=1e-12)


def test_a_range_includes_its_start_but_not_its_end(result_of, open_page):
    record = result_of("rule").record.model_copy(deep=True)
    condition = Condition(variable="V30", ranges=[(0, 20), (35, None)], missing=True)
    record.selected.formula = Rule(
        inputs=[Input(name="V30")], alternatives=[[condition]], if_true=0.75, if_false=0.25
    )
    page = open_page(varsel.Result(record).to_html())
    risks = {value: page.evaluate(ENTER, [value]) for value in ("-1", "0", "20", "35", "")}
    assert risks == {"-1": 0.25, "0": 0.75, "20": 0.25, "35": 0.75, "": 0.75}


def test_the_solver_agrees_with_python(result_of, report_of, open_page):
    result, page = result_of("logistic"), open_page(report_of("logistic"))
    offered = page.locator("#solve-for option").all_inner_texts()
    assert "V30" in offered
    assert not {"flag", "ward"} & {*offered}
    page.select_option("#solve-for", label="V30")
    page.fill("#target", "20")
    assert constraint(page) == pytest.approx(result.constraint("V30", 0.2))
    page.get_by_label("ward").select_option(label="west")
    page.get_by_label("flag").fill("1")
    assert constraint(page) == pytest.approx(result.constraint("V30", 0.2, ward="west", flag=1))
    assert "lower below" in page.inner_text("#constraint-note")


def test_bad_entries_get_no_answer_and_odd_ones_a_warning(report_of, open_page):
    page = open_page(report_of("logistic"))
    dose = page.locator("label", has_text="V30").locator("input")
    page.fill("#target", "100")
    assert math.isnan(constraint(page))
    dose.fill("3000")
    assert "V30 is outside" in page.inner_text("#prediction-note")
    dose.clear()
    dose.press_sequentially("1e")
    assert (page.inner_text("#prediction"), page.inner_text("#prediction-note")) == (
        "–",
        "V30 is not a number.",
    )


def test_the_solver_gives_the_published_dose_constraints(shared, open_page):
    options = {"method": "exhaustive", "force": "D30,Dental_extraction", "orders": 2, "validate": "none"}
    result = varsel.select(shared / "orn.csv", "ORN_binary", exclude="ID,ORN Grade", jobs=1, **options)
    page, limits = open_page(result.to_html()), []
    for extraction in "01":
        page.evaluate(ENTER, ["" if name == "D30" else extraction for name in result.selected.variables])
        limits.append(round(constraint(page), 1))
    assert limits == [42.9, 36.4]


def test_names_and_levels_stay_text(report_of, open_page, awkward_names):
    page, names = open_page(report_of("awkward")), list(awkward_names.values())
    assert page.locator("img, i, b, svg:not([viewBox])").count() == 0
    assert page.title().endswith(awkward_names["pneumonitis"])
    assert set(page.locator("label span").all_inner_texts()) == {*names[:4]}
    assert {'"><svg/>', "<!--$y$"} <= {*page.locator("option").all_text_contents()}
    assert {*names[:4]} <= {*page.locator("[data-plot=stability] text").all_text_contents()}
    assert page.inner_text("#prediction").endswith("%")


def test_variant_names_stay_text_in_legends(report_of, open_page, awkward_names):
    page = open_page(report_of("awkward comparison"))
    assert page.locator("img, i, b").count() == 0
    assert {*awkward_names.values()} <= {
        *page.locator("[data-plot=penalty_by_order] text").all_text_contents()
    }


def test_the_notebook_summary_styles_nothing_outside_itself(result_of, open_page):
    summary = result_of("awkward")._repr_html_()
    page = open_page(f"<!DOCTYPE html><meta charset=utf-8><link rel=icon href='data:,'>{summary}")
    selectors = page.evaluate(
        "[...document.styleSheets[0].cssRules].flatMap(r => r.selectorText.split(', '))"
    )
    assert selectors
    assert all(selector.startswith(".varsel") for selector in selectors)
    assert page.locator("script, img, i").count() == 0
    assert page.locator(".varsel table").count() == 3
