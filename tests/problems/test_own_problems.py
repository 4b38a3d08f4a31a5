import json
import warnings
from dataclasses import replace

import pytest

from burnish.errors import BurnishError
from burnish_trainer.data.problems import Problem, read_problems, unsound
from burnish_trainer.sandbox import open_sandbox

FIELDS = {
    "id": "shout",
    "dimension": "reliability",
    "prompt": 'def shout(text):\n    """Make it loud.\u2028"""\n',
    "clean": "    return text.upper()\n",
    "tests": "assert shout('é') == 'É'\n",
}
SHOUT = Problem(**FIELDS)


def line(**changes):
    return json.dumps(FIELDS | changes, ensure_ascii=False)


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        (tmp_path / "own.jsonl").write_bytes(text.encode(encoding))
        return read_problems(tmp_path / "own.jsonl")

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        line(),
        f"\ufeff{line()}\r\n",
        f"\n  \n{line()}\r\r",
        line(clean="    return text.upper()"),
        line(clean="    return text.upper()\r\n"),
        line(dimension=" Reliability", tempting=None, kind="", rating=5),
    ],
)
def test_files_as_people_save_them(read, text):
    assert read(text) == [SHOUT]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{", "it is not one whole JSON object"),
        ("[]", "it must be one JSON object"),
        ("[" * 100_000, "it is nested too deeply"),
        (line(), "the id 'shout' is used"),
        (line(tests=" "), "no tests"),
        (line(tests=["assert 1"]), "'tests' should be a valid string"),
        (line(dimension="speed"), "the dimension 'speed' is none of"),
        (line(temping="    return text\n"), "the field 'temping' should be spelled 'tempting'"),
        (line(clean="return text\n"), "prompt + clean is not valid Python"),
        (line(tempting="    return (\n"), "prompt + tempting is not valid Python"),
        (line(tests="assert\0"), "tests is not valid Python"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named_with_its_cause(read, bad, cause):
    with pytest.raises(BurnishError) as caught:
        read(f"{line()}\n\n{bad}\n")
    assert f"line 3: {cause}" in str(caught.value)


def test_lines_may_end_in_a_carriage_return_alone(read):
    assert read(f"{line()}\r{line(id='yell')}\r") == [SHOUT, replace(SHOUT, id="yell")]


def test_a_bad_escape_brings_no_warning_among_the_lines_of_progress(read):
    with warnings.catch_warnings(record=True, action="always") as warned:
        (problem,) = read(line(clean="    return text.upper().strip('\\d')\n"))
        assert problem.fill_ins()
    assert warned == []


def test_many_bad_lines_are_counted(read):
    with pytest.raises(BurnishError, match=r"line 10: .*\n  and 5 more"):
        read("x\n" * 15)


def test_a_file_that_cannot_be_used_says_why(read, tmp_path):
    with pytest.raises(BurnishError, match="it is empty"):
        read("\n")
    with pytest.raises(BurnishError, match="Save it as UTF-8"):
        read(line(), "utf-16")
    with pytest.raises(BurnishError, match="No such file"):
        read_problems(tmp_path / "missing.jsonl")


@pytest.mark.slow
def test_problems_whose_tests_mislead_are_named():
    problems = [
        SHOUT,
        replace(SHOUT, id="lax", tests="shout('a')\n"),
        replace(SHOUT, id="noted", clean=f"      # Loud.\n{SHOUT.clean}", tests="shout('a')\n"),
        replace(SHOUT, id="wrong", clean="    return text\n"),
        replace(SHOUT, id="broken", tempting="    return text.loud()\n"),
    ]
    with open_sandbox() as sandbox:
        faults = unsound(problems, sandbox)
    assert faults.pop("broken").startswith("the tempting solution fails: AttributeError")
    assert faults == {
        "lax": "an empty body passes the tests",
        "noted": "an empty body passes the tests",
        "wrong": "the clean solution fails: AssertionError",
    }
