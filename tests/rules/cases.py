"""Reading tables of snippets.

A case starts with `## rule-id`. Its weak form comes first, and each form after a `--` line is
a way to fix it. A case with nothing before its `--` is only a negative.
"""

import re

import pytest

from tests.rules.snippets import check


def cases(table):
    parts = re.split(r"^## (\S+)\n", table, flags=re.MULTILINE)[1:]
    forms = [re.split(r"^--\n", text, flags=re.MULTILINE) for text in parts[1::2]]
    rows = [
        pytest.param(rule, f[0], f[1:], id=rule) for rule, f in zip(parts[::2], forms, strict=True)
    ]
    return pytest.mark.parametrize(("rule", "weak", "fixed"), rows)


def check_case(rule, weak, fixed):
    if weak:
        assert rule in check(weak)
    for source in fixed:
        assert check(source) == set(), source
