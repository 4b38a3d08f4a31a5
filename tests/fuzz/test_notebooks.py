"""A damaged notebook is scored in its cells or refused, and a fix never harms it further."""

import json

from hypothesis import given
from hypothesis import strategies as st

from burnish.errors import BurnishError
from burnish.project.content import Content
from burnish.project.fixing import fix
from burnish.project.judging import judge
from burnish.quality.model.options import Options
from tests.fuzz.damage import briefly, damaged, however_saved

NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["# Title"]},
        {"cell_type": "code", "outputs": [{"source": "x"}], "source": ["import os\n", "%time 1"]},
        {"cell_type": "code", "source": "def load(text):\n    return eval(text)"},
    ],
    "metadata": {"kernelspec": {"language": "python"}},
    "nbformat": 4,
}
FRAGMENTS = [
    *("\n", "\n", "\r", "\r\n", "\f", "\\\n", "    ", "\ufeff", "(", "'''", "#", "é = '😀'; "),
    *("import os", "eval(x)", "def f(x):", "if x:", "from __future__ import annotations", "x = "),
    *("%time ", "%%time", "%%bash", "!ls {x}", "%run a", "x?", "await y", "f'{x}'", "f'a'"),
]
codes = st.lists(st.sampled_from(FRAGMENTS), max_size=6).map("".join)


def written(notebook):
    return json.dumps(notebook, indent=1).encode() + b"\n"


def content(data):
    return [Content("a.ipynb", data, Options(), frozenset({"os"}))]


def found(data):
    report = judge(content(data))[0].report
    return report.error, [(f.rule, f.cell, f.line, f.column) for f in report.findings]


def without_code(data):
    notebook = json.loads(data)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            del cell["source"]
    return json.dumps(notebook)


@however_saved
def test_it_reads_the_same_however_it_was_saved(saved):
    expected = [("unused-import", 2, 1, 8), ("code-injection", 3, 2, 12)]
    assert found(saved(written(NOTEBOOK))) == (None, expected)


@briefly
@given(damaged(NOTEBOOK, written))
def test_a_damaged_one_has_a_score_or_a_cause_and_keeps_all_but_its_code(data):
    report = judge(content(data))[0].report
    assert (report.score is None) == bool(report.error)
    [fixed] = fix(content(data), {}, False)
    if not isinstance(fixed, BurnishError):
        assert without_code(fixed) == without_code(data)


@briefly
@given(st.lists(codes, min_size=1, max_size=3))
def test_each_finding_lies_in_its_cell_and_a_fix_breaks_nothing(cells):
    data = written({"cells": [{"cell_type": "code", "source": code} for code in cells]})
    error, findings = found(data)
    for _, cell, line, column in findings:
        lines = cells[cell - 1].replace("\r\n", "\n").replace("\r", "\n").split("\n")
        assert 1 <= column <= len(lines[line - 1]) + 1
    [fixed] = fix(content(data), {}, False)
    assert fixed == data if error else found(fixed)[0] is None
