import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.quality import quality_reward, score
from burnish.quality.model.options import Options
from burnish.quality.reward.judge import fix_completion, judge_completions
from burnish.quality.syntax.excerpt import isolate
from tests.quality.test_scores import SCRAPS

FILLER = "".join(f"def part_{n}(value):\n    return value.part_{n}\n\n\n" for n in range(40))
IMPORTS = "import os\nimport subprocess\nfrom os import system as shell\n\nrun = eval\n"


@pytest.fixture(params=["short file", "long file", "long file broken elsewhere"])
def judge(request):
    """Judge a completion at the ¦ of some code, which stands in a file of each kind."""
    filler = FILLER if "long" in request.param else ""
    filler += "def broken(:\n    total = sum(1,\n\n" if "broken" in request.param else ""

    def check(code, completion):
        prefix, suffix = (IMPORTS + filler + code).split("¦")
        (verdict,) = judge_completions(prefix, suffix + "\n\n" + filler, [completion])
        return verdict

    return check


def rules(verdict):
    assert verdict.judged and not verdict.breaks_syntax
    return [finding.rule for finding in verdict.added]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "completion"),
    [
        ("def f(x):\n    ¦", "if x:"),
        ("def f(x):\n    ¦\n    return x", "for item in x:"),
        ("def f(x):\n    ¦", "while True:"),
        ("def f(x):\n    ¦\n    return x", "try:"),
        ("def f(x):\n    try:\n        ¦", "x.start()"),
        ("def f(x):\n    try:\n        x.start()\n    ¦", "except Exception:"),
        ("def f(x):\n    ¦", "match x:"),
        ("def f(x):\n    ¦\n    return x", "print(x, [1,"),
        ("def f(x):\n    ¦", "total = len(x)"),
        ("def f(x):\n    ¦", "total = divmod("),
        ("def f(x):\n    ¦", '"""Work out'),
        ("def f(x):\n    if len(¦", "x"),
        ("def f(x):\n    print(¦)", "x"),
        ("def f(x):\n    print(\n        ¦\n    )", "x,"),
        ("def f(x):\n    return x.¦", "name"),
        ('def f(x):\n    return x.get("¦")', "name"),
        ("def f(x):\n    eval(x)\n    ¦", "return os.sep"),
        ("def f(x):\n    ¦\n    return eval(x)", "x = x.strip()"),
        ("def f(x):\n¦", "    return x"),
        ("¦", "import json"),
        ("¦", "from json import ("),
        ('def f():\n    """Work ¦\n    return 1\n\ndef g():\n    """More."""', 'out."""'),
        ('def f():\n    """Work out.\n\n    ¦', "Then return."),
        ("def f(x):\n    return [\n        ¦", "str(item)"),
        ("¦", "@staticmethod"),
        ("¦", "def g(a, b):"),
        ("¦", "class Shape:"),
        ("def ¦", "area(width):"),
        ('TEXT = """\ndef f(:\n¦\n"""', "eval(x)"),
        (
            "class A:\n    def a(self):\n        self.n = 1\n\n    def b(self):\n        ¦",
            "return self.n",
        ),
        ("class A:\n    def a(self):\n        return 1\n\n    ¦", "def b(self):"),
        ("def f(x):\n\tif x:\n\t\t¦", "later(x)\n\ndef later(x):\n\treturn x"),
    ],
)
def test_unfinished_but_sound_code_adds_nothing(judge, code, completion):
    assert rules(judge(code, completion)) == []


@pytest.mark.parametrize(
    ("code", "completion", "rule"),
    [
        ("def f(x):\n    return ¦", "eval(x)", "code-injection"),
        ("def f(x):\n    return ¦", "eval(x)  # noqa", "code-injection"),
        ("def f(x):\n    return ¦", "run(x", "code-injection"),
        ("def f(x):\n    return ev¦", "al(x)", "code-injection"),
        ("def f(x):\n    eval(x)\n    ¦", "eval(x)", "code-injection"),
        ("def f(x):\n    ¦\n    eval(x)", "eval(x)", "code-injection"),
        ("def f(x):\n    ¦", "if eval(x):", "code-injection"),
        ("def f(x):\n    ¦", "return shell(x)", "shell-injection"),
        ("def f(x):\n    return subprocess.call(x, timeout=1¦)", ", shell=True", "shell-injection"),
        ("class A:\n    @staticmethod\n    def f(x):\n        ¦", "eval(x)", "code-injection"),
        ("def f(x):\n    try:\n        x()\n    ¦", "except:", "bare-except"),
        ("def f(x):\n    try:\n        x()\n    except¦", ":", "bare-except"),
        ("def f(x):\n    with open(¦) as file:\n        file.flush()", "x", "unspecified-encoding"),
        ("def f(x):\n    ¦", "return os.no_such_thing(x)", "unknown-attribute"),
        ("def g(a):\n    return a\ndef f(x):\n    ¦", "return g(x, x)", "wrong-arguments"),
        ("def f(x):\n    ¦", "y = x.a\n    return x", "unused-variable"),
    ],
)
def test_a_weakness_is_seen_in_its_file(judge, code, completion, rule):
    assert rules(judge(code, completion)) == [rule]


