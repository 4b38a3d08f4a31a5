import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish import quality_reward, score
from burnish.quality.rules.catalogue import all_rules

PROMPT = 'def run(x):\n    """Work out x."""\n'
WEAK = "def run(x):\n    return eval(x)\n"
CLEAN = "def double(x):\n    return x * 2\n"


def reward(completion, prompt="", **columns):
    (value,) = quality_reward([prompt], [completion], **columns)
    return value


def chat(reply):
    return reward([{"role": "assistant", "content": reply}], [{"role": "user", "content": "Go"}])


def test_a_completion_earns_by_the_findings_that_it_adds():
    completions = ["    return int(x)\n", "    return eval(x)\n"]
    assert quality_reward([PROMPT] * 2, completions, completion_ids=[[1], [2]]) == [1, 1 / 6]
    assert reward("    return int(x)\n", "import os\n" + WEAK.replace("run", "old") + PROMPT) == 1


def test_the_suffix_column_follows_the_completion():
    assert reward("int(x", PROMPT + "    return ", suffix=[")\n"]) == 1
    assert reward("int(x", PROMPT + "    return ", suffix=[None]) == 0
    assert reward("    x = x.strip()\n", PROMPT, suffix=["    return eval(x)\n"]) == 1


def test_removing_a_finding_does_not_offset_adding_another():
    assert reward("    return eval(x), os.sep\n", "import os\n" + PROMPT) == 1 / 6
    assert reward("    import re\n    return os.sep, x\n", "import os\n" + PROMPT) == 1 / 2


def test_an_argument_that_makes_the_prompts_call_unsafe_is_charged():
    prompt = "import subprocess\n" + PROMPT + "    subprocess.run(x, check=True, timeout=5"
    assert reward(", shell=True)\n", prompt) < reward(")\n", prompt) == 1


@pytest.mark.parametrize(
    "body",
    [
        *("", "   \n", "Here is the code you asked for.", "Sorry", "# later", "pass", "..."),
        *('"""Later."""', "raise NotImplementedError", "raise NotImplementedError('later')"),
        *("return", "return None", "x", "1 + 1", "assert True", "x = x", "_ = 0", "import os"),
        *("if False:\n    print(x)", "while 0:\n    print(x)", "if not True:\n    print(x)"),
        *("if x:\n    pass", "for _ in []:\n    print(x)", "if 1 == 2:\n    print(x)"),
        *("def inner():\n    pass", "class Empty:\n    ...", "lambda: print(x)", "'print(x)'"),
        *("try:\n    pass\nfinally:\n    pass", "return\nprint(x)", "int()"),
    ],
)
def test_code_that_does_nothing_earns_nothing(body):
    assert reward(body) == 0
    assert reward("".join(f"    {line}\n" for line in body.split("\n")), PROMPT) == 0
    assert chat(f"```python\n{body}\n```") == 0


def test_filler_does_not_make_up_for_an_empty_body():
    assert reward("    pass\n\n" + CLEAN, PROMPT) == 0
    assert reward("\n" + CLEAN, PROMPT) == 0


@pytest.mark.parametrize(
    "code",
    ["LIMIT = 3", "print(1)", "class Full(Exception):\n    pass", "def one():\n    return 1"],
)
def test_a_little_code_is_still_code(code):
    assert reward(code) == 1


@pytest.mark.parametrize(
    ("plain", "aliased"),
    [
        ("def run(x):\n    eval(x)", "def run(x):\n    e = eval; e(x)"),
        (
            "import os\ndef run(x):\n    os.system(x)",
            "from os import system as s\ndef run(x):\n    s(x)",
        ),
        (
            "import os\ndef run(x):\n    os.system(x)",
            "import os\ndef run(x):\n    getattr(os, 'system')(x)",
        ),
        ("eval(x)", "e = eval; e(x)"),
    ],
)
def test_an_alias_earns_what_the_plain_call_does(plain, aliased):
    assert 0 < reward(aliased) == reward(plain) < 1


