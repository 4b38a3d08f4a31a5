import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import burnish
from burnish.quality import score
from burnish.quality.model.figures import combined_score
from burnish.quality.model.finding import WEIGHTS
from burnish.quality.model.options import Options, Thresholds
from burnish.quality.syntax.parsing import MAX_DEPTH
from burnish.reading import MAX_CODE

WEAK = "def load(text):\n    return eval(text)\n"


def rules(source, path="<string>", **options):
    report = score(source, path, Options(**options))
    assert report.error is None
    return [finding.rule for finding in report.findings]


def clean(count):
    return "".join(f"def part_{n}(value):\n    return value.part_{n}\n" for n in range(count))


def test_one_function_with_one_high_finding_scores_67():
    report = burnish.score(WEAK)
    assert (report.error, report.partial, report.score, report.penalty) == (None, False, 67, 5.0)
    assert report.reward == pytest.approx(1 / 6)
    assert report.dimensions == {
        "maintainability": 100, "security": 67, "performance": 100, "reliability": 100,
    }  # fmt: skip
    assert [(it.name, it.line, it.score) for it in report.functions] == [("load", 1, 67)]
    (found,) = report.findings
    assert (found.dimension, found.severity, found.cwe) == ("security", "high", 95)
    assert (found.line, found.column, found.end_line, found.end_column) == (2, 12, 2, 22)


def test_a_high_finding_cannot_hide_in_a_long_clean_file():
    assert score(WEAK + clean(200)).score == 67
    assert score(clean(200)).score == 100


penalties = st.lists(st.lists(st.sampled_from(list(WEIGHTS.values()))).map(sum), min_size=1)


@given(penalties, st.sampled_from(list(WEIGHTS.values())), st.integers(0))
def test_a_new_finding_never_raises_a_score(parts, weight, where):
    worse = list(parts)
    worse[where % len(parts)] += weight
    assert combined_score(worse) <= combined_score(parts)
    assert combined_score([*parts, weight]) <= combined_score(parts)


@given(penalties, st.integers(1, 500))
def test_size_alone_does_not_sink_a_file(parts, copies):
    assert combined_score(parts + [0] * copies) == combined_score(parts)
    assert combined_score(parts) - combined_score(parts * copies) <= 11


def test_a_finding_counts_against_the_innermost_function():
    source = (
        "class Shape:\n    def area(self):\n        def inner(text):\n"
        "            return eval(text)\n        return inner\n"
    )
    scores = {it.name: it.score for it in score(source).functions}
    assert scores == {"Shape.area": 100, "Shape.area.inner": 67}


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + WEAK, WEAK.replace("\n", "\r\n"), WEAK.replace("\n", "\r"), WEAK.rstrip()],
    ids=["BOM", "CRLF", "CR", "no last newline"],
)
def test_files_as_people_save_them_give_the_clean_result(saved):
    assert score(saved) == score(WEAK)


@pytest.mark.parametrize("text", ["😀é", "\udc80é", "\u2028\x85"])
def test_every_analyzer_counts_columns_in_characters(text):
    findings = score(f's = "{text}"; eval(s); s + 1; print(gone)').findings
    columns = {finding.rule: finding.column for finding in findings}
    assert columns["code-injection"] == 11
    assert columns["unsupported-operation"] == 20
    assert columns["undefined-name"] == 33


def test_a_form_feed_ends_no_line():
    findings = score("a = input()\n\f\neval(a), gone, a + 1\n").findings
    assert {finding.line for finding in findings} == {3}


