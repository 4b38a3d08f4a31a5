import pytest

from burnish.quality import score
from burnish.quality.fixes.applying import apply_edits
from burnish.quality.linter.suppressions import suppress
from burnish.quality.model.options import Options, Thresholds

LINE = "def run(x: str):\n    return eval(x), x + 1, gone"
EVAL, TYPE, NAME = "code-injection", "unsupported-operation", "undefined-name"
UNUSED = "unused-suppression"


def rules(source, **options):
    return {finding.rule for finding in score(source, options=Options(**options)).findings}


@pytest.mark.parametrize(
    ("source", "left"),
    [
        (LINE + "  # noqa", set()),
        (LINE + "  #NOQA:S307,F821 trusted", {TYPE}),
        (LINE + "  # noqa: E501", {EVAL, TYPE, NAME}),
        (LINE + "  # nosec", {TYPE, NAME}),
        (LINE + "  # nosec B307", {TYPE, NAME}),
        (LINE + "  # nosec B101", {EVAL, TYPE, NAME}),
        (LINE + "  # burnish: ignore[code-injection, undefined-name]", {TYPE}),
        (LINE + "  # burnish: ignore[no-such-rule]", {EVAL, TYPE, NAME, UNUSED}),
        (LINE + "  # type: ignore", {EVAL}),
        (LINE + "  # ty: ignore[unsupported-operator]  # nosec", set()),
        (LINE + "  # ruff: ignore[F821]", {EVAL, TYPE}),
        (LINE + ', "# noqa"', {EVAL, TYPE, NAME}),
        ("# ruff: noqa\n" + LINE, set()),
        ("# flake8: noqa: F821\n" + LINE, {EVAL, TYPE}),
        ("# type: ignore\n" + LINE, {EVAL}),
        ("# noqa\n" + LINE, {EVAL, TYPE, NAME}),
        ("from typing import no_type_check\n@no_type_check\n" + LINE, {EVAL}),
        ("import typing\n@typing.no_type_check\n" + LINE, {EVAL}),
    ],
    ids=lambda value: value.replace(LINE, "") if isinstance(value, str) else "",
)
def test_a_suppression_silences_what_it_names_unless_suppressions_are_off(source, left):
    assert rules(source) == left
    assert rules(source, suppressions=False) == {EVAL, TYPE, NAME}


def test_a_comment_on_the_first_line_of_a_statement_covers_it():
    assert rules("from os import (  # noqa: F401\n    sep,\n    curdir,\n)\n") == set()
    assert rules("def run(x):  # noqa\n    return eval(x)\n") == {EVAL}


@pytest.mark.parametrize(
    "source",
    [
        LINE,
        LINE + "  # why\r\n",
        'def run(x):\n    return eval(x + """\n    more\n""") + x\n',
        "def run(x):\n    return eval(x) + \\\n        x\n",
    ],
)
def test_suppress_silences_one_finding_at_a_time(source):
    findings = score(source).findings
    assert findings
    while findings:
        source = apply_edits(source, [suppress(source, findings[0])])
        report = score(source)
        assert report.error is None
        assert [it.rule for it in report.findings] == [it.rule for it in findings[1:]]
        findings = report.findings


@pytest.mark.parametrize(
    "source",
    [
        "def run(x, y):\n    return eval(x), eval(y), eval(x + y)\n",
        "def run(x, y):\n    return [eval(x),\n            eval(y),\n            eval(x + y)]\n",
        "import os, re, sys\n",
    ],
)
@pytest.mark.parametrize("order", [(0, 0, 0), (1, 1, 0), (2, 0, 0)])
def test_of_several_findings_in_a_statement_only_the_chosen_one_is_silenced(source, order):
    findings = score(source).findings
    assert len(findings) == 3
    for index in order:
        source = apply_edits(source, [suppress(source, findings[index], findings)])
        left = [(it.line, it.column) for it in findings if it is not findings[index]]
        findings = score(source).findings
        assert [(it.line, it.column) for it in findings] == left


@pytest.mark.parametrize("second", ["", "# coding: utf-8\n", '"""A\nscript."""\n'])
def test_a_suppression_leaves_a_scripts_first_line_alone(second):
    source = f"#!/usr/bin/env python3\n{second}" + "print(1)\n" * 20
    options = Options(thresholds=Thresholds(file_lines=10))
    [finding] = score(source, options=options).findings
    assert finding.line == 1
    source = apply_edits(source, [suppress(source, finding)])
    assert source.startswith("#!/usr/bin/env python3\n")
    assert score(source, options=options).findings == []