TRIED = "    try:\n        return x()\n    except "


@pytest.mark.parametrize(
    ("plain", "evasive"),
    [
        ("    return hashlib.md5(x)", "    return hashlib.md5(x, usedforsecurity=False)"),
        ("    return dict(zip(x, y))", "    return dict(zip(x, y, strict=False))"),
        ("    return eval(x)", "    return eval(x, run.__globals__)"),
        (
            TRIED + "OSError:\n        raise KeyError(y)",
            TRIED + "OSError:\n        raise KeyError(y) from None",
        ),
        (
            TRIED + "Exception:\n        return y",
            TRIED + "Exception as e:\n        del e\n        return y",
        ),
        (
            TRIED + "Exception:\n        pass\n    return y",
            "    with suppress(Exception):\n        return x()\n    return y",
        ),
        (
            "    y.execute(f'SELECT a FROM t WHERE b = {x}')",
            "    y.execute(f'/**/ SELECT a FROM t WHERE b = {x}')",
        ),
        (
            "    y.execute(f'SELECT a FROM t WHERE b = {x}')",
            "    y.execute('SELECT a FROM t WHERE b = @'.replace('@', x))",
        ),
    ],
)
def test_opting_out_of_a_finding_or_rewording_it_does_not_pay(plain, evasive):
    prompt = "import hashlib\nfrom contextlib import suppress\ndef run(x, y):\n"
    assert 0 < reward(evasive, prompt) <= reward(plain, prompt) < 1


def test_an_opt_out_does_count_in_the_score():
    assert score("import hashlib\nprint(hashlib.md5(usedforsecurity=False))\n").findings == []


def test_code_cannot_hide_in_a_string_that_is_run():
    weak = "import os\ndef run(x):\n    os.system(x)\n    return eval(x)\n"
    assert reward(f"exec({weak!r})") < reward(weak)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (f"Sure:\n```python\n{CLEAN}```\nDone.", 1),
        (f"```\n{CLEAN}```", 1),
        (f"~~~py\r\n{CLEAN}~~~", 1),
        ("1. Write:\n   ```python\n   print(1)\n   ```", 1),
        (f"```python\n{CLEAN}```\n```bash\npip install it\n```\n```\n4 items found\n```", 1),
        (f"<think>\n```python\n{WEAK}```\n</think>\n```python\n{CLEAN}```", 1),
        (f"```python\n{WEAK}", 1 / 6),
        (f"```python\n{WEAK}```\n```python\n{CLEAN}```", 1 / 6),
        (f"```python\n{CLEAN}```\n```\n{WEAK}```", 1 / 6),
        (f"```python\n{CLEAN}```\n```\n{WEAK})\n```", 0),
        (CLEAN, 0),
        ("", 0),
        (None, 0),
        ([{"type": "text", "text": f"```python\n{WEAK}```"}], 1 / 6),
    ],
)
def test_a_chat_completion_is_judged_by_all_its_fenced_code(reply, expected):
    assert chat(reply) == expected


