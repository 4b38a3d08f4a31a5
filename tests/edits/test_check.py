"""The one check, given edits that are wrong in each way."""

import pytest

from burnish.index.project import IndexView
from burnish.project.edit_context import context_for
from burnish.project.live_index import LiveIndex
from burnish.project.references import References
from burnish.project.roots import Project
from burnish.quality.edits.check import check_edit
from burnish.quality.edits.proposal import Proposal
from burnish.quality.edits.subject import Subject
from burnish.quality.model.finding import Edit, Fix

WEAK = """import requests


def fetch(url):
    # The mirror is slow.
    return requests.get(url).text


def _name():
    return "a"
"""
GOOD = WEAK.replace("get(url)", "get(url, timeout=5)")


def checked(subject, text, *, whole_function=False):
    fix = Fix("", (Edit(1, 1, 1000, 1, text),))
    finding = next(it for it in subject.report.findings if "timeout" in it.rule)
    function = subject.report.functions[0] if whole_function else None
    return check_edit(subject, Proposal("rewrite", fix, finding, function))


@pytest.mark.parametrize("whole_function", [False, True])
def test_a_good_edit_passes_and_is_not_safe_unless_shown_to_be(whole_function):
    edit = checked(Subject(WEAK), GOOD, whole_function=whole_function)
    assert (edit.after.text, edit.safe, len(edit.eased)) == (GOOD, False, 1)
    assert edit.scores[0] < edit.scores[1]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (GOOD.replace("5)", "5"), "does not parse"),
        ("\n" + WEAK, "leaves the finding"),
        (WEAK.replace("get(url)", "get(url + '/')"), "leaves the finding"),
        (GOOD.replace("=5", "=LIMIT"), "adds undefined-name"),
        (GOOD.replace('"a"', "eval(input())"), "adds "),
        (GOOD.replace("fetch(url)", "fetch(url, retries)"), "signature of `fetch`"),
        (GOOD.replace("def fetch", "def get"), "signature of `fetch`"),
        (GOOD.replace("    # The mirror is slow.\n", ""), "loses a comment"),
    ],
)
def test_a_bad_edit_is_rejected(text, reason):
    assert reason in checked(Subject(WEAK), text).reason


def test_a_refactoring_must_lower_the_penalty():
    assert "penalty" in checked(Subject(WEAK), "\n" + WEAK, whole_function=True).reason


@pytest.mark.parametrize(
    ("name", "user", "text"),
    [
        ("user.py", "from web import _name\nprint(_name())\n", GOOD.partition("\n\ndef _name")[0]),
        (
            "test_it.py",
            "from web import _name\nprint(_name())\n",
            GOOD.partition("\n\ndef _name")[0],
        ),
        (
            "user.py",
            "import web\nprint(web._name())\n",
            GOOD.replace("_name()", "_name(a)").replace('"a"', "a"),
        ),
        (
            "user.py",
            "import os, web\nos.system('ls ' + web._name())\n",
            "from flask import request\n" + GOOD.replace('"a"', 'request.args["a"]'),
        ),
    ],
)
def test_an_edit_may_not_harm_an_importer(tmp_path, name, user, text):
    (tmp_path / name).write_text(user)
    (tmp_path / "web.py").write_text(WEAK)
    view = IndexView(LiveIndex(Project(tmp_path)).update({}, 0), "web.py")
    subject = Subject(
        WEAK, context_for(tmp_path / "web.py", tmp_path, References(tmp_path), {}), view
    )
    assert f" to {name}: " in checked(subject, text).reason
    assert checked(subject, GOOD).after.text == GOOD
