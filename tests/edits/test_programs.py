"""Programs that are run before and after their fix. Each prints what works, then what is weak."""

import contextlib
import io
import os
import warnings

import pytest

from tests.edits.fixing import fixed_once

DATABASE = """import sqlite3

db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE users (name TEXT, age INT)")
db.executemany("INSERT INTO users VALUES (?, ?)", [("ann", 30), ("bob", 40), ("5%", 50)])


"""
QUERIES = [
    """f"SELECT age FROM users WHERE name = '{name}'\"""",
    """"SELECT age FROM users WHERE name = '%s'" % name""",
    """"SELECT age FROM users WHERE name = '{}' AND age > 0".format(name)""",
    """"SELECT age FROM users WHERE name = '" + name + "' AND name NOT LIKE '5%'\"""",
    """f"SELECT age FROM users WHERE name LIKE '%{name}%'\"""",
    """f"SELECT age FROM users WHERE age > ? AND name = '{name}' AND age < ?", (1, 99)""",
    """f'''SELECT age\n    FROM users WHERE name = \\'{name}\\' '''""",
]
PROGRAMS = {
    "shell-injection": (
        """import subprocess
def say(word):
    return subprocess.check_output(f"echo 'a b' x={word}", shell=True, text=True, timeout=9)
print(say("hi"), end="")
print(say("hi; echo owned"), end="")
""",
        "a b x=hi\na b x=hi\nowned\n",
        "a b x=hi\na b x=hi; echo owned\n",
    ),
    "mutable-default": (
        """def add(item, basket: list = []):
    '''Adds.'''
    basket.append(item)
    return basket
print(add(1), add.__doc__)
print(add(2))
""",
        "[1] Adds.\n[1, 2]\n",
        "[1] Adds.\n[2]\n",
    ),
    "lost-cause": (
        """def port(settings):
    try:
        return settings["port"]
    except (KeyError, TypeError):  # unset
        raise ValueError("no port")
try:
    port({})
except ValueError as error:
    print(error, repr(error.__cause__))
""",
        "no port None\n",
        "no port KeyError('port')\n",
    ),
    "resource-leak": (
        """import csv, io
seen = []
def rows(path):
    file = open(path, encoding="utf-8")
    reader = csv.reader(file)
    # All of them.
    for row in reader:
        seen.append(row + ['''a
 b'''])
    seen.append(file.closed)
    print(seen, file.closed)
with open("a.csv", "w", encoding="utf-8") as made:
    made.write("1,2")
rows("a.csv")
""",
        "[['1', '2', 'a\\n b'], False] False\n",
        "[['1', '2', 'a\\n b'], False] False\n",
    ),
    "string-concat-in-loop": (
        """def table(rows):
    text = "<"
    for row in rows:
        for cell in row:
            text += cell  # one
        text = text + "|" + "é"
    return text + ">"
print(table(["ab", "", "c"]), table([]))
""",
        "<ab|é|éc|é> <>\n",
        "<ab|é|éc|é> <>\n",
    ),
    "linear-search-in-loop": (
        """def distinct(words):
    kept = []
    for word in words:
        if word not in kept:
            kept.append(word)
    return kept
print(distinct("banana"))
""",
        "['b', 'a', 'n']\n",
        "['b', 'a', 'n']\n",
    ),
    "undefined-name": (
        """def year():
    return datetime.strptime("2020", "%Y").year
try:
    print(year())
except NameError:
    print("undefined")
""",
        "undefined\n",
        "2020\n",
    ),
    "eager-logging": (
        """import logging, sys
log = logging.getLogger("fixed")
log.handlers, log.level = [logging.StreamHandler(sys.stdout)], 10
def note(name, share):
    log.debug(f"{{a}} {name!r} is " f"{share:.1f}% of {name}")
note("x", 2.55)
""",
        "{a} 'x' is 2.5% of x\n",
        "{a} 'x' is 2.5% of x\n",
    ),
    "code-injection": (
        """def parse(text):
    return eval(text)
for text in ("[1]", "print('owned')"):
    try:
        print(parse(text))
    except ValueError:
        print("refused")
""",
        "[1]\nowned\nNone\n",
        "[1]\nrefused\n",
    ),
    "path-traversal": (
        """import os
ROOT = "files"
def read(request):
    with open(os.path.join(ROOT, request.args["name"]), encoding="utf-8") as file:
        return file.read()
os.makedirs(ROOT, exist_ok=True)
for name in ("a", "../files2"):
    with open(f"files/{name}", "w", encoding="utf-8") as made:
        made.write(name)
    try:
        print(read(type("Request", (), {"args": {"name": name}})))
    except PermissionError:
        print("refused")
""",
        "a\n../files2\n",
        "a\nrefused\n",
    ),
    "cross-site-scripting": (
        """def heading(title, count: int):
    return f"<h1>{title} {count}</h1>"
heading.__call__("a", 1)
print(globals()["heading"]("<script>", 1))
""",
        "<h1><script> 1</h1>\n",
        "<h1>&lt;script&gt; 1</h1>\n",
    ),
    "secret-compared": (
        """import hmac
def verify(body: bytes, headers):
    given = headers.get("signature")
    return hmac.new(b"k", body, "sha256").hexdigest()[:4] == given
print([verify(b"", {"signature": it}) for it in ("8bb9", "é", None)])
""",
        "[True, False, False]\n",
        "[True, False, False]\n",
    ),
    "hardcoded-secret": (
        'API_KEY = "' + "9f8e7d6c" * 2 + 'a1b2c3"\nprint(API_KEY[:4])\n',
        "9f8e\n",
        "from\n",
    ),
    "bare-except": (
        """def number(text):
    try:
        return int(text)
    except:
        return 0
class Stop:
    def __int__(self):
        raise KeyboardInterrupt
try:
    print(number("1"), number("x"), number(None))
    print(number(Stop()))
except KeyboardInterrupt:
    print("stopped")
""",
        "1 0 0\n0\n",
        "1 0 0\nstopped\n",
    ),
    "query-in-loop": (
        DATABASE
        + """def add(names):
    for age, name in enumerate(names):
        db.execute("INSERT INTO users VALUES (?, ?)", (name, age))
add("xy")
print(db.execute("SELECT * FROM users WHERE age < 9").fetchall())
""",
        "[('x', 0), ('y', 1)]\n",
        "[('x', 0), ('y', 1)]\n",
    ),
}


def output(program):
    with contextlib.redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        warnings.simplefilter("ignore", ResourceWarning)
        exec(compile(program, "program", "exec"), {"__name__": "program"})
    return printed.getvalue()


@pytest.mark.parametrize("rule", PROGRAMS)
def test_a_fixed_program_still_works_and_has_lost_its_weakness(rule, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(os.environ, "API_KEY", "from the environment")
    program, before, after = PROGRAMS[rule]
    fixed = fixed_once(program, rule)
    assert fixed not in (None, program)
    assert (output(program), output(fixed)) == (before, after)


@pytest.mark.parametrize("query", QUERIES)
def test_sql_gives_the_same_rows_and_no_more_to_an_attack(query):
    program = f"{DATABASE}def find(name):\n    return db.execute({query}).fetchall()\n"
    asking = "print(find('ann'), len(find(\"x' OR 1 OR name = 'x\")) > 1)"
    assert output(program + asking) == "[(30,)] True\n"
    assert output(fixed_once(program, "sql-injection") + asking) == "[(30,)] False\n"