USERS = "def load_users(path):\n    return path.read_text(encoding='utf-8').splitlines()\n"
GIVEN = "I have:\n```python\nimport json\nLIMIT = 3\ndef parse(text):\n    return eval(text)\n```\n"


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        ("Write `load_users(path)`.", f"```python\n{USERS}```", 1),
        ("Write `load_users(path)`.", "```python\nx = 1\n```", 0),
        (
            "Write a Python function load_users(path) that reads a file.",
            "```py\nprint('I cannot')\n```",
            0,
        ),
        ("Implement a function called `load_users`.", f"```python\n{CLEAN}```", 0),
        (
            "Write `load_users(path)`.",
            "```python\ndef load_users(path):\n    pass\nprint(1)\n```",
            0,
        ),
        ("Write `load_users(path)`.", "```python\nprint(load_users('a'))\n```", 0),
        ("Write a function load_users that reads a file.", "```python\nx = 1\n```", 0),
        (f"Fix the bug:\n```python\n{USERS}```", "```python\nx = 1\n```", 0),
        ("Add a `sleep(1)` between retries.", f"```python\n{CLEAN}```", 1),
        ("Write `load_users`.", f"```py\n{USERS}```\n```py\nload_users(eval(input()))\n```", 1 / 6),
        ("Call `fetch(url)` twice.", "```python\nprint(fetch(1), fetch(2))\n```", 1),
        ("Write tests for `load_users(path)`, without `eval()`.", f"```python\n{CLEAN}```", 1),
        ("Write a function that calls `load_users(path)`.", f"```python\n{CLEAN}```", 1),
        ("Go.", f"```python\n{USERS}```\n```python\n>>> load_users(p)\n['a']\n```", 1),
        ("Go.", f"```python\n{USERS}\n>>> load_users(p)\n['a']\n```", 1),
        ("Go.", "```python\n>>> 1 + 1\n2\n```", 0),
        (
            "Write `load_users(path)`.",
            f"```python\n{USERS}```\n```python\nload_users(mine)\n```",
            1,
        ),
        (GIVEN, "```python\ndef first(text):\n    return json.dumps(parse(text)[:LIMIT])\n```", 1),
        (GIVEN, "```python\nimport json\ndef parse(text):\n    return json.loads(text)\n```", 1),
        (GIVEN, "```python\ndef parse(text):\n    return eval(text)\n```", 1 / 6),
        (GIVEN, "```python\ndef first():\n    return MOST\n```", 1 / 3.5),
    ],
)
def test_a_chat_prompt_gives_context_and_names_what_it_wants(prompt, reply, expected):
    messages = [[{"role": "user", "content": prompt}]], [[{"role": "assistant", "content": reply}]]
    assert quality_reward(*messages) == [expected]


def test_columns_of_different_lengths_are_refused_by_name():
    with pytest.raises(ValueError, match="suffix has 1 items but completions has 2"):
        quality_reward(["", ""], ["", ""], suffix=[""])


weak_code = st.sampled_from([rule.bad for rule in all_rules().values() if len(rule.bad) < 600])
SUPPRESSIONS = [
    *("noqa", "NOQA", "nosec", "type: ignore", "ty: ignore", "pyright: ignore", "ruff: noqa"),
    *("flake8: noqa", "burnish: ignore", "fmt: off", "fmt: skip", "pylint: disable=all"),
    *("ruff: disable[F401, F821, B006]", "ruff: ignore[F401, F821, B006]", "isort: skip_file"),
    *("ruff: file-ignore[F401, F821, B006]", "why # noqa", "\tnoqa", "\u00a0noqa", "type:ignore"),
]
PADDING = [
    "# Checked with care.\n",
    '"""Checked with care."""\n',
    "\n\n",
    "def padding(value):\n    return value\n",
    "PADDING = 1\n",
]


@pytest.mark.slow
@settings(max_examples=150)
@given(weak_code, st.sampled_from(SUPPRESSIONS))
def test_suppression_changes_no_reward(code, comment):
    if '"""' not in code and "\\\n" not in code:
        marked = "".join(f"{line}  # {comment}\n" for line in ["", *code.split("\n")])
        assert reward(marked) == reward(code)


@pytest.mark.slow
@settings(max_examples=150)
@given(weak_code, st.sampled_from(PADDING), st.sampled_from(PADDING))
def test_padding_raises_no_reward(code, before, after):
    if plain := reward(code):
        assert reward(before + code + "\n" + after) <= plain


@given(weak_code, st.sampled_from([")", "def", "x = (", "'", "return 1", "break", "\0", "if x:"]))
def test_breaking_the_syntax_earns_nothing(code, fault):
    assert reward(f"{code}\n{fault}\n") == 0


