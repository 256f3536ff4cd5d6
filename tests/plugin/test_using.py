from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import varsel
from varsel import InputError, Pipeline, PluginError
from varsel_builtins.encodings import Subset
from varsel_builtins.selectors import Tournament


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "exhaustve"}, "Unknown method 'exhaustve'. Did you mean 'exhaustive'"),
        ({"fitness": "zzz"}, "Unknown criterion 'zzz'. There are: absolute-error"),
        ({"method": "gayou", "encoding": "masc"}, "Unknown encoding 'masc'. Did you mean 'mask'"),
        ({"method": "gayou", "selector": "bic"}, "Unknown selector 'bic'"),
        ({"options": {"pvalu": {"slope": 1}}}, "no plugin has that name. Did you mean 'pvalue'"),
        ({"options": {"pvalue": {"slop": 1}}}, "'pvalue' has no option 'slop'. Did you mean 'slope'"),
        ({"options": {"auc": {"slope": 1}}}, "'auc' has no option 'slope'. It has: none"),
        ({"options": {"pvalue": {"slope": "steep"}}}, "Option 'slope' of 'pvalue' is 'steep'"),
        ({"method": "gayou", "options": {"gayou": {"patience": 0}}}, "Option 'patience' of 'gayou' is 0"),
        ({"fitness": "bic,bic"}, "names 'bic' twice"),
        ({"fitness": "absolute-error"}, "'absolute-error' does not suit a binary outcome"),
        ({"encoding": "mask"}, "'exhaustive' is not evolutionary"),
        (
            {"method": "gayou", "selector": len},
            "'len' from Python must have the methods survivors and parents",
        ),
    ],
)
def test_a_wrong_name_or_option_is_explained(options, message, select):
    with pytest.raises(InputError, match=message):
        select(**options)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("penalties", "message"),
    [
        (lambda fits: {}["gone"], r"failed: KeyError: 'gone' \(test_using.py, line \d+\)"),
        (lambda fits: np.where(fits.variables[:, 0] == 0, np.nan, 1), "returned NaN for the model of age"),
        (lambda fits: np.log(fits.auc * 0), "returned minus infinity"),
        (lambda fits: fits.auc[:, None], r"returned shape \(17, 1\) for 17 candidates"),
        (lambda fits: 0.5, r"returned shape \(\)"),
        (lambda fits: None, r"returned shape \(\)"),
        (lambda fits: ["low"] * len(fits), "failed: ValueError"),
        (lambda fits: fits.probabilities.sort(), "failed: ValueError.*read-only"),
    ],
)
def test_a_faulty_criterion_is_named(penalties, message, jobs, select):
    def mine(fits):
        return penalties(fits)

    with pytest.raises(PluginError, match=f"The criterion 'mine' {message}"):
        select(fitness={"auc": 1, mine: 1}, orders=1, jobs=jobs)


def test_a_faulty_selector_encoding_baseline_or_chooser_is_named(select):
    def fail(*_):
        raise RuntimeError("no luck")

    faulty = {
        "selector 'Picky'": {"method": "gayou", "selector": type("Picky", (Tournament,), {"parents": fail})},
        "encoding 'Frail'": {"method": "gayou", "encoding": type("Frail", (Subset,), {"mutate": fail})},
        "baseline 'fail'": {"method": fail},
        "pipeline 'Pipeline'": {"method": Pipeline(generations=2, choose=fail)},
    }
    for name, options in faulty.items():
        with pytest.raises(PluginError, match=f"The {name} failed: RuntimeError: no luck"):
            select(**options)


def test_traits_refuse_a_combination_before_any_search(select):
    calls = []
    with pytest.raises(InputError, match="cannot score a rule"):
        select(method="rules", fitness=varsel.traits(forms=("subset",))(lambda fits: calls.append(1)))
    assert not calls
    with pytest.raises(PluginError, match="Did you mean 'prices_size'"):
        varsel.traits(price_size=True)


@dataclass(frozen=True)
class Price:
    each: float


@dataclass
class Priced:
    price: Price = Price(2.0)
    prices_size = True

    def __call__(self, fits):
        return fits.deviance + self.price.each * fits.parameters


def models(result):
    return [(model.variables, pytest.approx(model.fitness)) for model in result.models]


@pytest.mark.parametrize(
    "options",
    [
        {"fitness": lambda fits: fits.deviance + 2 * fits.parameters},
        {"fitness": [(lambda fits: fits.deviance, 1), (lambda fits: fits.parameters, 2)]},
        {"fitness": {"deviance": 1, partial(lambda name, fits: getattr(fits, name), "parameters"): 2}},
        {"fitness": Priced},
        {"fitness": Priced()},
        {"fitness": Priced(Price(9)), "options": {"Priced": {"price": {"each": 2}}}},
        {"fitness": "aic", "method": varsel.enumerate_orders},
    ],
)
def test_functions_and_objects_stand_in_for_names(options, select):
    assert models(select(**options)) == models(select(fitness="aic"))


def test_a_pipeline_of_objects_runs_like_one_of_names(select):
    named = select(
        method="gayou",
        fitness="bic",
        selector="tournament",
        generations=4,
        options={"tournament": {"elite": 5}},
    )
    built = select(
        method=Pipeline(encoding=Subset(), selector=Tournament(elite=5), fitness="bic", generations=4)
    )
    assert built.record.search.generations == named.record.search.generations


def test_the_users_options_come_on_top_of_the_pipelines(select):
    pipeline = Pipeline(generations=1, options={"pvalue": {"slope": 7, "threshold": 0.3}})
    result = select(method=pipeline, options={"pvalue": {"slope": 9}})
    assert result.record.method.settings["options"]["pvalue"] == {"slope": 9, "threshold": 0.3}


def test_a_rule_found_with_a_function_can_be_updated_when_given_it_again():
    def errors(fits):
        return (fits.predicted != fits.outcome).mean(axis=1)

    table = varsel.simulate_pneumonitis(300)
    first = varsel.select(
        table[:200], "pneumonitis", method="rules", fitness=errors, orders=2, validate="none"
    )
    with pytest.raises(InputError, match="Unknown criterion 'errors'"):
        varsel.update(first, table)
    with pytest.raises(InputError, match="keeps the previous fitness"):
        varsel.update(first, table, fitness="accuracy")
    updated = varsel.update(first, table, fitness=errors).record
    assert (updated.method.fitness, updated.method.orders, updated.data.rows) == ({"errors": 1}, [2], 300)
