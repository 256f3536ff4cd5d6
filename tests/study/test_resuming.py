"""Nothing is lost: results are not replaced unasked, and interrupted runs resume."""

import json
import os
import signal
import subprocess
import time

import pytest

import varsel
from tests.support import command, comparable, run, simulated

TABLE = simulated(120, 9)
QUICK = {"method": "forward", "validate": "none"}


class Tripwire:
    """The AUC, until the test has it raise Ctrl-C."""

    def __init__(self):
        self.calls, self.limit = 0, None

    def __call__(self, fits):
        self.calls += 1
        if self.calls == self.limit:
            raise KeyboardInterrupt
        return 1 - fits.auc


@pytest.mark.parametrize("share", [0.02, 0.4, 0.95])
@pytest.mark.parametrize(
    ("study", "options"),
    [
        (varsel.select, {"method": "gayou", "generations": 6}),
        (varsel.select, {"method": "auto"}),
        (varsel.select, {"method": "rules", "generations": 3, "options": {"rules": {"restarts": 1}}}),
        (varsel.compare, {"methods": "gayou,forward", "generations": 6}),
    ],
)
def test_a_resumed_run_equals_an_uninterrupted_one(tmp_path, monkeypatch, study, options, share):
    monkeypatch.setattr("varsel.api.results._Held.to_html", lambda _: "")
    whole, cut = Tripwire(), Tripwire()
    options = options | {"orders": "1-3", "validate": "3x1", "jobs": 1}
    expected = study(TABLE, "y", fitness=whole, **options)
    cut.limit = max(int(share * whole.calls), 2)
    with pytest.raises(varsel.Interrupted) as interruption:
        study(TABLE, "y", fitness=cut, out=tmp_path, **options)
    if interruption.value.result:
        assert json.loads((tmp_path / "result.json").read_text())["partial"]
        assert "Partial" in interruption.value.result.notices[0]
    assert interruption.value.result or share < 0.1

    assert comparable(study(TABLE, "y", fitness=cut, out=tmp_path, **options)) == comparable(expected)
    assert cut.calls - cut.limit < (1.2 - share) * whole.calls
    assert not (tmp_path / "checkpoint.jsonl").exists()


def test_another_runs_results_are_replaced_only_when_asked(tmp_path):
    varsel.select(TABLE, "y", out=tmp_path, **QUICK)
    varsel.select(TABLE, "y", out=tmp_path, jobs=1, **QUICK)
    before = (tmp_path / "result.json").read_text()
    for table, options in (
        (TABLE[1:], {}),
        (TABLE, {"seed": 1}),
        (TABLE, {"fitness": "bic"}),
        (TABLE, {"external": TABLE}),
    ):
        with pytest.raises(varsel.InputError, match="holds another run"):
            varsel.select(table, "y", out=tmp_path, **QUICK, **options)
    other = varsel.select(TABLE[1:], "y", **QUICK)
    with pytest.raises(varsel.InputError, match="--overwrite"):
        other.save(tmp_path)
    assert (tmp_path / "result.json").read_text() == before
    other.save(tmp_path, overwrite=True)
    assert varsel.load(tmp_path).record.data.rows == 119


def test_a_partial_result_never_replaces_a_finished_one_and_a_changed_run_does_not_resume(tmp_path):
    wire, options = (
        Tripwire(),
        {"method": "gayou", "generations": 5, "orders": "1-3", "validate": "none", "jobs": 1},
    )
    varsel.select(TABLE, "y", fitness=wire, out=tmp_path / "done", **options)
    calls = wire.calls
    for folder in ("done", "cut"):
        wire.calls, wire.limit = 0, calls - 3
        with pytest.raises(KeyboardInterrupt):
            varsel.select(TABLE, "y", fitness=wire, out=tmp_path / folder, **options)
    assert not varsel.load(tmp_path / "done").record.partial
    (tmp_path / "cut" / "result.json").unlink()  # as after a kill
    with pytest.raises(varsel.InputError, match="holds another run"):
        varsel.select(TABLE[1:], "y", fitness=wire, out=tmp_path / "cut", **options)


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_the_command_resumes_after_a_signal(tmp_path, stop):
    simulated(133, 17).to_csv(tmp_path / "table.csv", index=False)
    arguments = [
        "select",
        tmp_path / "table.csv",
        "--outcome",
        "y",
        "--method",
        "gayou",
        "--orders",
        "1-5",
        "--json",
    ]
    journal = tmp_path / "out" / "checkpoint.jsonl"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command(*arguments, "--out", journal.parent), start_new_session=True, **pipes
    ) as process:
        while process.poll() is None and not (journal.exists() and "fold 0.3" in journal.read_text()):
            time.sleep(0.01)
        if stop == "SIGINT":
            os.killpg(process.pid, signal.SIGINT)  # a terminal signals the whole group
        else:
            process.kill()
        output, errors = process.communicate(timeout=60)
    if stop == "SIGINT":
        assert process.returncode == 130 and "Traceback" not in errors
        assert json.loads(output)["partial"] and len(json.loads(output)["models"]) == 5
    with journal.open("a") as file:
        file.write('["fold 2.9 of 10",{"mod')

    resumed = run(*arguments, "--out", journal.parent)
    assert resumed.returncode == 0 and "Resuming" in resumed.stderr, resumed.stderr
    expected = varsel.select(tmp_path / "table.csv", "y", method="gayou", orders="1-5", jobs=1)
    assert comparable(json.loads(resumed.stdout)) == comparable(expected)
