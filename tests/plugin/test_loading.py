import json

import pytest

from varsel import InputError, PluginError


def offering(name="mean-error", hook="varsel_criteria"):
    return f'''
def mean_error(fits):
    """How far the risks miss."""
    return abs(fits.probabilities - fits.outcome).mean(axis=1)

@varsel.hookimpl
def {hook}():
    return {{"{name}": mean_error}}
'''


FAULTS = {
    "No module named 'absent_library'": "import absent_library",
    "SyntaxError": "def (",
    "SystemExit": "raise SystemExit(3)",
    "Did you mean 'varsel_criteria'": offering(hook="varsel_criterias"),
    "unknown hook 'criteria'": offering(hook="criteria"),
    "varsel_selectors in faulty": offering() + "def varsel_selectors(): return {}",
    "must return a mapping": "@varsel.hookimpl\ndef varsel_criteria(): return [len]",
    "KeyError: 'gone' (faulty.py, line 3)": "@varsel.hookimpl\ndef varsel_criteria(): return {}['gone']",
    "settings": "@varsel.hookimpl\ndef varsel_criteria(settings): return {}",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_installed_plugin_is_named_and_stops_nothing_else(fault, install, select):
    install("faulty", FAULTS[fault])
    install("sound", offering("sound-error"))
    result = select(fitness="sound-error")
    [notice] = [notice for notice in result.notices if "'faulty'" in notice]
    assert fault in notice
    assert result.record.method.fitness == {"sound-error": 1}


def test_a_name_that_a_broken_plugin_might_have_had_points_to_it(install, select):
    install("faulty", offering() + "import absent_library")
    with pytest.raises(InputError, match=r"Unknown criterion 'mean-error'.*'faulty'.*absent_library"):
        select(fitness="mean-error")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_file_stops_the_run(fault, plugin_file, select):
    with pytest.raises(PluginError, match=r"faulty\.py") as caught:
        select(plugins=plugin_file(FAULTS[fault], "faulty"))
    assert fault in str(caught.value)


def test_a_file_that_is_absent_or_offers_nothing_is_refused(plugin_file, select, tmp_path):
    with pytest.raises(InputError, match=r"absent\.py is not a Python file"):
        select(plugins=tmp_path / "absent.py")
    with pytest.raises(PluginError, match=r"mine\.py offers nothing"):
        select(plugins=plugin_file(""))


def test_installed_plugins_that_clash_stop_only_the_runs_that_use_the_name(install, select):
    install("first", offering())
    install("second", offering())
    assert select().selected.order == 2
    with pytest.raises(PluginError, match="'mean-error' is claimed by both first and second"):
        select(fitness="mean-error")


@pytest.mark.parametrize(("name", "hook"), [("bic", "varsel_criteria"), ("gayou", "varsel_baselines")])
def test_a_file_may_not_take_a_built_in_name(name, hook, plugin_file, select):
    with pytest.raises(PluginError, match=rf"'{name}' is claimed by both varsel and mine\.py"):
        select(plugins=plugin_file(offering(name, hook)))


def test_a_file_is_read_once_in_a_run_and_afresh_in_the_next(plugin_file, select):
    for name in ("old", "new"):
        file = plugin_file(offering(name))
        assert select(plugins=[file, file], fitness=name).record.method.fitness == {name: 1}


def test_the_listing_gives_origins_options_and_faults(install, plugin_file, command):
    install("faulty", "import absent_library")
    install("rival", offering("bic"))
    status, listing, notes = command(f"plugins --plugin {plugin_file(offering()).name}")
    rows = [" ".join(line.split()) for line in listing.splitlines()]
    assert status == 0
    assert "criterion mean-error mine.py How far the risks miss." in rows
    assert any(row.startswith("selector truncation varsel") and "Options: survival" in row for row in rows)
    assert "'faulty'" in notes
    assert "claimed by both" in notes


def test_the_command_line_uses_a_file_and_reports_its_faults_briefly(plugin_file, command):
    line = "select patients.csv --outcome pneumonitis --orders 1 --validate none --method exhaustive --json"
    plugin_file(offering())
    status, printed, _ = command(f"{line} --plugin mine.py --fitness mean-error")
    assert (status, json.loads(printed)["method"]["fitness"]) == (0, {"mean-error": 1})

    plugin_file(offering().replace("fits.outcome", "fits.outcomes"))
    status, printed, error = command(f"{line} --plugin mine.py --fitness mean-error")
    assert (status, printed) == (2, "")
    assert "'mean-error' failed: AttributeError" in error
    assert "(mine.py, line 5)" in error
    assert "Traceback" not in error
