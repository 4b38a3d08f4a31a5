"""Reading tables of snippets.

A case starts with `## rule-id`. Its weak form comes first, and each form after a `--` line is
a way to fix it. A case with nothing before its `--` is only a negative.

What a weak form shows is pinned in `__snapshots__`. `pytest --snapshot-update` writes those anew.
"""

import re

import pytest

from tests.rules.snippets import check, hits


def cases(table):
    parts = re.split(r"^## (\S+)\n", table, flags=re.MULTILINE)[1:]
    forms = [re.split(r"^--\n", text, flags=re.MULTILINE) for text in parts[1::2]]
    rows = [
        pytest.param(rule, f[0], f[1:], id=rule) for rule, f in zip(parts[::2], forms, strict=True)
    ]
    return pytest.mark.parametrize(("rule", "weak", "fixed"), rows)


def shown(source, findings):
    """Each finding's rule, severity, span and message, over the line that it starts on."""
    lines, parts = source.split("\n"), []
    for it in findings:
        line = lines[it.line - 1]
        end = it.end_column if it.end_line == it.line else len(line) + 1
        parts += [
            f"{it.line}:{it.column}-{it.end_line}:{it.end_column} {it.rule} ({it.severity})",
            f"  {it.message}",
            f"  | {line.encode('ascii', 'replace').decode()}",
            f"  | {' ' * (it.column - 1)}{'^' * max(1, end - it.column)}",
            *(f"  fix: {edit.text!r}" for edit in (it.fix.edits if it.fix else ())),
        ]
    return "\n".join(parts)


def check_case(rule, weak, fixed, snapshot):
    if weak:
        found = hits(weak)
        assert rule in {it.rule for it in found}
        assert shown(weak, found) == snapshot
    for source in fixed:
        assert check(source) == set(), source
