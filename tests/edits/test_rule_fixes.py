"""Each form of each rule's fix, pinned as a diff; and the forms that must get none.

A case starts with `## rule-id`, or with `## rule-id none`. `pytest --snapshot-update` pins anew.
"""

import re

import pytest

from burnish.quality.rules.catalogue import defined
from burnish.quality.rules.fixer import Fixer
from burnish.reports.diff import unified
from tests.edits.fixing import fixed_once
from tests.edits.forms import FORMS
from tests.edits.test_programs import PROGRAMS

_, *PARTS = re.split(r"^## (\S+)( none)?\n", FORMS, flags=re.MULTILINE)
CASES = list(zip(PARTS[::3], PARTS[1::3], PARTS[2::3], strict=True))


@pytest.mark.parametrize(("rule", "none", "source"), CASES, ids=PARTS[::3])
def test_form(rule, none, source, snapshot):
    fixed = fixed_once(source, rule)
    if none:
        assert fixed is None
    else:
        lines = unified("a", source.encode(), fixed.encode()).decode().splitlines()[3:]
        assert "\n".join(lines) == snapshot


def test_every_rule_with_a_fix_has_a_case():
    assert {it.rule.id for it in defined(Fixer, "_fixes")} <= {*PARTS[::3], *PROGRAMS}


PING = "import requests\n\n\ndef ping(url):\n    return requests.get(url + '/health')  # é\n"
READ = "def read(path):\n\treturn open(path).read()\n"


def test_a_fix_keeps_tabs_line_ends_and_the_bom():
    fixed = fixed_once("\ufeff" + READ.replace("\n", "\r\n"), "resource-leak")
    assert (
        fixed == "\ufeffdef read(path):\r\n\twith open(path) as file:\r\n\t\treturn file.read()\r\n"
    )


def test_a_fix_keeps_within_the_line_length_or_is_not_offered():
    assert fixed_once(PING, "missing-timeout", line_length=50).endswith(
        "    return requests.get(  # é\n        url + '/health', timeout=30\n    )\n"
    )
    source = f"def add(a, b):\n    return {'a + ' * 9}list(zip(a, b))\n"
    assert fixed_once(source, "unchecked-zip", line_length=20) is None


@pytest.mark.parametrize(
    ("tail", "style", "written"),
    [("", {}, '"utf-8"'), ("A = 'a'\n", {}, "'utf-8'"), ("A = 'a'\n", {"quote": '"'}, '"utf-8"')],
)
def test_quotes_are_the_projects_or_else_the_files(tail, style, written):
    assert written in fixed_once(READ + tail, "unspecified-encoding", **style)


def test_a_fix_runs_on_the_oldest_python_of_the_project():
    source = "def add(a, b: list = []):\n    b.append(a)\n    return list(zip(a, b))\n"
    assert "b: list | None = None" in fixed_once(source, "mutable-default", target=(3, 10))
    assert "b: Optional[list] = None" in fixed_once(source, "mutable-default", target=(3, 9))
    assert fixed_once(source, "unchecked-zip", target=(3, 9)) is None
