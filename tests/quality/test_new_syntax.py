"""Code for Python 3.15 is judged whole there, and in part on an earlier Python."""

import sys

import pytest

from burnish import score

IS_NEW = sys.version_info >= (3, 15)
WEAK = "def run(text):\n    return eval(text)\n"


@pytest.mark.parametrize(
    "source",
    [
        "lazy import json\nprint(json)\n",
        "lazy from json import loads\nprint(loads)\n",
        "def flat(rows):\n    return [*row for row in rows], {*row for row in rows}\n",
        "def merged(tables):\n    return {**table for table in tables}\n",
        "def each(groups):\n    for group in groups:\n        yield {**row for row in group}\n",
    ],
)
def test_new_syntax(source):
    report = score(source + WEAK)
    assert [finding.rule for finding in report.findings] == ["code-injection"]
    assert (report.score, report.partial) == ((67, False) if IS_NEW else (None, True))


def test_a_new_builtin_is_defined_only_where_it_exists():
    messages = [finding.message for finding in score("print(frozendict())\n").findings]
    assert messages == ([] if IS_NEW else ["Undefined name `frozendict`"])
