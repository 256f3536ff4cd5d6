import io
import re

import matplotlib
import pytest


@pytest.mark.parametrize("shape", ["logistic", "evolved", "order 0", "continuous", "unvalidated comparison"])
def test_the_page_embeds_every_figure(shape, result_of, report_of):
    assert re.findall(r'data-plot="(\w+)"', report_of(shape)) == list(result_of(shape).figures())


def test_figures_stand_apart_from_pyplot_and_the_users_style(result_of):
    with matplotlib.rc_context({"font.size": 17}):
        before = matplotlib.rcParams.copy()
        figures = result_of("evolved").figures()
        assert matplotlib.rcParams.copy() == before
    for figure in figures.values():
        assert figure.canvas.manager is None
    figures["roc"].savefig(file := io.BytesIO(), format="pdf")
    assert file.getvalue().startswith(b"%PDF")


def test_curves_are_the_validated_ones_and_the_external_ones(result_of):
    record, figures = result_of("logistic").record, result_of("logistic").figures()
    for name, performance in {"roc": record.validation, "external_roc": record.external}.items():
        assert figures[name].axes[0].lines[-1].get_xydata().tolist() == list(
            map(list, performance.curves.roc)
        )


def test_unvalidated_curves_are_called_apparent(result_of):
    assert result_of("evolved").figures()["roc"].axes[0].get_title("left") == "Apparent ROC"


def test_the_generations_drawn_are_the_selected_orders(result_of):
    result = result_of("evolved")
    [trace] = [each for each in result.record.search.generations if each.order == result.selected.order]
    lowest, mean = result.figures()["penalty_by_generation"].axes[0].lines[:2]
    assert (list(lowest.get_ydata()), list(mean.get_ydata())) == (trace.lowest, trace.mean)


def test_risk_is_drawn_against_continuous_variables_only(result_of):
    result = result_of("logistic")
    drawn = {axes.get_xlabel() for axes in result.figures()["risk"].axes}
    assert drawn == {"V30", "age"} & {*result.selected.variables}


def test_penalties_on_different_scales_get_their_own_panels(result_of):
    panels = result_of("comparison").figures()["penalty_by_order"].axes
    assert {axes.get_title("left"): len(axes.lines) for axes in panels} == {"auc + pvalue": 1, "aic": 3}
