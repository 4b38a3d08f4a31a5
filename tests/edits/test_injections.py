"""SQL and shell commands whose rewriting would be wrong, or would only hide the finding."""

import pytest

from tests.edits.fixing import fixed_once

HEADS = {"sqlalchemy": "from sqlalchemy import text"}


def fixed(rule, module, body):
    source = f"{HEADS.get(module, f'import {module}')}\ndef f(db, a, b):\n    {body}\n"
    return fixed_once(source, rule, line_length=200)


@pytest.mark.parametrize(
    ("module", "body"),
    [
        ("sqlite3", """db.execute(f"CREATE TABLE x (a TEXT DEFAULT '{a}')")"""),
        ("sqlite3", """db.execute(f"SELECT * FROM '{a}'")"""),
        ("sqlite3", """db.execute(f"SELECT a AS '{a}' FROM t")"""),
        ("sqlite3", """db.execute(f"INSERT INTO t ('{a}') VALUES (1)")"""),
        ("sqlite3", """db.execute(f"INSERT INTO t VALUES ({a})")"""),
        ("sqlite3", """db.execute(f"SELECT * FROM t -- it's\\n WHERE n = {a} AND a = 'x'")"""),
        ("sqlite3", """db.execute("SELECT * FROM t WHERE a IN ('" + "','".join(a) + "')")"""),
        ("sqlite3", """db.execute(f"SELECT * FROM t WHERE a = '{a}' AND b = ?1", [b])"""),
        ("sqlite3", """v = f"'{a}'" if a else "NULL"; db.execute(f"UPDATE t SET a = {v}")"""),
        ("asyncpg", """db.execute(f"UPDATE t SET b = '{a}'; DELETE FROM u WHERE n = {b}")"""),
        ("sqlalchemy", """db.execute(text(f"SELECT * FROM t WHERE a = '{a}'::uuid"))"""),
    ],
)
def test_sql_that_parameters_would_break_has_no_fix(module, body):
    assert fixed("sql-injection", module, body) is None


@pytest.mark.parametrize(
    ("module", "body", "written"),
    [
        (
            "psycopg2",
            """db.execute(f"SELECT * FROM t WHERE a = %s AND b LIKE '%%{b}%%'", (a,))""",
            """b LIKE %s", (a, f"%{b}%"))""",
        ),
        (
            "sqlalchemy",
            """db.execute(text(f"SELECT * FROM t WHERE a = :id AND b = {b.id}"), {"id": a})""",
            """a = :id AND b = :value_1").bindparams(value_1=b.id)""",
        ),
    ],
)
def test_new_parameters_mind_the_old_ones(module, body, written):
    assert written in fixed("sql-injection", module, body)


@pytest.mark.parametrize(
    "body",
    [
        """os.system(f"ssh host 'ls {a}'")""",
        """os.system(f"sudo /usr/bin/python3 -c 'print({a})'")""",
        """os.system(f"awk '/{a}/' f")""",
        """os.system(f'''echo "it's $HOME and it's" {a}''')""",
        """flag = "-l -a" if b else ""; os.system(f"ls {flag} {a}")""",
        """found = f"{a}/*.txt"; os.system(f"rm {found}")""",
        """os.system(f"command -v {a}")""",
        """return os.system(f"ls {a}") >> 8""",
        """return os.popen(f"grep x {a}").read()""",
    ],
)
def test_a_command_that_a_list_would_break_or_leave_open_has_no_fix(body):
    assert fixed("shell-injection", "os", body) is None


@pytest.mark.parametrize(
    ("body", "written"),
    [
        ("""os.system(f"sed -i 's/a/b/' {a}")""", '["sed", "-i", "s/a/b/", str(a)]'),
        ("""os.system(f"python run.py {a}")""", '["python", "run.py", str(a)]'),
        ("""m = f"Add {a}"; os.system(f"git commit -m '{m}'")""", '["git", "commit", "-m", m]'),
    ],
)
def test_data_that_stays_data_becomes_an_item(body, written):
    assert written in fixed("shell-injection", "os", body)
