"""Errors that are raised, caught or logged wrongly. Ruff and ty report these."""

from burnish.quality.model.rule import Rule

BARE_EXCEPT = Rule(
    "bare-except",
    "reliability",
    "medium",
    396,
    what="`except` with no exception type",
    why="It also catches Ctrl+C, a request to exit, and the misspelt name that it then hides.",
    bad="""\
def parse(text):
    try:
        return int(text)
    except:
        return 0
""",
    good="""\
def parse(text):
    try:
        return int(text)
    except ValueError:
        return 0
""",
    codes=("E722",),
    overlaps="swallowed-exception",
)

LOST_CAUSE = Rule(
    "lost-cause",
    "reliability",
    "info",
    755,
    what="new exception that does not name its cause",
    why="The traceback reads as though the handler itself had failed.",
    bad="""\
def port(settings):
    try:
        return settings["port"]
    except KeyError:
        raise ValueError("no port is set")
""",
    good="""\
def port(settings):
    try:
        return settings["port"]
    except KeyError as error:
        raise ValueError("no port is set") from error
""",
    codes=("B904",),
    in_tests=False,
    needs_whole="brackets",
)

GENERIC_EXCEPTION = Rule(
    "generic-exception",
    "reliability",
    "low",
    397,
    what="raise of plain `Exception`",
    why="A caller cannot catch it without catching every bug as well.",
    bad="""\
def check(age):
    if age < 0:
        raise Exception("age is negative")
""",
    good="""\
def check(age):
    if age < 0:
        raise ValueError("age is negative")
""",
    codes=("TRY002",),
    in_tests=False,
)

JUMP_IN_FINALLY = Rule(
    "jump-in-finally",
    "reliability",
    "medium",
    584,
    what="`return`, `break` or `continue` in `finally`",
    why="It discards the exception that is on its way out, and any value already returned.",
    bad="""\
def run(job):
    try:
        job.start()
    finally:
        return job.status
""",
    good="""\
def run(job):
    job.start()
    return job.status
""",
    codes=("B012",),
)

BROKEN_HANDLER = Rule(
    "broken-handler",
    "reliability",
    "medium",
    703,
    what="handler that cannot catch what it names",
    why="The exception that it was written for goes past it.",
    bad="""\
def parse(text):
    try:
        return int(text)
    except ValueError or TypeError:
        return 0
""",
    good="""\
def parse(text):
    try:
        return int(text)
    except (ValueError, TypeError):
        return 0
""",
    codes=("B025", "B029", "B030", "PLW0711"),
)

BROKEN_RAISE = Rule(
    "broken-raise",
    "reliability",
    "medium",
    703,
    what="raise of something that cannot be raised there",
    why="Python raises TypeError or RuntimeError in its place, and the message is lost.",
    bad="""\
def check(age):
    if age < 0:
        raise "age is negative"
""",
    good="""\
def check(age):
    if age < 0:
        raise ValueError("age is negative")
""",
    codes=("B016", "F901", "PLR1708", "invalid-raise"),
)

BROKEN_ASSERTION = Rule(
    "broken-assertion",
    "reliability",
    "medium",
    571,
    what="assertion that cannot fail, or that the code depends on",
    why="A check that always passes hides the fault that it was written to catch, and "
    "`python -O` drops an assignment within one.",
    bad='def test_total(order):\n    assert (order.total == 3, "wrong total")\n',
    good='def test_total(order):\n    assert order.total == 3, "wrong total"\n',
    codes=("F631", "PLW0129", "PGH005", "RUF018"),
    breaks_tests=True,
)

BLIND_TEST = Rule(
    "blind-test",
    "reliability",
    "low",
    396,
    what="test that accepts any exception",
    why="It passes when the code fails for a quite different reason, such as a misspelt name.",
    bad="""\
import pytest


def test_rejects_words():
    with pytest.raises(Exception):
        int("three")
""",
    good="""\
import pytest


def test_rejects_words():
    with pytest.raises(ValueError):
        int("three")
""",
    codes=("B017",),
)

BROKEN_LOGGING = Rule(
    "broken-logging",
    "reliability",
    "medium",
    685,
    what="logging call that fails to format",
    why="The record is lost, usually on the error path where it was most needed.",
    bad="""\
import logging

logging.warning("%s of %s failed", 3)
""",
    good="""\
import logging

logging.warning("%s of %s failed", 3, 10)
""",
    codes=("PLE1205", "PLE1206", "G101"),
    keeps_codes=True,
    needs_whole="brackets",
)

DEBUGGER_CALL = Rule(
    "debugger-call",
    "reliability",
    "medium",
    489,
    what="breakpoint left in the code",
    why="The program stops and waits for a terminal that may not be there.",
    bad="""\
def total(prices):
    breakpoint()
    return sum(prices)
""",
    good="def total(prices):\n    return sum(prices)\n",
    codes=("T100",),
    breaks_tests=True,
)
