"""A repository's git settings may name commands. Scoring runs none of them."""

import os
import subprocess

import pytest

from tests.lsp.client import Editor
from tests.score.project import CLEAN, WEAK, burnish_score, commit, files_of, git, write


@pytest.fixture
def marker(tmp_path):
    return tmp_path / "ran"


@pytest.fixture
def repo(tmp_path, marker):
    folder, program = tmp_path / "repo", tmp_path / "hooks" / "post-index-change"
    write(folder, {"a.py": CLEAN, "same.py": CLEAN, ".gitattributes": "*.py filter=x diff=x\n"})
    commit(folder)
    write(tmp_path, {program: f"#!/bin/sh\ntouch '{marker}'\ncat\n"})
    program.chmod(0o755)
    keys = "filter.x.clean filter.x.smudge diff.x.textconv diff.x.command diff.external core.pager"
    for key in (*keys.split(), "core.fsmonitor"):
        git(folder, "config", key, str(program))
    git(folder, "config", "core.hooksPath", str(program.parent))
    git(folder, "config", "filter.x.required", "true")
    write(folder, {"a.py": WEAK})
    os.utime(folder / "same.py", (1, 1))
    return folder


def test_git_itself_would_run_one(repo, marker):
    subprocess.run(["git", "diff", "HEAD"], cwd=repo, stdin=subprocess.DEVNULL, capture_output=True)
    assert marker.exists()


@pytest.mark.slow
def test_since_runs_none(repo, marker):
    done = burnish_score(repo, "--since", "HEAD", "--format", "json")
    assert (list(files_of(done)), marker.exists()) == (["a.py"], False)


@pytest.mark.slow
def test_the_editor_runs_none(repo, marker):
    with Editor(root=repo) as editor:
        uri = editor.open((repo / "a.py").as_uri(), WEAK)
        assert editor.settled(uri)["change"] < 0
        editor.request("burnish/overview", {})
    assert not marker.exists()


def test_a_partial_clone_fetches_nothing(tmp_path, marker):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    for text in (CLEAN, WEAK):
        write(origin, {"a.py": text})
        commit(origin)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), "clone")
    git(clone, "config", "remote.origin.uploadpack", f"touch '{marker}'; git-upload-pack")
    done = burnish_score(clone, "--since", "HEAD~1")
    assert (done.returncode, "partial clone" in done.stderr, marker.exists()) == (2, True, False)
