"""ruff or ty dies in the midst of its work, or cannot come up at all."""

import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from burnish.quality import score
from burnish.quality.syntax.parsing import AnalyzerError
from burnish.quality.tools import process
from tests.faults.damage import has_ended
from tests.quality.test_analyzers import FOUND, WEAK, rules, running


@pytest.mark.parametrize("name", ["ruff", "ty"])
@pytest.mark.parametrize("deaths", [1, 2])
def test_one_death_goes_unnoticed_and_a_second_leaves_the_file_not_judged(
    name, deaths, monkeypatch
):
    running(name)
    ask, killed = process._Process.ask, []

    def ask_and_kill(self, text, suffix):
        child = psutil.Process(self.child.pid)
        if "1 + 'a'" not in text or child.name() != name or len(killed) == deaths:
            return ask(self, text, suffix)
        child.suspend()
        os.waitpid(child.pid, os.WUNTRACED)
        ask(self, text, suffix)
        killed.append(child)
        return child.kill()

    monkeypatch.setattr(process._Process, "ask", ask_and_kill)
    report = score(WEAK)
    assert [has_ended(child) for child in killed] == [True] * deaths
    if deaths == 1:
        assert [finding.rule for finding in report.findings] == FOUND
    else:
        assert (report.score, f"the analyzer {name} failed" in report.error) == (None, True)
    assert rules(WEAK) == FOUND


def test_a_tool_that_cannot_come_up_is_started_ever_more_rarely(monkeypatch):
    now, starts = 0, []

    def find_program():
        starts.append(now)
        return os.devnull if len(starts) > 1 else sys.executable

    tool = process.Tool("failing", find_program, dict, copies=1)
    monkeypatch.setattr(process, "time", SimpleNamespace(monotonic=lambda: now))
    children = psutil.Process().children()
    for now in range(200):  # noqa: B007 - the clock reads it
        with pytest.raises(AnalyzerError, match="doctor"), process.working(tool, "") as result:
            result()
    assert starts == [0, 1, 2, 3, 5, 9, 17, 33, 65, 125, 185]
    assert set(psutil.Process().children()) <= set(children)
