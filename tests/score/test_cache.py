import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import burnish
from burnish.project import cache
from burnish.project.batches import Effort
from burnish.project.scored import Scored
from burnish.project.scoring import score_paths
from burnish.quality.model.report import Report
from tests.score.project import BURNISH, CLEAN, WEAK, notebook, write

RESULT = Scored(Report("a.py", score=100), lines=1)


def scored_afresh(folder):
    """The results, and how many of them were not in the cache."""
    totals = [0]
    results = score_paths([folder], Effort(progress=lambda done, total: totals.append(total)))
    return results, totals[-1]


@pytest.mark.slow
def test_only_what_could_differ_is_scored_again(tmp_path):
    files = {
        "a.py": "import os\n" + WEAK,
        "b.py": CLEAN,
        "c.py": "def (",
        "d.ipynb": notebook(WEAK),
    }
    write(tmp_path, files | {"burnish.toml": "", "e.py": "def check(x):\n    assert x\n"})
    first, count = scored_afresh(tmp_path)
    assert count == 5
    assert scored_afresh(tmp_path) == (first, 0)

    before = (tmp_path / "b.py").stat()
    write(tmp_path, {"b.py": WEAK.ljust(len(CLEAN))})
    os.utime(tmp_path / "b.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    write(tmp_path, {"burnish.toml": '[[overrides]]\npaths = ["a.py"]\nignore = ["S307", "F401"]'})
    (tmp_path / "e.py").rename(tmp_path / "test_e.py")
    second, count = scored_afresh(tmp_path)
    assert ([scored.report.score for scored in second[:2]], count) == ([100, 67], 3)


@pytest.mark.slow
def test_a_cached_run_loads_no_analyzer_and_starts_no_worker(tmp_path):
    write(tmp_path, {"a.py": WEAK, "burnish.toml": 'ignore = ["F401", "F841", "E722"]'})
    score_paths([tmp_path])
    command = [sys.executable, "-X", "importtime", BURNISH, "score", str(tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "burnish.project.cache" in loaded
    assert not loaded & {"typer", "rich", "bandit", "radon", "watchdog", "burnish.project.workers"}


def test_editing_a_rule_or_upgrading_an_analyzer_changes_every_key(tmp_path, monkeypatch):
    shutil.copytree(Path(burnish.__file__).parent, tmp_path / "burnish")
    monkeypatch.setattr(burnish, "__path__", [str(tmp_path / "burnish")])
    digests = [cache.scorer_digest(), cache.scorer_digest()]
    with (tmp_path / "burnish/quality/rules/security/files.py").open("a") as file:
        file.write("\n")
    digests.append(cache.scorer_digest())
    monkeypatch.setattr(cache, "version", lambda name: "99")
    assert len({*digests, cache.scorer_digest()}) == 3


def stored(key=b"key"):
    with cache.open_cache() as opened:
        return opened.get(key)


def store(results):
    with cache.open_cache() as opened:
        opened.put(results)


def garble_row(file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE results SET result = substr(result, 1, 20)")


@pytest.mark.parametrize(
    "damage",
    [
        garble_row,
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:100].ljust(12288, b"\xff")),
        lambda file: file.write_bytes(file.read_bytes()[:4096].ljust(12288, b"\xff")),
    ],
)
def test_a_damaged_cache_is_a_miss_and_then_works_again(home, damage):
    store({b"key": RESULT})
    damage(home / "cache/scores.db")
    assert stored() is None
    store({b"key": RESULT})
    assert stored() == RESULT


def test_a_home_that_cannot_be_made_is_no_failure(tmp_path, monkeypatch):
    write(tmp_path, {"a.py": WEAK})
    monkeypatch.setenv("BURNISH_HOME", str(tmp_path / "a.py/home"))
    assert score_paths([tmp_path])[0].report.score == 67


def test_a_passing_fault_is_not_kept():
    store({b"key": Scored(Report("a.py", error="ruff died"), repeatable=False)})
    assert stored() is None


def test_the_oldest_results_go_first():
    with cache.open_cache() as opened:
        opened.put({bytes([number]): RESULT for number in range(100)})
        opened.trim(max_bytes=2000)
        kept = [number for number in range(100) if opened.get(bytes([number]))]
    assert 0 < len(kept) < 50
    assert kept == list(range(100 - len(kept), 100))