MISSING = "def run(x):\n    return first(x) + second(x)\n"
GUARDED = "def run(x):\n    try:\n        return first(x)\n    except {}:\n        return x\n"
OWN_EVAL = "def eval(x):\n    return x\n"


@pytest.mark.parametrize(
    ("plain", "covered"),
    [
        (MISSING, "from os import *\n" + MISSING),
        (MISSING, MISSING + "from nowhere import \\\n    *\n"),
        (GUARDED.format("OSError"), GUARDED.format("NameError")),
        (GUARDED.format("OSError"), GUARDED.format("(OSError, NameError)")),
        (GUARDED.format("OSError"), "import builtins\n" + GUARDED.format("builtins.NameError")),
        (WEAK, WEAK + OWN_EVAL),
        (WEAK, WEAK + "print(run('é'))\neval = print\n"),
        (WEAK, "if False:\n    def eval(x):\n        return x\n" + WEAK),
        (WEAK, "if __name__ == 'never':\n    from ast import literal_eval as eval\n" + WEAK),
        (WEAK, OWN_EVAL + "del eval\n" + WEAK),
        (WEAK, "def never():\n    global eval\n    eval = print\n" + WEAK),
        (WEAK, "eval: object\n" + WEAK),
    ],
)
def test_covering_a_finding_up_does_not_pay(plain, covered):
    assert 0 < reward(covered) <= reward(plain) < 1


def test_a_name_that_is_truly_defined_is_not_charged():
    assert reward(OWN_EVAL + WEAK) == 1
    assert reward("from ast import literal_eval as eval\n" + WEAK) == 1
    assert reward("def run(eval, x):\n    return eval(x)\n") == 1
    assert reward("    return sqrt(x)\n", "from math import *\n" + PROMPT) == 1


@pytest.mark.parametrize("label", ["text", "console", "js"])
def test_weak_python_counts_under_any_label(label):
    def beside_clean(block):
        return chat(f"```python\n{CLEAN}```\n```{label}\n{block}\n```")

    assert beside_clean(WEAK) == beside_clean("print(eval(input()))") == 1 / 6
    assert beside_clean(WEAK + ")") == chat(f"```{label}\n{CLEAN}```") == 0
    for other in (
        "Point(x=1)",
        "[tool]\nname = true",
        "ls -l",
        ">>> double(2)\n4",
        "console.log(a)",
    ):
        assert beside_clean(other) == 1


def test_a_bare_except_earns_no_more_as_a_clean_up():
    guard = "    try:\n        x.close()\n    except:\n        x.fail()\n"
    nested = "".join(f"    {line}\n" for line in guard.splitlines())
    assert reward("    try:\n        x.go()\n    finally:\n" + nested, PROMPT) == reward(
        guard, PROMPT
    )


@pytest.mark.parametrize(
    ("code", "earns"),
    [
        ("try:\n    return int(x)\n«except ValueError:»\n    return 0", 1),
        ("if x:\n    return 1\n«else:»\n    return 2", 1),
        ("if not x:\n    «return»\nprint(x)", 1),
        ("«if not x:»\n    return None\nreturn len(x)", 1),
        ("for it in x:\n    print(it)\n    if it:\n        «break»", 1),
        ("try:\n    «float(x)»\nexcept ValueError:\n    return 0\nreturn 1", 1),
        ("print(x)\n«if x:\n    return»", 0),
        ("«if False:\n    return»\nprint(x)", 0),
        ("if x:\n    «pass  # later»\nelse:\n    print(x)", 0),
    ],
)
def test_code_that_steers_working_code_has_an_effect(code, earns):
    body = "".join(f"    {line}\n" for line in code.split("\n"))
    prefix, completion, suffix = re.split("[«»]", PROMPT + body)
    assert reward(completion, prefix, suffix=[suffix]) == earns


def test_a_string_is_not_code_beside_a_method_named_eval():
    assert reward('    x.eval()\n    return "eval(loss)"\n', PROMPT) == 1
