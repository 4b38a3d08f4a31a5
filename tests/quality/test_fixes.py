import pytest

from burnish.quality import score
from burnish.quality.fixes.applying import apply_edits
from burnish.quality.model.finding import Edit
from tests.edits.fixing import fix_source


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_fixes_keep_the_bom_and_the_line_ends(newline):
    source = "\ufeffimport os, sys\nimport re\nprint('😀', list(sorted(sys.argv)))\n"
    fixed = "\ufeffimport sys\nprint('😀', sorted(sys.argv))\n"
    assert fix_source(source.replace("\n", newline)) == fixed.replace("\n", newline)


@pytest.mark.parametrize(
    "source",
    [
        "import os  # noqa: F401\n",
        "import os\nprint(os.\n",
        "def add(item, basket=[]):\n    basket.append(item)\n",
        "from os import (\n    sep,  # noqa: E501\n    curdir,\n)\nprint(sep)\n",
    ],
    ids=["suppressed", "broken", "unsafe fix", "fix would repeat a suppression"],
)
def test_what_is_not_safe_to_fix_is_left(source):
    assert fix_source(source) == source


def test_edits_apply_in_any_order_and_take_the_files_line_end():
    edits = [Edit(3, 1, 3, 1, "c\n"), Edit(1, 1, 1, 2, "x\ny")]
    assert apply_edits("a\r\nb\r\n", edits) == "x\r\ny\r\nb\r\nc\r\n"


def fixes_of(source):
    return [(it.rule, it.fix and it.fix.safe) for it in score(source).findings]


def with_fix(source, rule):
    [finding, *_] = [it for it in score(source).findings if it.rule == rule]
    return finding.fix and apply_edits(source, finding.fix.edits)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import os, re, sys\nprint(re.M)\n", "import re\nprint(re.M)\n"),
        (
            "from os import (\n    sep,\n    name,\n)\nprint(sep)\n",
            "from os import (\n    sep,\n)\nprint(sep)\n",
        ),
        ("from typing import Any, List, Set\nprint(1)\n", "print(1)\n"),
        ("def f():\n    import json\n    return 1\n", "def f():\n    return 1\n"),
        ("import os\nimport os\nprint(os.sep)\n", "import os\nprint(os.sep)\n"),
        ("print('\\d')\n", "print(r'\\d')\n"),
        ("print(set([x for x in 'ab']))\n", "print({x for x in 'ab'})\n"),
        ("print(dict([(x, 1) for x in 'ab']))\n", "print({x: 1 for x in 'ab'})\n"),
        ("print({1, 2, 1})\n", "print({1, 2})\n"),
        (
            "def f(xs):\n    return sum([x * 2 for x in xs])\n",
            "def f(xs):\n    return sum(x * 2 for x in xs)\n",
        ),
        ("def f(x):\n    return True if x else False\n", "def f(x):\n    return bool(x)\n"),
        ("d = {1: 2}\nprint(1 in d.keys())\n", "d = {1: 2}\nprint(1 in d)\n"),
        (
            "t = (1, 2)\nfor x in list(t):\n    print(x)\n",
            "t = (1, 2)\nfor x in t:\n    print(x)\n",
        ),
        (
            "def f(x):\n    try:\n        return int(x)\n"
            "    except (TypeError, TypeError) as e:\n        return 0\n",
            "def f(x):\n    try:\n        return int(x)\n    except TypeError:\n        return 0\n",
        ),
    ],
)
def test_a_fix_whose_conditions_hold_is_made(before, after):
    assert fix_source(before) == after


@pytest.mark.parametrize(
    "source",
    [
        "class App:\n    def ready(self):\n        from shop import receivers\n",
        "import handlers  # registers\n",
        "import os  # for the plug-ins\n",
        "import readline\n",
        "import logging.handlers\n",
        "from logging import config\n",
        "from . import os\n",
        "def has():\n    try:\n        import absent\n"
        "    except Exception:\n        return False\n    return True\n",
        "def has():\n    import ssl\n    return True\n",
        "import math\nprint(eval('math.pi'))\n",
        "import math\nprint(globals())\n",
        "import math\nprint(run('math.pi'))\n",
        "from typing import List\nx = []  # type: List[int]\n",
        "import os\n'now the docstring'\n",
        "print(1.0 * len('a') is 1)\n",
        "with open('a', encoding='ascii') as f:\n    print([f.tell() for _ in f.readlines()])\n",
        "def f(it):\n    return any([x > 1 for x in it]), next(it, 0)\n",
        "def f(xs):\n    for i, x in enumerate(xs):\n        print(x, xs[i])\n",
        "def f(xs):\n    return sorted(list(xs))\n",
        "def f(xs):\n    return f'{list(sorted(xs))=}'\n",
        "def f(x):\n    return True if x > 1 else False\n",
        "def f():\n    raise NotImplemented\n",
    ],
)
def test_a_fix_that_may_change_behaviour_is_offered_and_not_made(source):
    assert fix_source(source) == source
    assert False in [safe for _, safe in fixes_of(source)]


@pytest.mark.parametrize(
    "source",
    [
        "from tests.helpers import empty_cart\n\n\n"
        "def test_total(empty_cart):\n    assert empty_cart\n",
        "import pytest\nfrom a import db\n\npytestmark = pytest.mark.usefixtures('db')\n",
        "from fractions import Fraction\n\n\n"
        'def half(x):\n    """\n    >>> half(Fraction(1))\n    """\n    return x / 2\n',
        "jobs = [1, 2]\nfor job in list(jobs):\n    print(jobs.remove(job))\n",
        "jobs = [1, 2]\nfinish = jobs.remove\nfor job in list(jobs):\n    finish(job)\n",
        "a = {1, 2}\nfor x in list(a):\n    a.discard(x)\n",
        "marks = [2, 1]\nfor i, m in enumerate(marks):\n    marks.sort()\n    print(m, marks[i])\n",
        "d = {1: 2}\nfor k, v in d.items():\n    d.update({k: 3})\n    print(v, d[k])\n",
    ],
)
def test_what_only_looks_needless_is_no_finding(source):
    needless = {"unused-import", "redefinition", "needless-copy", "repeated-lookup"}
    assert needless.isdisjoint(rule for rule, _ in fixes_of(source))
    assert fix_source(source) == source


def test_one_import_is_removed_beside_one_that_a_doctest_uses():
    source = '"""\n>>> Fraction(1)\n"""\nfrom fractions import Fraction, gcd\n'
    assert with_fix(source, "unused-import") == source.replace(", gcd", "")


@pytest.mark.parametrize(
    ("source", "rule", "after"),
    [
        ("import os  # why\nprint(1)\n", "unused-import", "# why\nprint(1)\n"),
        ("import os  # pylint: disable=all\nprint(1)\n", "unused-import", None),
        (
            "def f(xs):\n    return list(  # why\n        sorted(xs)\n    )\n",
            "needless-copy",
            "def f(xs):\n    # why\n    return sorted(xs)\n",
        ),
    ],
)
def test_a_fix_keeps_comments(source, rule, after):
    assert with_fix(source, rule) == after
    assert fix_source(source) == source


def test_a_fix_never_writes_what_only_ruff_was_shown():
    source = "print(set([x for x in open('a', encoding=None)]))\n"
    assert "anything" not in fix_source(source) + (with_fix(source, "needless-copy") or "")
