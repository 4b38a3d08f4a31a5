import ast
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.quality import score
from burnish.quality.linter.incremental import LiveAnalysis
from burnish.quality.syntax.source import indentation

SOURCE = (
    'def label(count: int):\n    print(count)\n    return "n" + count\n\n\n'
    "def load(text):\n    return text\n"
)


def places(report):
    return [(finding.rule, finding.line) for finding in report.findings]


def without_fixes(report):
    return replace(report, findings=[replace(finding, fix=None) for finding in report.findings])


def test_settled_is_the_score_after_any_edits():
    live = LiveAnalysis("a.py")
    for text in (
        SOURCE,
        "import os\n" + SOURCE,
        SOURCE + "x = (",
        SOURCE.replace("n text", "n eval(text)"),
    ):
        live.quick(text)
        assert live.settled(text) == score(text, "a.py")
        assert live.quick(text) == score(text, "a.py")


def test_quick_moves_slow_findings_with_their_lines_and_drops_those_of_changed_lines():
    live = LiveAnalysis("a.py")
    assert places(live.quick(SOURCE)) == []
    assert places(live.settled(SOURCE)) == [("unsupported-operation", 3)]
    edited = SOURCE.replace("print(count)", "print(count)\n    eval(input())")
    assert places(live.quick(edited)) == [("code-injection", 3), ("unsupported-operation", 4)]
    assert places(live.quick(SOURCE.replace("+ count", "* count"))) == []


LONG = """\
import os
import subprocess


class Runner:
    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def run(command):
        print(command)
        return subprocess.call(command, shell=True)

    def show(self):
        print(self.folder)


def load(text):
    def inner():
        return eval(text)

    print(text)
    return inner


def add(item, basket=[]):
    basket.append(item is "a")
"""
BODY_LINES = [7, 11, 15, 22, 27]
TYPED = [
    "eval(input())",
    "print(os.sep)",
    "eval(input())  # nosec",
    "print(gone)",
    "",
    "x = (",
    "if",
]


@pytest.mark.slow
@given(st.sampled_from(BODY_LINES), st.lists(st.sampled_from(TYPED), min_size=1, max_size=2))
def test_quick_after_an_edit_in_a_function_agrees_with_the_score(line, typed):
    lines = LONG.split("\n")
    margin = indentation(lines[line - 1])
    text = "\n".join(lines[:line] + [margin + code for code in typed] + lines[line:])
    live = LiveAnalysis("a.py")
    live.settled(LONG)
    quick, exact = live.quick(text), score(text, "a.py")
    if exact.error:
        assert (quick.error, quick.partial, quick.score) == (exact.error, True, None)
        assert ("mutable-default", text.split("\n").index(lines[25]) + 1) in places(quick)
    else:
        assert without_fixes(quick) == without_fixes(exact)


def test_quick_reads_only_the_function_that_changed(monkeypatch):
    filler = "".join(f"def part_{n}(value):\n    return value.part_{n}\n" for n in range(100))
    live = LiveAnalysis("a.py")
    live.settled("# ruff: noqa: F821\n" + filler + LONG)
    parsed, parse = [], ast.parse
    monkeypatch.setattr(ast, "parse", lambda text, name: parsed.append(text) or parse(text, name))
    report = live.quick("# ruff: noqa: F821\n" + filler + LONG.replace("print(text)", "exec(gone)"))
    assert [rule for rule, line in places(report) if line == 223] == ["code-injection"]
    assert parsed and not any("part_" in text for text in parsed)


FILLER = "def part(value):\n" + "\n" * 220 + "    return value.part_1\n"
MODULE = f"""\
import functools
import os

LIMIT = NAMES = 3; print(
    "a",
)
{FILLER}if LIMIT:
    print(os.sep)
# A comment.

@functools.wraps(print)
def load(text):
    return eval(text)
print(load)
"""
TOP_LEVEL = [
    *("eval(input())", "os.system(input())", "# A note.", "", "print(gone)", "x = (", "if"),
    *("    print(NAMES)", "else: eval(input())", "@functools.wraps(print)", "import json", '"""'),
    "def again(items=[]):\n    items.append(LIMIT)",
]


@pytest.mark.slow
@pytest.mark.parametrize("typed", TOP_LEVEL)
def test_quick_after_a_top_level_edit_agrees_with_the_score(typed):
    live, lines = LiveAnalysis("a.py"), MODULE.split("\n")
    for line in (0, 3, 4, 6, *range(len(lines) - 8, len(lines))):
        live.settled(MODULE)
        text = "\n".join([*lines[:line], typed, *lines[line:]])
        quick, exact = live.quick(text), LiveAnalysis("a.py").quick(text)
        if exact.error:
            assert quick.error, line
        else:
            assert without_fixes(quick) == without_fixes(exact), line


@pytest.mark.parametrize(
    ("old", "new"),
    [("print(load)\n", "print(load)\nexec(input())\n"), ("def load(text)", "def load(text=[])")],
)
def test_quick_reads_only_the_statements_that_changed(monkeypatch, old, new):
    live = LiveAnalysis("a.py")
    live.settled(MODULE)
    exact = score(MODULE.replace(old, new), "a.py")
    parsed, parse = [], ast.parse
    monkeypatch.setattr(ast, "parse", lambda text, name: parsed.append(text) or parse(text, name))
    assert places(live.quick(MODULE.replace(old, new))) == places(exact)
    assert parsed and not any("part_" in text for text in parsed)


@pytest.mark.parametrize(
    ("typed", "unused"),
    [("path.sep", False), ("text.path", True), ("'path'", True), ("os.sep", True)],
)
def test_quick_drops_an_unused_import_only_when_its_name_is_used(typed, unused):
    text = "import os\nfrom os import path\n\n\ndef show(text):\n    print(os, text, 1)\n"
    live = LiveAnalysis("a.py")
    live.settled(text)
    assert (("unused-import", 2) in places(live.quick(text.replace("1", typed)))) == unused
