import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.prompt.filters import fit
from burnish.prompt.stop import MAX_BLOCK_LINES, cut


def check(source, written, expected):
    prefix, suffix = source.split("¦")
    assert fit(prefix, suffix, written) == expected


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("print(¦)", "len(xs))", "len(xs)"),
        ("print(¦)", "len(xs)", "len(xs)"),
        ("print(¦", "len(xs))\n", "len(xs))"),
        ("f(g(¦)", "x))\n", "x)"),
        ("f(\n    a¦\n)\n", ", b)\n", ", b"),
        ("d = {k: [¦]}", "1, (2, 3)]}\n", "1, (2, 3)"),
        ("print(¦)", '":)", x)', '":)", x'),
        ("def f(¦):\n    pass\n", "a, b):\n", "a, b"),
        ('open("¦")', 'data.txt")', "data.txt"),
        ("open('¦')", "it\\'s')", "it\\'s"),
        ('x = "a ¦"', 'b "\n', "b "),
        ('open("¦)', 'data.txt")\n', 'data.txt"'),
        ('def f():\n    """¦"""\n', 'Adds."""\n', "Adds."),
        ('s = ")"  # (\nprint(¦)', "x)", "x"),
        ("# see (¦", "a) and b)\n", "a) and b)"),
    ],
)
def test_closers_are_not_doubled(source, written, expected):
    check(source, written, expected)


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("def f():\n    return ¦", " x\n", "x"),
        ("def f():\n    y = 1\n    ¦", "    return y\n", "return y"),
        ("def f():\n    y = 1\n¦", "    return y\n", "    return y"),
        ("def f():\n    if a:\n    ¦", "        go()\nx", "    go()"),
        ("x =¦", " 1\n", " 1"),
        ("def f():\n\tif x:¦", "\n        a()\n        b()\n    c()", "\n\t\ta()\n\t\tb()"),
        ("def f():\n\ty = 1\n¦", "    return y\n", "\treturn y"),
        ("def f():\n    if x:¦", "\n\t\ta()\nb", "\n        a()"),
    ],
)
def test_spacing_follows_the_file(source, written, expected):
    check(source, written, expected)


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("total = 0\n¦", "total = 0\n", ""),
        ("a = 1\ntot¦\ntotal = 0\n", "al = 0\n", ""),
        ("def f():\n    return ¦", "return x\n", "x"),
        ("if a:\n    ¦\nprint(a)\n", "go()\n    print(a)\n", "go()"),
        ("if a:\n    ¦", "go()\n    go()\n    go()\nx", "go()"),
        ("if ¦:\n    pass", "x > 0:\n", "x > 0"),
        ("y = ¦ + offset\n", "x + offset\n", "x"),
        ("f(¦a, b)", "a, b)", ""),
        ("f(¦, b)", "a, b)", "a"),
        ("y = ¦x\n", "max\n", "max"),
    ],
)
def test_repeats_are_dropped(source, written, expected):
    check(source, written, expected)


@pytest.mark.parametrize("marker", ["<|cursor|>", "<|fim_", "<fim_middle>", "<file_sep>", "```"])
def test_markers_are_never_shown(marker):
    check("x = ¦", f"1{marker} more\n", "1")


def test_a_block_is_offered_only_where_a_body_is_missing():
    written = "a = 1\n    if a:\n        return a\ndef g():\n"
    check("def f():\n    ¦\n\nx = 1\n", written, "a = 1\n    if a:\n        return a")
    check("def f():\n    ¦\n    return 2\n", written, "a = 1")
    check('def f():\n    """Doc: it."""\n    ¦\n', written, "a = 1\n    if a:\n        return a")
    check('def f():\n    """Doc."""\n    b = """x"""\n    ¦\n', written, "a = 1")
    check("x = {\n    1:\n    ¦\n}", "2,\n    3: 4\n", "2,")


@pytest.mark.parametrize(
    "header",
    [
        "def f(a,\n      b):",
        "if (a and  # (\n        b):",
        "with a, \\\n     b:",
        "def f(\n  a\n):",
    ],
)
def test_a_body_is_indented_from_the_first_line_of_its_header(header):
    check(f"{header}\n    ¦", "x = 1\n    y = 2\nz", "x = 1\n    y = 2")
    check(f"{header}¦", "\n    x = 1\n    y = 2\nz", "\n    x = 1\n    y = 2")
    check(f"{header}\n    ¦\n    return x\n", "x = 1\n    y = 2\nz", "x = 1")


def test_tabs_are_kept_wherever_the_nearby_text_starts():
    file = 'def f(a):\n\t"""Args:\n\t  a\n\t"""\n' + "\tif a:\n\t\tif b:\n\t\t\tg()\n" * 200
    for length in range(30):
        check(f"{file}\t{'x' * length}()\n¦", "    return 1\n", "\treturn 1")
    check(file[:40] + "\n¦", "    return 1\n", "\treturn 1")


def test_a_block_ends_at_a_blank_line_or_its_limit():
    check("def f():\n    ¦", "a = 1\n\n    b = 2\n", "a = 1")
    many = "".join(f"x{n} = 1\n    " for n in range(30))
    assert fit("def f():\n    ", "", many).count("\n") == MAX_BLOCK_LINES - 1


CODE = st.lists(
    st.sampled_from([*"()[]\"'#:x \t\n\\", '"""', "if a:", "def ", "    "]), max_size=14
)


@pytest.mark.slow
@given(CODE.map("".join), CODE.map("".join), CODE.map("".join), CODE.map("".join))
def test_a_cut_is_a_start_of_the_text_that_more_text_never_lengthens(prefix, suffix, text, more):
    first = cut(prefix, suffix, text)
    assert text.startswith(first.text)
    # A quote may yet become the first of three.
    if first.done and not text.endswith('"'):
        assert cut(prefix, suffix, text + more).text.rstrip() == first.text.rstrip()
