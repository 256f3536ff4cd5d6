import re

import numpy as np
import pandas as pd
import pytest

import varsel
from tests.support import planted_rule, study_of
from varsel.model.formula import Condition
from varsel.search.population import pack_population, unpack_population


def read_aloud(text, patient):
    """Evaluate a rule from its printed text alone."""

    def holds(condition):
        name = re.search(r"[a-z]\w*", condition)[0]
        parts, value = condition.strip("()").split(" or "), patient[name]
        if pd.isna(value):
            return parts[-1].endswith("missing")
        return any(met(part, name, value) for part in parts if not part.endswith("missing"))

    def met(part, name, value):
        if levels := re.fullmatch(rf"{name} (?:= (.*)|in \{{(.*)\}})", part):
            return str(value) in (levels[1] or levels[2]).split(", ")
        return part.endswith("is present") or eval(part, {name: value})

    return any(all(map(holds, alternative.split(" AND "))) for alternative in text.split(" OR "))


def with_gaps(rows, seed):
    table, rng = planted_rule(rows, 4, seed), np.random.default_rng(seed)
    table["killip"] = np.where(table.y + rng.random(rows) > 1.6, "III", rng.choice(["I", "II", "IV"], rows))
    table["flag"] = rng.integers(2, size=rows)
    table.loc[rng.random(rows) < 0.1 + 0.3 * table.y, "x3"] = np.nan
    return table


@pytest.mark.parametrize("method", ["rules", "engoren"])
@pytest.mark.parametrize("seed", range(3))
def test_the_printed_rule_is_the_rule_that_predicts(method, seed):
    result = varsel.select(with_gaps(400, seed), "y", method=method, validate="none", generations=15)
    others = (
        with_gaps(300, seed + 10).round(1).assign(x0=lambda t: t.x0 * 9)
    )  # on the cuts, and far beyond them
    expected = [read_aloud(result.selected.rule, patient) for _, patient in others.astype(object).iterrows()]
    assert result.predictions(others)[0]["rule"].tolist() == expected


def test_a_rule_reports_its_sides():
    table = with_gaps(500, 0)
    result = varsel.select(table, "y", method="rules", validate="none")
    truth, sides = result.predictions(table)[0]["rule"] == 1, result.selected.sides
    assert sides.sensitivity == pytest.approx(truth[table.y == 1].mean())
    assert sides.specificity == pytest.approx(1 - truth[table.y == 0].mean())
    assert result.selected.formula.if_false == pytest.approx(table.y[~truth].mean())
    assert all(model.order == len(re.split(" AND | OR ", model.rule)) for model in result.models)


@pytest.mark.parametrize(
    ("rule", "variables"),
    [
        ("(x0 >= 0.5) & (x1 < 0) | (x2 >= 1)", ["x0", "x1", "x2"]),
        ("(x0 >= 0.3) & (x9 < 0) | (x4 >= 0.6) & (x11 >= 0)", ["x0", "x4", "x9", "x11"]),
    ],
)
def test_a_planted_rule_is_recovered(rule, variables):
    result = varsel.select(planted_rule(8000, 12, rule=rule), "y", method="rules", validate="none")
    assert result.selected.variables == variables
    assert result.selected.order == len(variables)


@pytest.mark.parametrize("method", ["rules", "engoren"])
def test_update_reports_the_old_rule_and_then_follows_a_drift(method, tmp_path):
    old, new = planted_rule(3000, 5), planted_rule(3000, 5, seed=1, rule="(x3 >= 0) & (x4 < 0.5)")
    first = varsel.select(old, "y", method=method, validate="none", generations=60, out=tmp_path)
    updated = varsel.update(tmp_path, pd.concat([old, new]), window=3000, validate="2x1")

    truth = first.predictions(new)[0]["rule"]
    assert updated.record.update.new_patients.rows == updated.record.data.rows == 3000
    assert updated.record.update.new_patients.sensitivity == pytest.approx(truth[new.y == 1].mean())
    assert updated.record.apparent.balanced_accuracy > 0.85
    assert method == "engoren" or updated.selected.variables == ["x3", "x4"]


def test_update_starts_from_the_saved_population():
    table = planted_rule(1500, 6)
    first = varsel.select(table[:1400], "y", method="engoren", validate="none", generations=60)
    trace = varsel.update(first, table, generations=2).record.search.generations[0]
    assert trace.lowest[0] < first.selected.fitness + 0.02 < first.record.search.generations[0].lowest[0]


def test_only_a_rule_can_be_updated():
    table = planted_rule(200, 3)
    with pytest.raises(varsel.InputError, match="holds a rule"):
        varsel.update(varsel.select(table, "y", method="forward", validate="none"), table)


def test_a_sharp_threshold_is_found_between_the_deciles():
    age = np.random.default_rng(0).integers(30, 95, 600)
    table = pd.DataFrame({"age": age, "y": (age >= 73) ^ (np.arange(600) % 25 == 0)})
    assert varsel.select(table, "y", method="rules", validate="none").selected.rule == "age >= 73"


def test_update_follows_new_ranges_levels_spellings_and_columns_that_have_come_alive():
    old = with_gaps(800, 0).assign(drug=0)
    new = with_gaps(800, 1).assign(x0=lambda t: 100 + t.x0, drug=np.arange(800) % 2)
    new.loc[::7, "killip"] = "V"
    new["y"] = ((new.x0 >= 100) & (new.drug == 1) | (new.killip == "V")) * 1
    history = (
        pd.concat([old, new]).assign(y=lambda t: np.where(t.y, "yes", "no")).rename(columns={"x0": "X0"})
    )
    updated = varsel.update(varsel.select(old, "y", method="rules", validate="none"), history, window=800)
    assert updated.selected.rule == "drug = 1 AND X0 >= 100 OR killip = V"
    assert any("'x0' has a shifted range" in notice for notice in updated.notices)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "rules", "force": "x1"},
        {"method": "engoren"},
        {"method": "engoren", "options": {"rule": {"evolve-cuts": True}}},
    ],
)
def test_a_saved_population_comes_back_as_the_same_rules(options):
    job = study_of(with_gaps(400, 0), **options).job
    space, encoding, rng = job.problem().space, job.method.engine.encoding, np.random.default_rng(0)
    rules = space.batch(
        encoding.decode(space, encoding.mutate(space, encoding.create(space, 50, rng), 0.3, rng))
    )
    saved = unpack_population(pack_population(space.scales, rules), space.scales)
    again = space.batch(encoding.decode(space, encoding.encode(space, saved, rng)))
    assert [again.one(row) for row in range(50)] == [rules.one(row) for row in range(50)]


def test_levels_that_could_be_misread_are_quoted():
    condition = Condition(variable="site", levels=["lung", "lung, left", "missing", ">=18", "other site"])
    assert condition.text == 'site in {lung, "lung, left", "missing", ">=18", other site}'


def test_no_listed_rule_is_a_shorter_one_in_disguise():
    table = with_gaps(600, 2)[["killip", "flag", "y"]]
    models = varsel.select(table, "y", method="rules", validate="none").models
    picked = [tuple(read_aloud(model.rule, row) for _, row in table.iterrows()) for model in models]
    assert len(set(picked)) == len(picked)
