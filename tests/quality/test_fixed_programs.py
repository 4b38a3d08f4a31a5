"""Small programs that invite fixes print the same before and after `--fix`."""

import io
import warnings
from contextlib import redirect_stdout
from textwrap import indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.edits.fixing import fix_source

pytestmark = pytest.mark.slow

VALUES = ["[3, 1, 2]", "(2, 2, 1)", "{2: 5, 0: 7, 1: 6}", "{1, 2, 3}", "iter([0, 1, 2])", "[]"]
IMPORTS = ["import math", "import os, re", "from fractions import Fraction", "import absent"]
EFFECTS = [
    "pass",
    "print(len(list(data)))",
    "data.sort()",
    "data.pop()",
    "change(data)",
    "data.update({0: 9})",
    "data = [7, 8, 9]",
    "print(eval('math.pi'))",
    "print(sorted(name for name in locals() if name.isalpha()))",
]
SHAPES = [
    "for item in list(data):\n    {effect}\n    print(item)",
    "for index, item in enumerate(data):\n    {effect}\n    print(data[index])",
    "for key, item in data.items():\n    {effect}\n    print(data[key])",
    "for _, item in data.items():\n    print(item)",
    "for key in data.keys():\n    {effect}\n    print(key)",
    "print(any([1 / item > 0 for item in data]), list(data))",
    "print(sum([item * 2 for item in data]), max([-item for item in data]))",
    "print(sorted(set([item % 2 for item in data])), dict([(item, 1) for item in data]))",
    "print(list(sorted(data)), list(reversed(sorted(data, key=bool))), f'{{list(sorted(data))=}}')",
    "print(True if data else False, not not data, False if data else True)",
    "print(len(list(data)) * 1.0 is 3, data == None, 1 in data.keys())",
    "print('\\d\\n', '\\d', f'\\d{{1}}', b'\\d', len({{1, 1.0, True, 2}}))",
    "error = 1\ntry:\n    1 / 0\nexcept ArithmeticError as error:\n    {effect}\nprint(dir())",
    "try:\n    data[9]\nexcept (LookupError, LookupError) as fault:\n    {effect}",
    "try:\n    {imports}\nexcept Exception:\n    print('missing')",
    "{imports}\n{effect}",
    "list = tuple\nprint(list([item for item in data]))",
    "unused = print('called')",
    "raise NotImplemented",
]
PRELUDE = "def change(data):\n    data.clear()\n\n\n"


@st.composite
def functions(draw):
    fields = {"effect": draw(st.sampled_from(EFFECTS)), "imports": draw(st.sampled_from(IMPORTS))}
    body = draw(st.sampled_from(SHAPES)).format(**fields)
    return f"data = {draw(st.sampled_from(VALUES))}\n{body}\n"


def program(imports, bodies):
    steps = [f"def step_{n}():\n{indent(body, '    ')}\n\n" for n, body in enumerate(bodies)]
    calls = [
        f"try:\n    step_{n}()\nexcept Exception as problem:\n    print(type(problem))\n"
        for n in range(len(bodies))
    ]
    return "".join([*(f"{line}\n" for line in imports), PRELUDE, *steps, *calls])


def output(source):
    with redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(compile(source, "program.py", "exec"), {})
    return printed.getvalue()


def test_programs_print_the_same_after_their_fixes():
    changed = []

    @settings(max_examples=400)
    @given(st.lists(st.sampled_from(IMPORTS[:3]), max_size=2), st.lists(functions(), max_size=2))
    def check(imports, bodies):
        before = program(imports, bodies)
        after = fix_source(before)
        assert output(after) == output(before)
        changed.append(after != before)

    check()
    assert sum(changed) > len(changed) / 3
