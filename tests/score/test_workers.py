import os
import time
from pathlib import Path

import psutil
import pytest

from burnish.errors import BurnishError
from burnish.project.workers import default_workers, map_batches

FUNCTION = f"{__name__}:act"


def act(items):
    print("Stray output must not reach the answers.")
    for item in items:
        if item == "die":
            os._exit(9)
        if item == "raise":
            raise KeyError(item)
        if item == "sleep":
            time.sleep(600)
    return [(item, os.getpid()) for item in items]


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


@pytest.mark.slow
def test_a_fault_costs_only_the_item_that_caused_it():
    results = dict(map_batches(FUNCTION, [(1, ["a", "die", "b"]), (2, ["raise", "c"])], jobs=2))
    (a, died, b), (raised, c) = results[1], results[2]
    assert [a[0], b[0], c[0]] == ["a", "b", "c"]
    assert isinstance(died, BurnishError) and "status 9" in str(died)
    assert isinstance(raised, BurnishError) and "KeyError" in str(raised)
    assert len({a[1], b[1], c[1], os.getpid()}) == 4
    assert not any(psutil.pid_exists(pid) for _, pid in (a, b, c))


def test_an_interrupted_run_ends_its_busy_workers():
    others = set(psutil.Process().children())
    running = map_batches(FUNCTION, [(1, ["sleep"]), (2, ["a"])], jobs=2)
    assert next(running)[0] == 2
    running.close()
    assert set(psutil.Process().children()) <= others


@pytest.mark.parametrize(
    ("cores", "megabytes", "workers"), [(1, 9000, 1), (16, 9000, 16), (64, 800, 4), (8, 50, 1)]
)
def test_each_core_gets_a_worker_if_memory_allows(monkeypatch, cores, megabytes, workers):
    monkeypatch.setattr("burnish.project.workers.usable_cores", lambda: cores)
    monkeypatch.setattr("burnish.project.workers.free_memory", lambda: megabytes * 10**6)
    assert default_workers() == workers
