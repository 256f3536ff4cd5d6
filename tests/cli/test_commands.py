import io
import json
import subprocess
import sys

import pandas as pd
import pytest

import varsel
from tests.support import awkward, comparable, planted_rule, run
from varsel.cli import main


@pytest.fixture
def varsel_(capsys, monkeypatch, tmp_path):
    """Run a command in this process, in a folder that holds table.csv."""
    monkeypatch.chdir(tmp_path)
    awkward(150).to_csv("table.csv", index=False)

    def call(line, *more):
        monkeypatch.setattr(sys, "argv", ["varsel", *line.split(), *more])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capsys.readouterr()

    return call


def test_demo_finds_the_planted_variables_and_leaves_its_table(varsel_, tmp_path):
    code, output, errors = varsel_("demo")
    table = pd.read_csv(tmp_path / "varsel-demo" / "simulated_pneumonitis.csv")
    assert code == 0 and "simulated" in errors
    assert table.shape == (133, 18) and (table.pneumonitis == "yes").sum() == 28
    assert "Selected: tobacco, V30" in output and len(output.splitlines()) <= 40
    assert (tmp_path / "varsel-demo" / "report.html").exists()


def test_json_is_what_python_returns_and_predict_agrees(varsel_):
    options = "--at-most-one x0,x1 --at-most-one x2,x3 --reference stage=II --exclude rare --exclude count"
    code, output, _ = varsel_(
        f"select table.csv --outcome y --method forward --validate 3x1 --json --out o {options}"
    )
    same = {
        "at_most_one": [["x0", "x1"], ["x2", "x3"]],
        "reference": {"stage": "II"},
        "exclude": ["rare", "count"],
    }
    result = varsel.select("table.csv", "y", method="forward", validate="3x1", **same)
    assert code == 0 and comparable(json.loads(output)) == comparable(result)
    code, output, _ = varsel_("predict o/result.json table.csv")
    assert pd.read_csv(io.StringIO(output)).probability.tolist() == pytest.approx(
        result.predict("table.csv"), abs=1e-14
    )


def test_update_reports_the_previous_rule_first(varsel_):
    planted_rule(900, 4).to_csv("all.csv", index=False)
    planted_rule(900, 4)[:600].to_csv("old.csv", index=False)
    varsel_("select old.csv --outcome y --method rules --orders 1-3 --validate none --out old")
    code, output, _ = varsel_("update old all.csv --window 500")
    assert code == 0 and output.startswith("The previous rule on 300 new patients")
    assert "500 patients" in output and "Where true: risk" in output


def test_compare_prints_a_table_or_csv(varsel_):
    line = "compare table.csv --outcome y --methods forward,univariate --vary fitness=aic,bic --validate 3x1"
    assert "Paired differences from forward fitness=aic" in varsel_(line)[1]
    assert pd.read_csv(io.StringIO(varsel_(line, "--csv")[1])).variant.nunique() == 4


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("select table.csv", "--outcome"),
        ("select nowhere.csv --outcome y", "nowhere.csv"),
        ("select table.csv --outcome yy", "Did you mean 'y'"),
        ("select table.csv --outcome y --population lots", "--population"),
        ("select table.csv --outcome y --config table.csv", "not valid TOML"),
        ("select table.csv --outcome y --out table.csv", "Cannot make the folder"),
        ("predict table.csv table.csv", "not a varsel result"),
    ],
)
def test_bad_input_exits_with_2_and_a_short_message(varsel_, line, message):
    code, output, errors = varsel_(line)
    assert (code, output) == (2, "") and message in errors and len(errors.splitlines()) == 1


def test_users_text_cannot_drive_the_terminal(varsel_):
    name = "[bold red]x[/] \x1b[2J:smile:"
    awkward(150).rename(columns={"x0": name}).assign(**{"\x1b[1m": 1}).to_csv("table.csv", index=False)
    _, output, errors = varsel_("select table.csv --outcome y --method forward --validate none")
    assert "[bold red]x[/] \\x1b[2J:smile:" in output and "\x1b" not in output + errors


def test_standard_input():
    done = run(
        "select",
        "-",
        "--outcome",
        "y",
        "--method",
        "forward",
        "--validate",
        "none",
        input=awkward().to_csv(index=False),
    )
    assert done.returncode == 0 and "90 patients" in done.stdout


def test_help_imports_nothing_heavy():
    code = "import sys, varsel.cli; print({'numpy', 'pandas', 'numba', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
