import os
import threading
import time

import pytest

import varsel
from tests.support import comparable, simulated

PLUGIN = """
import os, pathlib, time, varsel

def witnessed(fits):
    pathlib.Path({folder!r}, str(os.getpid())).touch()
    time.sleep({pause})
    return fits.deviance

@varsel.hookimpl
def varsel_criteria():
    return {{"witnessed": witnessed}}
"""


@pytest.fixture
def witnesses(tmp_path):
    """A file plugin that leaves the id of every process that runs it."""
    (tmp_path / "pids").mkdir()
    (tmp_path / "plugin.py").write_text(PLUGIN.format(folder=str(tmp_path / "pids"), pause=0.02))
    options = {"plugin": tmp_path / "plugin.py", "fitness": "witnessed"}
    return options, lambda: {int(path.name) for path in (tmp_path / "pids").iterdir()} - {os.getpid()}


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(silence_logs=50, **options) as running:
        yield running


def test_local_processes_give_the_result_of_one_thread(witnesses, monkeypatch):
    monkeypatch.setattr("varsel.study.workers._PROCESS_START", 0)
    options, others = witnesses
    options |= {"method": "forward", "orders": "1-2", "validate": "4x1"}
    alone = varsel.select(simulated(), "y", jobs=1, **options)
    assert not others()
    assert comparable(varsel.select(simulated(), "y", jobs=2, **options)) == comparable(alone)
    assert others()


def test_a_cluster_that_loses_a_worker_gives_the_local_result(cluster, witnesses, monkeypatch):
    monkeypatch.setattr("varsel.search.enumeration._SLICE_SECONDS", 1e-4)  # many slices from a small table
    options, others = witnesses
    options |= {"method": "exhaustive", "orders": "1-3", "validate": "5x2"}
    table, killed = simulated(133, 12), []

    def kill_one():
        deadline = time.monotonic() + 120
        while len(others()) < 2 and time.monotonic() < deadline:
            time.sleep(0.005)
        killed.append(min(others()))
        os.kill(killed[0], 9)

    killer = threading.Thread(target=kill_one)
    killer.start()
    remote = varsel.select(table, "y", cluster=cluster.scheduler_address, **options)
    assert killed and len(others()) >= 2
    killer.join()
    monkeypatch.undo()
    assert comparable(remote) == comparable(varsel.select(table, "y", jobs=1, **options))
