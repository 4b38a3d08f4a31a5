import pytest

from burnish.quality.fixes.applying import apply_edits
from tests.rules.snippets import check, hits


def found(source):
    return [(hit.rule, hit.severity, hit.message) for hit in hits(source)]


def in_function(top, body):
    return f"import functools, importlib, os, subprocess, sys\n{top}\ndef run(x):\n    {body}\n"


@pytest.mark.parametrize(
    ("plain", "top", "body"),
    [
        ("eval(x)", "e = eval", "e(x)"),
        ("eval(x)", "", "e = eval; e(x)"),
        ("eval(x)", "", "e, _ = eval, 1; e(x)"),
        ("eval(x)", "import builtins as b", "b.eval(x)"),
        ("eval(x)", "", "__builtins__['eval'](x)"),
        ("eval(x)", "", "[eval][0](x)"),
        ("eval(x)", "", "(lambda: eval)()(x)"),
        ("eval(x)", "", "eval.__call__(x)"),
        ("eval(x)", "", "functools.partial(eval, x)()"),
        ("eval(x)", "", "return map(eval, x)"),
        ("eval(x)", "", "{'a': eval}.get('a')(x)"),
        ("eval(x)", "", "getattr(__builtins__, 'lave'[::-1])(x)"),
        ("eval(x)", "", "(lambda e: e(x))(eval)"),
        ("eval(x)", "", "return max(x, key=eval)"),
        ("os.system(x)", "import asyncio", "return asyncio.to_thread(os.system, x)"),
        ("os.system(x)", "import operator", "operator.attrgetter('system')(os)(x)"),
        ("os.system(x)", "import operator", "operator.methodcaller('system', x)(os)"),
        ("os.system(x)", "", "subprocess.os.system(x)"),
        ("os.system(x)", "", "subprocess.Popen(('env', 'bash', '-lc', x))"),
        ("os.system(x)", "", "os.execl('/bin/sh', 'sh', '-c', x)"),
        ("os.system(x)", "", "subprocess.Popen(x, shell=bool(1))"),
        ("os.system(x)", "from os import system as s", "s(x)"),
        ("os.system(x)", "from os import *", "system(x)"),
        ("os.system(x)", "", "getattr(os, 'system')(x)"),
        ("os.system(x)", "NAME = 'sys' + 'tem'", "getattr(os, NAME)(x)"),
        ("os.system(x)", "", "__import__('os').system(x)"),
        ("os.system(x)", "", "importlib.import_module('os').system(x)"),
        ("os.system(x)", "", "sys.modules['os'].system(x)"),
        ("os.system(x)", "", "vars(os)['system'](*[x])"),
        ("subprocess.Popen(x, shell=True)", "", "subprocess.Popen(x, **{'shell': True})"),
        (
            "subprocess.Popen(x, shell=True)",
            "sh = functools.partial(subprocess.Popen, shell=True)",
            "sh(x)",
        ),
    ],
)
def test_a_dangerous_call_gives_the_same_finding_however_it_is_spelled(plain, top, body):
    assert found(in_function(top, body)) == found(in_function("", plain)) != []


@pytest.mark.parametrize(
    "source",
    [
        "def run(eval, x):\n    return eval(x)",
        "def run(x):\n    return x is eval or callable(exec)",
        "def run(model):\n    return model.eval()",
        "from ast import literal_eval as eval\nvalue = eval(text)",
    ],
)
def test_another_thing_of_the_same_name_is_not_flagged(source):
    assert check(source) == set()


def test_a_mechanical_fix_comes_as_an_edit():
    source = "é = sum([row.n for row in rows])"
    (edit,) = [edit for hit in hits(source) if hit.fix for edit in hit.fix.edits]
    assert edit.text == "row.n for row in rows"
    assert check(apply_edits(source, [edit])) == set()


@pytest.mark.parametrize(
    "body",
    [
        "return " + " + ".join(["x"] * 900),
        "return x" + ".next()" * 400,
        "if x < 0: pass\n" + "".join(f"    elif x < {n}: x.go({n})\n" for n in range(1, 500)),
        "a0 = x\n" + "".join(f"    a{n + 1} = a{n}\n" for n in range(2000)) + "    open(a2000)",
    ],
    ids=["sum", "chain", "elif", "aliases"],
)
def test_deep_code_is_analysed_to_its_end(body):
    assert "code-injection" in check(f"def run(x):\n    eval(x)\n    {body}\n")


SHELL = 'import os\ndef run(x):\n    return os.system("ls {}" % {})'
SQL = 'def run(db, x):\n    return db.execute("SELECT a FROM t WHERE b = {}" % {})'
QUOTED, DOUBLED = ("x.replace({!r}, {!r})".format("'", new) for new in ("'\\''", "''"))


@pytest.mark.parametrize(
    ("source", "severity"),
    [
        ("def run(request):\n    eval(request.args['q'])", "critical"),
        ("def run(text):\n    eval(text)", "high"),
        ("def run(text):\n    safe_globals = {}\n    eval(text, safe_globals)", "high"),
        ("def run(text, frame):\n    eval(text, frame.f_globals)", "low"),
        ("def load(code, module):\n    exec(code, module.__dict__)", "low"),
        ("def make(name, space):\n    exec(f'def {name}(): pass', space)", "low"),
        ("def make(text, space):\n    exec(f'def f(): return {text}', space)", "high"),
        ("def make(names):\n    return eval(f'lambda self, {names}: 0')", "low"),
        ("def make(text):\n    return eval(f'lambda x: {text}')", "high"),
        ("def run(x):\n    if x in ('True', 'None'):\n        eval(x)", "low"),
        ("def run(x):\n    if x not in ('True', 'None'):\n        eval(x)", "high"),
        (
            "def run(x):\n    if x in ('1', '2'):\n        x.go()\n    else:\n        eval(x)",
            "high",
        ),
        ("def run(x, y):\n    if x in ('1', y):\n        eval(x)", "high"),
        ("def run(x, y):\n    if x in ('1', '2'):\n        x += y\n        eval(x)", "high"),
        ("def run(x, m):\n    space = m.__dict__\n    return lambda: eval(x, space)", "low"),
        (SHELL.format("'%s'", QUOTED), "low"),
        (SHELL.format("%s", QUOTED), "high"),
        (SHELL.format("'%s'", DOUBLED), "high"),
        (SQL.format("'%s'", DOUBLED), "low"),
        (SQL.format("%s", DOUBLED), "high"),
        (SQL.format("'%s' AND c = '%s'", f"({DOUBLED}, x)"), "high"),
        ("import marshal\ndef load(data):\n    return marshal.loads(data)", "low"),
    ],
)
def test_severity_follows_where_the_text_comes_from(source, severity):
    assert [hit.severity for hit in hits(source)] == [severity]
