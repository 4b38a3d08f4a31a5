"""Small projects in a table. A line that must have a finding ends in `#: rule severity`.

A case starts with `## its name`, and each of its files with `-- path`. No other line may have a
finding of medium or worse, nor one of a rule that the table names anywhere.
"""

import re

import pytest

from burnish.index.project import Index, IndexView
from burnish.quality.linter.checks import run_checks
from burnish.quality.linter.summarising import index_text
from burnish.quality.model.options import Options
from burnish.quality.syntax.parsing import parse_module
from burnish.quality.syntax.source import Source


def _split(pattern, text):
    parts = re.split(pattern, text, flags=re.MULTILINE)[1:]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def projects(table):
    rules = set(re.findall(r"#: (\S+)", table))
    cases = _split(r"^## (.+)\n", table)
    rows = [pytest.param(_split(r"^-- (\S+)\n", it), rules, id=name) for name, it in cases.items()]
    return pytest.mark.parametrize(("files", "rules"), rows)


def findings_in(files):
    index = Index({name: index_text(text) for name, text in files.items()})
    return {
        name: run_checks(
            parse_module(Source(text)),
            Options(),
            None,
            whole_file=True,
            view=IndexView(index, name),
        )
        for name, text in files.items()
    }


def check_project(files, rules):
    marked = [
        (name, number, *line.partition("#: ")[2].split())
        for name, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if "#: " in line
    ]
    found = [
        (name, it.line, it.rule, it.severity)
        for name, findings in findings_in(files).items()
        for it in findings
        if it.rule in rules or it.severity not in ("low", "info")
    ]
    assert found == marked
