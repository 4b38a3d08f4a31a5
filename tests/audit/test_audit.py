import io
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from burnish.audit.database import install
from tests.audit.records import RECORDS, archive
from tests.lsp.client import Editor
from tests.score.project import burnish, write


@pytest.fixture
def advisories():
    install(io.BytesIO(archive()), "the test's archive")


def audited(folder, files, *options):
    write(folder, files)
    done = burnish(folder, "audit", "--json", *options)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("pin", "fixes", "upgrade"),
    [
        ("web-kit==0.0a1", {"GHSA-1": "1.2"}, "1.2"),
        ("web-kit==1.1+cpu", {"GHSA-1": "1.2", "PYSEC-2": "1.10"}, "1.10"),
        ("web-kit==1.2.0", {"PYSEC-2": "1.10"}, "1.10"),
        ("web-kit==1.10", {}, None),
        ("web-kit==2.1rc1", {"PYSEC-1": "2.1"}, "2.1"),
        ("old-kit==1.5", {"PYSEC-4": None}, None),
        ("old-kit==1.5.1", {}, None),
        ("odd-kit==1.0.0", {"PYSEC-5": None}, None),
        ("odd-kit==2", {}, None),
    ],
)
def test_a_version_gets_its_advisories_and_their_first_fixes(
    tmp_path, advisories, pin, fixes, upgrade
):
    status, result = audited(tmp_path, {"requirements.txt": pin})
    found = {
        it["id"]: it["fixed"] for each in result["vulnerable"] for it in each["vulnerabilities"]
    }
    assert (status, found) == (bool(fixes), fixes)
    assert [it["upgrade"] for it in result["vulnerable"]] == [upgrade] * bool(fixes)


HASHED = r"""Web.Kit[tls] == 1.0 ; python_version < '3' \
    --hash=sha256:00 \
    --hash=sha256:11
    # via app
"""
TOML = """\
[[package]]
name = "app"
version = "1"
{}

[[package]]
name = "web-kit"
version = "1.0"
"""
PIPFILE = {
    "_meta": {},
    "default": {"app": {"path": "."}},
    "develop": {"web-kit": {"version": "==1.0"}},
}


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("requirements.txt", f"--index-url https://example.com\n-e .[dev]\n{HASHED}", 3),
        ("requirements-dev.txt", f"# café\n{HASHED}".replace("\n", "\r\n").encode("utf-16"), 2),
        ("requirements/base.in", "\ufeffweb_kit===1.0  # why", 1),
        ("test-requirements.txt", "./wheels/web_kit-1.0-py3-none-any.whl", 1),
        ("uv.lock", TOML.format('source = { editable = "." }'), 7),
        ("a/poetry.lock", TOML.format('[package.source]\ntype = "directory"'), 8),
        ("pdm.lock", TOML.format('path = "."'), 7),
        (
            "pylock.dev.toml",
            TOML.format('directory = { path = "." }').replace("package", "packages"),
            7,
        ),
        ("Pipfile.lock", json.dumps(PIPFILE, indent=4), 9),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_each_kind_of_file_is_found_and_read(tmp_path, advisories, name, content, line):
    left_out = {".venv/pyvenv.cfg": "", ".venv/requirements.txt": "old-kit==1.0", "notes.txt": "?"}
    status, result = audited(tmp_path, {name: content} | left_out)
    assert [(it["path"], it["line"], it["version"]) for it in result["vulnerable"]] == [
        (name, line, "1.0")
    ]
    assert (status, result["checked"], result["unchecked"]) == (1, 1, [])


