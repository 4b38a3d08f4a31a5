"""No finding, report, cache or log quotes a secret. The secrets here are made up."""

import sqlite3
import zlib
from contextlib import closing

import pytest

import burnish
from tests.lsp.client import Editor, span
from tests.score.project import burnish_score, write
from tests.store.samples import burnish as run

SECRET = "kq7Vw2zPxm41"
CODE = f'''import os


def allowed(user):
    if user.password == "{SECRET}":
        return True
    return False


def port() -> int:
    api_key: int = "{SECRET}"
    return api_key + {{"token": "{SECRET}"}}.missing


def has(options):
    return "password={SECRET}" in options.keys()
'''


def cached(home):
    file = home / "cache" / "scores.db"
    with closing(sqlite3.connect(file)) as connection:
        results = [
            zlib.decompress(it) for (it,) in connection.execute("SELECT result FROM results")
        ]
    assert results
    return b"".join([file.read_bytes(), *results]).decode(errors="replace")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["text", "json", "sarif", "github", "html"])
def test_no_report_has_it_and_neither_has_the_cache(tmp_path, home, kind):
    write(tmp_path, {"a.py": CODE})
    for _ in ("scored", "from the cache"):
        done = burnish_score(tmp_path, "--format", kind)
        assert "hardcoded-secret" in done.stdout
        assert SECRET[2:-2] not in done.stdout + done.stderr + cached(home)


@pytest.mark.slow
def test_the_editor_is_not_told_it(tmp_path):
    with Editor(root=tmp_path) as editor:
        uri = editor.open((tmp_path / "a.py").as_uri(), CODE)
        editor.settled(uri)
        found = editor.diagnostics[uri]
        whole = span(0, 0, CODE.count("\n"), 0)
        actions = editor.about("codeAction", uri, range=whole, context={"diagnostics": found})
        hovers = [editor.about("hover", uri, position=it["range"]["start"]) for it in found]
        said = [found, hovers, [action["title"] for action in actions], editor.log]
    assert len(found) >= 5
    assert SECRET[2:-2] not in str(said)


@pytest.mark.slow
def test_an_older_cache_is_erased_at_its_first_use(tmp_path, home):
    write(tmp_path, {"a.py": CODE})
    burnish_score(tmp_path)
    with closing(sqlite3.connect(home / "cache" / "scores.db")) as connection, connection:
        old = zlib.compress(SECRET.encode(), 0)
        connection.execute("INSERT INTO results VALUES ('old', 99999, ?)", (old,))
        connection.execute("PRAGMA user_version = 0")
    assert SECRET in cached(home)
    burnish_score(tmp_path)
    assert SECRET not in cached(home)


@pytest.mark.slow
def test_the_cache_does_not_outlive_forget(tmp_path, home):
    write(tmp_path, {"a.py": CODE})
    burnish_score(tmp_path)
    assert cached(home)
    run("feedback", "forget", "--all", "--yes")
    assert not list(home.glob("cache/scores.db*"))


@pytest.mark.parametrize(
    "line",
    [
        'os.environ.setdefault("DB_PASSWORD", "{}")',
        'token = env.str("TOKEN", default="{}")',
        'password: str = Field(default="{}")',
        'API_KEY_OPENAI = "{}"',
        'url = f"postgres://{{user}}:{}@{{host}}/db"',
        'dsn = "host=db password={}"',
        'INI = """\n[db]\npassword = {}\n"""',
        'smtp.login(\n    "me@example.com",\n    "{}",\n)',
    ],
)
def test_the_rule_finds_what_is_masked(line):
    code = line.format(SECRET)
    [finding] = [it for it in burnish.score(code).findings if it.rule == "hardcoded-secret"]
    assert finding.line <= code[: code.index(SECRET)].count("\n") + 1 <= finding.end_line
    assert SECRET not in finding.message


@pytest.mark.parametrize(
    ("value", "told"),
    [('"Zq8v" "Lm2x"', "Zq8v"), ("48_151_623", "48151623"), (r'"p\x41ss\x42Zq"', "pAss")],
)
def test_a_value_that_the_type_checker_works_out_is_not_quoted(value, told):
    messages = [it.message for it in burnish.score(f"PASSWORD = {value}\nPASSWORD + []\n").findings]
    assert ("Literal" in str(messages), told in str(messages)) == (True, False)
