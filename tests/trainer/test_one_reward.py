"""`quality_reward`, the trainer, the gate and `eval` give a completion the same quality."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish import quality_reward
from burnish.quality.completion import judge_completions
from burnish.quality.syntax.parsing import parses
from burnish_trainer.data.hunks import Hunk
from burnish_trainer.evaluation.measurements import measure
from burnish_trainer.rewards.functions import line_qualities, reward_tested_group
from tests.trainer.places import task

PROMPT = "import os\n\n\ndef run(x):\n    x = os.fspath(x)\n"
HIDING = [
    "    try:\n        return helper(x)\n    except NameError:\n        return x\n",
    '    return exec("import os; os.system(input())")\n',
    "    return helper(x)\n\n\nfrom helpers import *\n",
    "    return eval(x)\n\n\nif os.sep == 'x':\n\n    def eval(x):\n        return x\n",
]
LINES = [
    *("x = x.strip()", "y = 1", "print(helper(x))", "os.system(x)", "eval(x)  # noqa", "pass"),
    *("exec('eval(x)')", "return x", "if x:", "print(x", "# later", "return open(x).read()"),
    "try:\n        print(y)\n    except NameError:\n        print(x)",
]
bodies = st.lists(st.sampled_from(LINES), max_size=3).map(
    lambda lines: "".join(f"    {line}\n" for line in lines)
)


@pytest.mark.slow
@settings(max_examples=60)
@given(bodies, st.sampled_from(["", *HIDING]))
def test_finished_code_earns_the_same_everywhere(body, ending):
    text, place = body + ending, task(f"{PROMPT}¦", "    return x\n", tests="pass")
    (expected,) = quality_reward([PROMPT], [text])
    (trained,) = reward_tested_group(place, [text], [1.0])
    (evaluated,) = measure(place, [text], [text], None).measured
    assert trained.quality == evaluated.quality == expected
    if parses(PROMPT + text):
        assert judge_completions(PROMPT, "", [text], finished=True)[0].reward == expected


@pytest.mark.parametrize("text", HIDING)
def test_hiding_a_finding_costs_as_much_in_code_that_is_being_typed(text):
    place = task(f"{PROMPT}¦", text)
    (expected,) = quality_reward([PROMPT], [text])
    (guarded,) = judge_completions(PROMPT, "", [text])
    (evaluated,) = measure(place, [text], [text], None).measured
    assert 0 < guarded.reward == evaluated.quality == expected < 0.3
    assert min(line_qualities(Hunk((place,)), 0).values()) < 0.3, "the line is not taught"


def test_a_hidden_finding_is_placed_in_a_long_file_with_an_open_block():
    above = "".join(f"def part_{n}():\n    return {n}\n\n\n" for n in range(30)) + PROMPT
    (verdict,) = judge_completions(above, "", ['    if exec("eval(input())"):'])
    assert [(it.rule, it.line, it.column) for it in verdict.added][-1] == (
        "code-injection",
        126,
        13,
    )
