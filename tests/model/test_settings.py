import pytest

import varsel
from tests.support import simulated
from varsel.model.settings import Settings


@pytest.mark.parametrize(
    ("name", "spellings", "value"),
    [
        ("orders", ["2-4", "2,3,4", "4, 2-3", range(2, 5), [4, 3, 2]], (2, 3, 4)),
        ("fitness", ["bic", "bic=1", {"bic": 1}, ["bic"]], (("bic", 1),)),
        ("exclude", ["a, b", ["a", "b"]], ("a", "b")),
        ("at_most_one", ["a,b", ["a", "b"], [["a", "b"]], ["a,b"]], (("a", "b"),)),
        ("validate", ["5x1", "5", 5, (5, 1)], (5, 1)),
        ("validate", ["none", None, False], "none"),
        ("reference", ["coma=None", {"coma": "None"}], {"coma": "None"}),
    ],
)
def test_every_spelling_gives_one_value(name, spellings, value):
    assert [getattr(Settings.parse({"outcome": "y", name: each}), name) for each in spellings] == [
        value
    ] * len(spellings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("orders", each) for each in ("5-2", "0-3", "many", "", 2.5, range(1, 10**12))),
        *(("fitness", each) for each in ("auc=x", "auc=-1", "auc=nan", "")),
        ("validate", "1x1"),
        ("population", 1),
        ("mutation_rate", 2),
        ("max_correlation", "nan"),
        ("missing", "guess"),
        ("reference", "coma"),
        ("exclude", 5),
        ("seed", -1),
    ],
)
def test_a_bad_value_names_its_option(name, value):
    with pytest.raises(varsel.InputError, match=f"--{name.replace('_', '-')} "):
        Settings.parse({"outcome": "y", name: value})


def test_a_misspelt_option_is_refused():
    with pytest.raises(varsel.InputError, match="Did you mean 'population'"):
        varsel.select(simulated(), "y", populaton=10)


def test_direct_options_come_on_top_of_the_file_whose_paths_are_its_own(tmp_path):
    simulated().to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'table = "table.csv"\noutcome = "y"\nmethod = "gayou"\ngenerations = 9\nmutation-rate = [0.3, 0.1]\n'
        'validate = "none"\norders = "1-2"\n[options.pvalue]\nthreshold = 0.05\n'
    )
    result = varsel.select(config=tmp_path / "study.toml", generations=2, options={"pvalue": {"slope": 9}})
    settings = result.to_dict()["method"]["settings"]
    assert (settings["generations"], settings["mutation_rate"]) == (2, [0.3, 0.1])
    assert settings["options"]["pvalue"] == {"threshold": 0.05, "slope": 9}