def test_includes_are_followed_and_what_cannot_be_checked_is_named(tmp_path, advisories):
    lines = [
        "-r deps/base.txt",
        "old-kit>=1",
        "web-kit==1.*",
        "-e git+https://user:hunter2@example.com/a.git@v1#egg=tool",
        "other @ https://example.com/other.zip",
        "--requirement=none.txt",
        "old-kit=1.0",
    ]
    files = {
        "requirements.txt": "\n".join(lines),
        "deps/base.txt": "-c ../requirements.txt\nweb-kit==1.0",
    }
    status, result = audited(tmp_path, files)
    assert [(it["path"], it["line"]) for it in result["vulnerable"]] == [("deps/base.txt", 2)]
    assert [it["name"] for it in result["unchecked"]] == ["old-kit", "web-kit", "tool", "other"]
    assert (status, [it["line"] for it in result["errors"]]) == (2, [6, 7])
    text = burnish(tmp_path, "audit").stdout
    assert (
        "GHSA-1 (CVE-1). Fixed in 1.2.\n    Reads \\x1b[2Jany file" in text
        and "hunter2" not in text
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "no lock or requirements file"),
        ({"requirements.txt": "web-kit"}, "nothing was checked"),
        ({"uv.lock": "<<<<<<< HEAD"}, "no valid lock file"),
        ({"poetry.lock": ""}, "no valid lock file"),
        ({"Pipfile.lock": '{"default": []}'}, "no valid lock file"),
    ],
)
def test_nothing_checked_is_no_success(tmp_path, advisories, files, words):
    write(tmp_path, files)
    done = burnish(tmp_path, "audit")
    assert (done.returncode, words in done.stderr, "None of" in done.stdout) == (2, True, False)


def test_an_advisory_can_be_ignored_by_any_of_its_names(tmp_path, advisories):
    assert audited(tmp_path, {"requirements.txt": "web-kit==1.0"}, "--ignore", "cve-1")[0] == 0


def test_an_update_replaces_the_data_only_with_a_whole_archive(tmp_path, home):
    old = [each | {"modified": "2020-02-03T00:00:00Z"} for each in RECORDS]
    served = {"all.zip": archive(old), "cut.zip": archive()[:500], "none.zip": archive([])}
    write(tmp_path, served | {"requirements.txt": "web-kit==1.0"})
    done = burnish(tmp_path, "audit")
    assert (done.returncode, done.stdout, "audit --update" in done.stderr) == (2, "", True)

    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        runs = [
            burnish(tmp_path, "audit", "--update", "--from", f"{address}/{it}")
            for it in (*served, "x")
        ]
        server.shutdown()
    assert [done.returncode for done in runs] == [1, 2, 2, 2]
    causes = ("days old", "no whole zip file", "no advisory for PyPI", "answered 404")
    assert all(cause in done.stderr for cause, done in zip(causes, runs, strict=True))
    assert "5 OSV records, up to 2020-02-03" in burnish(tmp_path, "audit").stdout

    (home / "advisories.db").write_text("damaged")
    assert "are damaged" in burnish(tmp_path, "audit").stderr
    assert burnish(tmp_path, "audit", "--from", "all.zip").returncode == 1


@pytest.mark.slow
def test_the_editor_marks_the_line_and_gives_no_score(tmp_path):
    uri = (tmp_path / "requirements.txt").as_uri()
    item = {"uri": uri, "languageId": "plaintext", "version": 1, "text": "# Ours\nweb-kit==1.0\n"}
    with Editor(tmp_path) as editor:

        def shown(code):
            return editor.until(
                lambda: [it for it in editor.diagnostics.get(uri, []) if it["code"] == code]
            )

        editor.versions[uri] = 1
        editor.notify("textDocument/didOpen", {"textDocument": item})
        assert "audit --update" in shown("not-checked")[0]["message"]
        install(io.BytesIO(archive()), "the test's archive")
        editor.save(uri)
        [mark] = shown("vulnerable-dependency")
        assert (
            mark["range"]["start"]["line"] == 1
            and "GHSA-1 (CVE-1). Fixed in 1.2." in mark["message"]
        )
        assert not editor.about("codeLens", uri) and uri not in editor.scores
        editor.change(uri, "web-kit==1.10\n")
        editor.until(lambda: editor.diagnostics[uri] == [])
        editor.close(uri)
        assert "Traceback" not in editor.log


def test_no_line_or_nested_file_is_passed_over_in_silence(tmp_path, advisories):
    lines = "--pre\n-i https://example.com\n--requirment b.txt\n${KIT}==1\nweb-kit==1.1"
    status, result = audited(
        tmp_path, {"requirements/py3/prod.txt": lines}, "--ignore", "CVE-1, PYSEC-2"
    )
    assert (status, result["checked"], result["vulnerable"]) == (2, 1, [])
    assert [it["line"] for it in result["errors"] + result["unchecked"]] == [3, 4]
    assert "there is no file all.zip" in burnish(tmp_path, "audit", "--from", "all.zip").stderr
