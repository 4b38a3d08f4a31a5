import json
import os

import pytest

from burnish.project.git import run_git, text_at
from tests.score.project import (
    BURNISH,
    CLEAN,
    WEAK,
    burnish_score,
    commit,
    files_of,
    git,
    notebook,
    write,
)


def weak(name, argument="text"):
    return f"def {name}({argument}):\n    return eval({argument})\n\n\n"


def added(done):
    return {name: [f["line"] for f in file["findings"]] for name, file in files_of(done).items()}


@pytest.mark.slow
def test_only_what_the_change_added_is_listed(tmp_path):
    write(
        tmp_path,
        {
            "untouched.py": WEAK,
            "shifted.py": weak("first", "a") + weak("second", "b"),
            "edited.py": weak("load", "value"),
            "copied.py": weak("load", "same"),
            "swapped.py": weak("old", "line") + CLEAN,
            "old name.py": weak("renamed", "c"),
            "source.py": weak("moved", "d") + CLEAN,
            "deleted.py": weak("rescued", "e"),
            "cells.ipynb": notebook(weak("load", "f")),
        },
    )
    commit(tmp_path)
    git(tmp_path, "mv", "old name.py", "né.py")
    (tmp_path / "deleted.py").unlink()
    write(
        tmp_path,
        {
            "shifted.py": (CLEAN + weak("second", "b") + weak("first", "a")).replace("\n", "\r\n"),
            "edited.py": weak("load", "values"),
            "copied.py": weak("load", "same") + weak("again", "same"),
            "swapped.py": CLEAN + weak("new", "request_body"),
            "source.py": CLEAN,
            "new/target.py": weak("moved", "d") + weak("rescued", "e") + weak("fresh", "g"),
            "cells.ipynb": notebook("%pwd", "\n" + weak("other", "h"), weak("load", "f")),
        },
    )
    assert added(burnish_score(tmp_path, "--since", "HEAD", "--format", "json")) == {
        "shifted.py": [],
        "edited.py": [],
        "copied.py": [6],
        "swapped.py": [4],
        "né.py": [],
        "source.py": [],
        "new/target.py": [10],
        "cells.ipynb": [3],
    }
    from_below = burnish_score(tmp_path / "new", "--since", "HEAD", "--format", "json")
    assert added(from_below) == {"target.py": [10]}


@pytest.mark.slow
def test_a_branch_answers_only_for_its_run_checks(tmp_path):
    write(tmp_path, {"a.py": WEAK})
    commit(tmp_path)
    git(tmp_path, "branch", "work")
    write(tmp_path, {"a.py": CLEAN})
    commit(tmp_path)
    git(tmp_path, "switch", "work")
    write(tmp_path, {"a.py": WEAK + CLEAN})
    assert burnish_score(tmp_path, "--since", "main", "--fail-under", "90").returncode == 0
    write(tmp_path, {"a.py": WEAK + weak("more", "other")})
    assert burnish_score(tmp_path, "--since", "main", "--fail-under", "90").returncode == 1


@pytest.mark.slow
@pytest.mark.parametrize("ref", ["nowhere", "--output=stolen"])
def test_a_bad_ref_is_named(tmp_path, ref):
    write(tmp_path, {"a.py": WEAK})
    commit(tmp_path)
    done = burnish_score(tmp_path, f"--since={ref}")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"no commit {ref!r}" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == [".git", "a.py"]


def test_text_at_reads_a_committed_file_or_nothing(tmp_path):
    file = tmp_path / "src/-a.py"
    write(tmp_path, {"src/-a.py": "\ufeffname = 'é'\n"})
    assert text_at(file) is None
    commit(tmp_path)
    write(tmp_path, {"src/-a.py": CLEAN, "new.py": CLEAN})
    assert (text_at(file), text_at(tmp_path / "new.py")) == ("name = 'é'\n", None)


def test_a_git_in_the_working_folder_is_not_run(tmp_path, monkeypatch):
    write(tmp_path, {"git": "#!/bin/sh\nexit 1\n"})
    (tmp_path / "git").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)
    assert run_git(tmp_path, "--version").startswith(b"git version")


@pytest.mark.slow
def test_a_commit_hook_of_a_linked_worktree_may_run_it_from_a_subfolder(tmp_path):
    main, linked = tmp_path / "main", tmp_path / "linked"
    write(main, {"backend/old.py": WEAK, "backend/new.py": CLEAN})
    commit(main)
    git(main, "worktree", "add", str(linked))
    command = f"'{BURNISH}' score --since HEAD --format json -o '{tmp_path}/report.json'"
    write(main, {".git/hooks/pre-commit": f"#!/bin/sh\ncd backend && {command}\n"})
    (main / ".git/hooks/pre-commit").chmod(0o755)
    write(linked, {"backend/new.py": WEAK})
    git(linked, "commit", "-am", "Change")
    report = json.loads((tmp_path / "report.json").read_text())
    assert [file["path"] for file in report["files"]] == ["new.py"]
