import sys
import textwrap

import pytest

import varsel
from varsel.cli import main
from varsel.plugin import registry

PATIENTS = varsel.simulate_pneumonitis()


@pytest.fixture
def select():
    """A quick selection on the simulated cohort."""

    def select(**options):
        defaults = {"method": "exhaustive", "orders": "1-2", "validate": "none"}
        return varsel.select(PATIENTS, "pneumonitis", **defaults | options)

    return select


@pytest.fixture
def plugin_file(tmp_path):
    def write(code, name="mine"):
        file = tmp_path / f"{name}.py"
        file.write_text(f"import varsel\n{textwrap.dedent(code)}")
        return file

    return write


@pytest.fixture
def install(plugin_file, tmp_path, monkeypatch):
    """Install code as a distribution with an entry point, for the length of one test."""
    modules = []

    def install(name, code):
        modules.append(plugin_file(code, name).stem)
        record = tmp_path / f"{name}-1.0.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (record / "entry_points.txt").write_text(f"[varsel]\n{name} = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        registry._installed.cache_clear()

    yield install
    registry._installed.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `varsel` beside patients.csv. Gives the exit status, standard output and standard error."""
    PATIENTS.to_csv(tmp_path / "patients.csv", index=False)
    monkeypatch.chdir(tmp_path)

    def command(line):
        monkeypatch.setattr(sys, "argv", ["varsel", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return command
