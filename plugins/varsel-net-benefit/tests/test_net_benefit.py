"""These tests use the plugin by name, so it must be installed."""

import pytest

import varsel

PATIENTS = varsel.simulate_pneumonitis(600)


def test_the_contracts_are_met():
    assert varsel.testing.check_criterion("net-benefit", {"threshold": 0.3}) is None
    assert varsel.testing.check_pipeline("decision-curve") is None


@pytest.mark.parametrize("threshold", [0.1, 0.35])
def test_the_penalty_is_minus_the_net_benefit_as_counted(threshold):
    result = varsel.select(
        PATIENTS,
        "pneumonitis",
        method="exhaustive",
        orders=2,
        fitness="net-benefit",
        options={"net-benefit": {"threshold": threshold}},
        validate="none",
    )
    treated = PATIENTS.pneumonitis[result.predict(PATIENTS) >= threshold].tolist()
    benefit = (treated.count("yes") - treated.count("no") * threshold / (1 - threshold)) / len(PATIENTS)
    assert result.selected.fitness == pytest.approx(-benefit)


def test_the_pipeline_finds_the_simulated_causes():
    result = varsel.select(PATIENTS, "pneumonitis", method="decision-curve", validate="none")
    assert {"V30", "tobacco"} <= set(result.selected.variables)


def test_a_threshold_that_is_not_a_risk_is_refused():
    with pytest.raises(varsel.InputError, match="is a risk"):
        varsel.select(
            PATIENTS, "pneumonitis", method="decision-curve", options={"net-benefit": {"threshold": 20}}
        )