def test_a_sum_of_600_terms_is_scored():
    assert score("def total(x):\n    return " + " + ".join(["x"] * 600)).score == 100


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1\n\0", "NUL"),
        ("x = 1\n" * (MAX_CODE // 6 + 1), "2 MB"),
        ("x = " + "1 + " * (MAX_DEPTH + 1) + "1", "nested too deeply"),
        ("x = " + "1 + " * 100_000 + "1", "nested too deeply"),
        ("x = " + "-" * 50_000 + "1", "nested too deeply"),
        ("x = " + "[" * 300 + "]" * 300, "nested too deeply"),
        ("return 1\n", "outside"),
        ("def f(a, a):\n    return a\n", "Duplicate"),
        ("Dear reader, this is prose.\n", "syntax error on line 1"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_judged_has_a_cause_and_no_figures(source, cause):
    report = score(source)
    assert cause in report.error
    assert (report.score, report.penalty, report.reward, report.dimensions) == (None,) * 4
    assert not report.transient


def test_the_parsers_warnings_become_findings_and_nothing_else():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert rules('PATTERN = "\\d"\n') == ["invalid-escape"]


@pytest.mark.parametrize(
    "source",
    [
        "def unused(value):\n    return value\n",
        "def count(rows):\n    n = 0\n    for row in rows:\n"
        "        if row:\n            n += 1\n    return n\n",
        "def drain(queue):\n    while queue:\n        print(queue.pop())\n",
        "def run(job):\n    try:\n        job.start()\n    finally:\n        job.stop()\n",
        "SQUARES = {\n" + "".join(f"    {n}: {n * n},\n" for n in range(300)) + "}\n",
        "import not_installed\nfrom . import sibling\n\nprint(not_installed.a + sibling.b)\n",
        "import lib\n\nprint(lib.load())\n",
        "import rich\n\nprint(rich.no_such_thing)\n",
        "import os\n\nprint(os.startfile, os.fork)\n",
    ],
    ids=lambda source: source[:24],
)
def test_sound_code_has_no_finding(source):
    assert rules(source) == []


def test_one_weakness_is_one_finding():
    assert len(rules("def run(job):\n    try:\n        job()\n    except:\n        pass\n")) == 1
    assert rules("print([1, 2][5], (1, 2)[5])\n") == ["bad-index"] * 2
    assert rules("def f():\n    return os.sep, os.curdir\n") == ["undefined-name"]
    assert rules("def f(x):\n    return eval(x), eval(x)\n") == ["code-injection"] * 2


def test_what_is_normal_in_a_kind_of_file_is_no_finding_there():
    assert rules("def test_sum(total):\n    assert total == 3\n", "tests/test_sum.py") == []
    assert rules("from .shapes import Circle\n", "shapes/__init__.py") == []
    assert rules("import asyncio\nawait asyncio.sleep(1)\n", "study.ipynb") == []
    assert rules("import asyncio\nawait asyncio.sleep(1)\n", "study.py") == ["await-outside-async"]
    assert rules("LIMIT: int\ndef area(width: int) -> int: ...\n", "shapes.pyi") == []


def test_options_turn_rules_off_and_change_severities_and_limits():
    assert rules(WEAK, ignore=frozenset({"code-injection"})) == []
    assert score(WEAK, options=Options(severities=(("code-injection", "low"),))).score == 91
    branching = "def pick(a, b):\n    return a if a and b else b\n"
    assert rules(branching, thresholds=Thresholds(complexity=2)) == ["complex-function"]
    assert rules(branching, thresholds=Thresholds(complexity=3)) == []


SCRAPS = [
    *("def f(x):", "class A:", "try:", "except E:", "else:", "if x:", "@d", "match x:"),
    *("case 1:", "\n", "\n", "\n    ", "\n\t", "(", ")", "[", '"', '"""', "\\", "#", "é", "\f"),
    *("eval(x)", "return", "x = ", "\r", "\udc80", " "),
]


@pytest.mark.slow
@settings(max_examples=300)
@given(st.lists(st.sampled_from(SCRAPS), max_size=14).map("".join))
def test_any_text_gives_a_score_or_a_cause(source):
    report = score(source)
    assert (report.score is None) == (report.error is not None)
    assert not report.transient