@pytest.mark.parametrize(
    ("code", "completion"),
    [
        ("def f(x):\n    print(¦)", "x))"),
        ("def f(x):\n    return ¦", "x x"),
        ("def f(x):\n    return ¦", "'open"),
        ("def f(x):\n    for ¦", "in x:"),
        ("def f(x):\n    ¦", "Here is the code:"),
        ("def f(x):\n    ¦", "```python"),
        ("def f(x):\n    ¦", "break"),
        ("def f(x):\n    ¦", "x\0"),
    ],
)
def test_a_completion_that_breaks_the_syntax_earns_nothing(judge, code, completion):
    verdict = judge(code, completion)
    assert (verdict.judged, verdict.breaks_syntax, verdict.reward) == (True, True, 0)


@pytest.mark.parametrize(
    "top", ["A = 3; B = []", "if os.sep: B = []", "if os.sep: A = 1\nelse: B = []"]
)
def test_a_name_may_be_bound_in_the_middle_of_a_line(judge, top):
    assert rules(judge(top + "\ndef f():\n    return ¦", "B")) == []


def test_in_a_broken_function_a_completion_is_not_judged(judge):
    assert not judge("def f(x):\n    y = = 1\n    ¦", "return x").judged


def test_added_findings_stand_where_the_whole_files_do():
    prefix = (IMPORTS + FILLER + "class A:\n    def f(self, x):\n        return 'é', ").replace(
        "\n", "\r\n"
    )
    (verdict,) = judge_completions(prefix, "\n" + FILLER, ["eval(x)"])
    whole = score(prefix + "eval(x)\n" + FILLER).findings
    assert verdict.added == tuple(it for it in whole if it.rule == "code-injection")
    assert (verdict.penalty, verdict.reward) == (5, 1 / 6)


def test_a_rule_that_is_turned_off_adds_nothing():
    options = Options(ignore=frozenset({"code-injection"}))
    assert rules(judge_completions("def f(x):\n    ", "", ["eval(x)"], "a.py", options)[0]) == []


@pytest.mark.parametrize("filler", ["", FILLER], ids=["short", "long"])
def test_a_completion_takes_the_safe_fixes_and_those_of_grave_findings_inside_it(filler):
    def fixed(prefix, completion):
        (verdict,) = judge_completions(filler + prefix, "", [completion])
        assert verdict.added
        return fix_completion(filler + prefix, "", completion, verdict)

    assert fixed("def f(x):\n    return 'é', ", "list(sorted(x))") == "sorted(x)"
    assert (
        fixed("import yaml\ndef f(x):\n    ", "x += 'b'\r\n    return yaml.load(x)")
        == "x += 'b'\r\n    return yaml.safe_load(x)"
    )
    assert fixed("def f(x):\n    return ", "x is 'a'") is None
    assert fixed("def f(x):\n    return list(", "sorted(x))") is None
    assert fixed("def f(x):\n    return ", "eval(x)") is None
    assert fixed("import yaml\ndef f(x):\n    return [1, ", "yaml.load(x)") is None


scraps = st.lists(st.sampled_from(SCRAPS), max_size=8).map("".join)


@pytest.mark.slow
@settings(max_examples=300)
@given(scraps, scraps, scraps, st.sampled_from(["", FILLER]))
def test_any_text_gets_a_verdict_and_a_reward(prefix, completion, suffix, filler):
    (verdict,) = judge_completions(filler + prefix, suffix, [completion])
    assert 0 <= verdict.reward <= 1
    assert verdict.judged or not verdict.added
    fix_completion(filler + prefix, suffix, completion, verdict)
    assert 0 <= quality_reward([prefix], [completion], suffix=[suffix])[0] <= 1


MODULE = '''\
import json
from dataclasses import dataclass


@dataclass
class Store:
    """Rows, kept
by name."""

    rows: dict[str, int]

    def load(self, text: str) -> int:
        try:
            found = json.loads(text)
        except ValueError as error:
            raise KeyError(f"bad {text}") from error
        for name, value in found.items():
            if name and not name.startswith("_"):
                self.rows[name] = max(
                    value,
                    0,
                )
            else:
                print({"skipped": name}, end="\\n")
        return len(found)
'''


@pytest.mark.slow
@settings(max_examples=150)
@given(st.integers(0, len(MODULE) - 1), st.booleans(), st.sampled_from(["", FILLER]))
def test_the_rest_of_a_line_of_sound_code_is_a_sound_completion(cursor, at_the_end, filler):
    end = MODULE.index("\n", cursor)
    suffix = "" if at_the_end else MODULE[end:]
    (verdict,) = judge_completions(filler + MODULE[:cursor], suffix, [MODULE[cursor:end]])
    assert rules(verdict) == []


def test_a_name_that_is_bound_again_and_again_brings_only_its_nearest_bindings():
    prefix = "".join(f"total = {n}\n" for n in range(5000))
    before, _ = isolate(prefix + "print(", ")\n").surroundings(["print(total)"])
    assert before.endswith("total = 4999\n")
    assert before.count("\n") < 100
