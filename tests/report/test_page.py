"""What the report says."""

import html
import re

import matplotlib
import pytest

import varsel
from varsel.model.comparison import Difference


def words(page):
    visible = re.sub(r"<(style|script|svg).*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", visible)).split())


def test_every_shape_gives_a_light_page_without_gaps(shape, result_of, report_of):
    page, record = report_of(shape), result_of(shape).record
    text = words(page)
    assert len(page.encode()) < 2_000_000
    assert not re.search(r"\b(None|nan|inf)\b", text)
    assert all(" ".join(notice.split()) in text for notice in record.notices)
    assert record.data.sha256 in text
    assert f"with seed {record.provenance.seed}." in text
    assert "<script" not in result_of(shape)._repr_html_()


def test_sections_come_in_order(report_of):
    assert re.findall("<h2>(.*?)</h2>", report_of("logistic")) == [
        *("The formula", "What to check", "Calculator", "Cohort", "Best model of each order", "Odds ratios"),
        *("Search", "Outcome by selected variable", "Validation", "Stability", "Continuous variables"),
        *("External validation", "Methods"),
    ]


def test_a_saved_result_gives_the_same_page_in_any_style(result_of, report_of):
    record = result_of("evolved").record
    reloaded = varsel.Result(type(record).model_validate_json(record.model_dump_json()))
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True, "svg.fonttype": "path"}):
        assert reloaded.to_html() == report_of("evolved")


@pytest.mark.parametrize("shape", ["logistic", "lasso", "rule", "long rule"])
def test_the_formula_printed_is_the_one_that_predicts(shape, result_of, report_of):
    assert result_of(shape).selected.formula.text in words(report_of(shape)).replace("−", "-")


def test_the_verdict_leads_with_the_validated_auc(result_of, report_of):
    held = result_of("logistic").validation
    low, high = held.auc_interval
    verdict = f"cross-validated AUC is {held.auc:.2f} (95% interval {low:.2f} to {high:.2f}). The apparent"
    assert verdict in words(report_of("logistic"))


CLAIMS = {
    "are shrunk by a factor": {"logistic"},
    "odds ratios come from Firth's fit": {"Firth"},
    "the method's own coefficients": {"lasso"},
    "3-fold cross-validation, repeated 2 times": {"logistic"},
    "Nadeau and Bengio's correction": {"logistic", "order 0", "rule"},
    "each of two thirds of the patients": {"logistic", "rule", "continuous"},
    "smaller budget for restarts": {"logistic", "rule", "continuous"},
    "not adjusted for the choice among orders": {"logistic", "order 0", "rule", "continuous"},
    "Performance was not cross-validated": {"evolved", "Firth", "partial", "update", "lasso"},
    "a population of 30, up to 4 generations": {"evolved", "partial", "rule", "continuous", "update"},
    "Patients with a missing value were left out": {"evolved"},
    "replaced by the median": {"logistic", "order 0", "Firth", "partial"},
    "Nothing was imputed": {"rule", "continuous", "update"},
    "correlated above 0.8": {"logistic"},
    "Every model had to include": {"logistic", "Firth"},
    "DeLong's": {"logistic"},
    "Provisional": {"partial"},
    "No variable is shown to help": {"order 0"},
    "on the last 300 rows": {"update"},
    "On 240 new patients the previous rule's AUC": {"update"},
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_claim_is_made_only_where_it_is_true(claim, report_of):
    shapes = set().union(*CLAIMS.values())
    assert {shape for shape in shapes if claim in words(report_of(shape))} == CLAIMS[claim]


def test_a_wide_table_is_cut_short_and_says_so(report_of):
    assert "Not shown: 970 more rows" in words(report_of("wide"))


def test_a_failed_variant_is_named(report_of):
    assert "There are no figures for broken." in words(report_of("comparison"))


@pytest.mark.parametrize(
    ("interval", "headline"),
    [
        ((0.01, 0.05), "Against exhaustive, the held-out AUC is better for forward."),
        ((-0.05, -0.01), "Against exhaustive, the held-out AUC is worse for forward."),
        ((-0.01, 0.05), "No variant is shown to differ from exhaustive"),
        ((0.0, 0.0), "No variant is shown to differ from exhaustive"),
    ],
)
def test_a_difference_counts_only_if_its_interval_excludes_zero(interval, headline, result_of):
    record = result_of("comparison").record.model_copy(deep=True)
    record.variants = record.variants[:2]
    record.variants[1].differences["auc"] = Difference(mean=sum(interval) / 2, interval=interval, p=0.5)
    assert headline in words(varsel.Comparison(record)._repr_html_())


def test_an_odds_ratio_that_overflowed_is_infinite(result_of):
    record = result_of("Firth").record.model_copy(deep=True)
    fit = record.selected.coefficients["ward[south]"]
    fit.odds_ratio, fit.interval = None, (0.0, None)
    assert "∞ (0.00 to ∞)" in words(varsel.Result(record).to_html())


def test_a_rule_on_thousands_of_variables_stays_light(result_of):
    record = result_of("long rule").record.model_copy(deep=True)
    model = record.selected
    model.formula.alternatives *= 500
    model.formula.inputs *= 500
    model.variables *= 500
    model.order *= 500
    page = varsel.Result(record).to_html()
    assert len(page.encode()) < 2_000_000
    assert "The rest is in result.json" in page
    assert "too many variables for a form" in page
