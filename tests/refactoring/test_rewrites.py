"""Which of a model's rewrites pass, whatever the model."""

from dataclasses import replace

import pytest

from burnish.quality.edits.rewrites import best_rewrite, check_rewrite
from burnish.quality.edits.subject import Subject
from burnish.quality.rewrites.request import requests_for
from burnish.quality.rules.catalogue import all_rules

LOAD = """\
import ast
import os

PASSWORD = "x8Kp2mQ9vL4nR7wT"


def load(text, log):
    log.start('''
  one''')
    if text:
        # From the form.
        value = eval(text.strip())
        log.note(value)
        return value
    return None
"""
SUBJECT = Subject(LOAD)
CALL = "ast.literal_eval(text.strip())"


def requests(rule):
    finding = next(it for it in SUBJECT.report.findings if it.rule == rule)
    return requests_for(SUBJECT.module, finding)


def test_the_statement_is_asked_for_first_and_then_its_function():
    statement, function = requests("code-injection")
    assert (statement.code, statement.lines) == ("value = eval(text.strip())", range(1))
    assert (function.code, function.lines) == (LOAD[LOAD.index("def") : -1], range(5, 6))
    assert f"\n{statement.code}\n\n# After" in statement.prompt


def test_a_real_rewrite_passes_and_is_never_safe():
    for request in requests("code-injection"):
        edit = check_rewrite(SUBJECT, request, request.code.replace("eval", "ast.literal_eval"))
        assert (edit.after.text, edit.safe) == (LOAD.replace("eval", "ast.literal_eval"), False)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("pass", "stub"),
        ("# gone", "stub"),
        ("value = None", "drops the call of `strip`"),
        ("value = text.strip()", "drops a call"),
        ("value = ast.literal_eval('1'.strip())", "no longer uses `text`"),
        (CALL, "no longer sets `value`"),
        (f"if False:\n    value = {CALL}", "cannot run"),
        ("value = eval(text.strip())  # nosec", "silences"),
        ("value = other.literal_eval(text.strip())", "adds undefined-name"),
        ("value = eval(text.strip(), {})", "finding"),
        ("value = ast.literal_eval(text._raw.strip())", "makes up `_raw`"),
        ("value = os.getenv(text.strip())", "drops the call of `eval`"),
        ("value = (", "does not parse"),
    ],
)
def test_a_statement_that_is_refused(code, reason):
    assert reason in check_rewrite(SUBJECT, requests("code-injection")[0], code).reason


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("        log.note(value)\n", "", "drops the call of `note`"),
        ("        return value\n", "", "drops a `return"),
        ("return value", "return None", "drops a `return"),
        ("    if text:", "    return None\n    if text:", "cannot run"),
        ("        # From the form.\n", "", "loses a comment"),
        ("one", "two", "no longer uses `one`"),
        ("(text, log)", "(log, text)", "signature"),
    ],
)
def test_a_function_that_is_refused(old, new, reason):
    request = requests("code-injection")[1]
    code = request.code.replace("eval", "ast.literal_eval").replace(old, new)
    assert reason in check_rewrite(SUBJECT, request, code).reason


def test_a_value_may_come_from_elsewhere_but_not_vanish():
    [request] = requests("hardcoded-secret")
    codes = ['PASSWORD = ""', "PASSWORD = None", 'PASSWORD = os.environ["PASSWORD"]']
    results = [check_rewrite(SUBJECT, request, code) for code in codes]
    assert [it.reason for it in results[:2]] == ["drops a value"] * 2
    assert best_rewrite(results) is results[2]


def test_every_rule_gives_a_prompt_that_ends_where_the_rewrite_starts():
    [request] = requests("hardcoded-secret")
    for rule in all_rules().values():
        prompt = replace(request, finding=replace(request.finding, rule=rule.id)).prompt
        assert prompt.endswith(f"{request.code}\n\n# After: fixed. {rule.why}\n")


def test_making_one_copy_differ_is_no_rewrite():
    subject = Subject(all_rules()["duplicate-code"].bad)
    [finding] = subject.report.findings
    request = requests_for(subject.module, finding)[0]
    assert "copies" in check_rewrite(subject, request, f"{request.code}.copy()").reason
