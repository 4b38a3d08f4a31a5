import json
import os
import pty
import stat
import subprocess

import pytest

from tests.score.project import BURNISH, CLEAN, WEAK, burnish_score, files_of, notebook, write

pytestmark = pytest.mark.slow

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_json_has_the_promised_shape(tmp_path):
    write(tmp_path, {"a.py": WEAK})
    done = burnish_score(tmp_path, "a.py", "--format", "json")
    [file] = json.loads(done.stdout)["files"]
    finding = file["findings"][0]
    assert finding.pop("rule") and finding.pop("message")
    assert (done.returncode, done.stderr) == (0, "")
    assert file == {
        "path": "a.py",
        "error": None,
        "partial": False,
        "score": 67,
        "penalty": 5.0,
        "reward": 0.1667,
        "dimensions": dict(maintainability=100, security=67, performance=100, reliability=100),  # noqa: C408
        "functions": [{"name": "load", "line": 1, "score": 67}],
        "findings": [
            {"dimension": "security", "severity": "high", "cwe": 95}
            | {"line": 2, "column": 12, "end_line": 2, "end_column": 22}
            | {"weight": 5.0, "flow": []}
        ],
    }


def test_files_as_people_save_them_give_the_clean_files_result(tmp_path):
    text = "# Top.\ndef load(text):\n if text:\n  return 'été', eval(text)\n return None\n"
    latin = text.replace("# Top.", "# -*- coding: latin-1 -*-")
    forms = {
        "clean.py": text,
        "bom.py": "\ufeff" + text,
        "crlf.py": text.replace("\n", "\r\n"),
        "cr.py": text.replace("\n", "\r"),
        "tabs.py": text.replace("\n  ", "\n\t\t").replace("\n ", "\n\t"),
        "no_last_line_end.py": text.rstrip(),
        "latin.py": latin.encode("latin-1"),
        "latin_cr.py": latin.replace("\n", "\r").encode("latin-1"),
        "-dash [red] x.py": text,
        "two\nlines.py": text,
        os.fsdecode(b"caf\xe9.py"): text,
    }
    write(tmp_path, forms)
    arguments = ("--format", "json", "--", "-dash [red] x.py", ".", "-")
    done = burnish_score(tmp_path, *arguments, stdin=forms["latin.py"], **ASCII_LOCALE)
    files = files_of(done)
    assert files["clean.py"]["findings"][0]["column"] == 17
    assert files == dict.fromkeys([*forms, "<stdin>"], files["clean.py"])
    assert done.returncode == 0


def test_a_file_that_cannot_be_judged_is_named_and_the_rest_go_on(tmp_path):
    write(tmp_path, {"good.py": WEAK, "broken.py": WEAK + "def (:\n", "nul.py": "x = 1\0"})
    write(tmp_path, {"bytes.py": b"\n\nx = '\xe9'", "codec.py": "# coding: rot13", "n.ipynb": "{"})
    with (tmp_path / "huge.py").open("wb") as huge:
        huge.truncate(10**10)
    os.mkfifo(tmp_path / "pipe.py")
    (tmp_path / "loop.py").symlink_to("loop.py")
    causes = {
        "broken.py": "line 3",
        "nul.py": "NUL",
        "bytes.py": "UTF-8",
        "codec.py": "rot13",
        "n.ipynb": "JSON",
        "huge.py": "2 MB",
        "pipe.py": "not a regular file",
        "loop.py": "symbolic links",
        "missing.py": "No such file",
    }
    done = burnish_score(tmp_path, ".", "--format", "json", "missing.py", "--fail-under", "90")
    files = files_of(done)
    assert (done.returncode, files["good.py"]["score"]) == (2, 67)
    for name, cause in causes.items():
        assert cause in files[name]["error"]
        assert f"{name}: {files[name]['error']}" in done.stderr
        assert {files[name][key] for key in ("score", "penalty", "reward", "dimensions")} == {None}
    assert files["broken.py"]["partial"]
    assert [finding["line"] for finding in files["broken.py"]["findings"]] == [2]


def test_the_threshold_holds_for_each_file_and_the_option_outranks_the_setting(tmp_path):
    write(tmp_path, {"a.py": WEAK, "b.py": CLEAN, "burnish.toml": "fail-under = 68"})
    failed = burnish_score(tmp_path)
    assert (failed.returncode, failed.stderr) == (1, "burnish: a.py scores 67, under 68.\n")
    assert burnish_score(tmp_path, "--fail-under", "67").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--fail-under", "nan"], "0 to 100"),
        (["--format", "xml"], "invalid choice"),
        (["--jobs", "0"], "1 or more"),
        (["-", "--fix"], "files on disk"),
        (["--since", "HEAD"], "needs a git repository"),
        (["-o", "a.py"], "Python file"),
    ],
)
def test_bad_usage_exits_with_2(tmp_path, arguments, words):
    done = burnish_score(tmp_path, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_no_module_of_the_project_is_imported(tmp_path):
    trap = "open('ran', 'w')\n"
    names = ("signal", "random", "json", "pickle", "burnish", "sitecustomize", "threading")
    write(tmp_path, {f"{name}.py": trap for name in names})
    assert burnish_score(tmp_path).returncode == 0
    assert not (tmp_path / "ran").exists()


def test_a_terminal_gets_a_progress_bar_on_stderr(tmp_path):
    write(tmp_path, {"a.py": WEAK, "b.py": CLEAN})
    screen, terminal = pty.openpty()
    done = subprocess.run(
        [BURNISH, "score", "--format", "json"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    )
    drawn = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"Scoring" in drawn and b"0/2" in drawn
    assert list(files_of(done)) == ["a.py", "b.py"]


def test_fix_keeps_encoding_line_ends_permissions_and_links(tmp_path):
    def forms(unused):
        text = f"# A script.\n{unused}import sys\n\nsys.exit('été')\n"
        return {
            "bom.py": ("\ufeff" + text.replace("\n", "\r\n")).encode(),
            "latin.py": text.replace("A script.", "coding: latin-1").encode("latin-1"),
            "cr.py": text.replace("\n", "\r").encode(),
            "target.txt": text.encode(),
            "cells.ipynb": notebook("%pwd", text).encode(),
            "broken.py": b"import os\ndef (:\n",
        }

    write(tmp_path, forms("import os\n"))
    (tmp_path / "link.py").symlink_to("target.txt")
    (tmp_path / "latin.py").chmod(0o751)
    done = burnish_score(tmp_path, "--fix", "--format", "json")
    assert {
        path.name: path.read_bytes() for path in tmp_path.iterdir() if not path.is_symlink()
    } == forms("")
    assert stat.S_IMODE((tmp_path / "latin.py").stat().st_mode) == 0o751
    assert [name for name, file in files_of(done).items() if file["score"] != 100] == ["broken.py"]
    assert done.stderr.count("burnish: fixed") == 5
