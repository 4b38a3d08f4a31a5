"""The hook, as the real pre-commit runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.score.project import BURNISH, CLEAN, WEAK, burnish, commit, git, write

[HOOK] = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
ARGUMENTS = [*HOOK["entry"].split()[1:], *HOOK["args"]]
OTHER = WEAK.replace("load", "other").replace("text", "request_body")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The shipped hook, but run from this environment, as installing it needs a network."""
    monkeypatch.setenv("PATH", str(Path(BURNISH).parent), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    config = {"repos": [{"repo": "local", "hooks": [HOOK | {"language": "system"}]}]}
    files = {"src/old.py": WEAK, "burnish.toml": 'exclude = ["gen"]'}
    write(tmp_path / "main", files | {".pre-commit-config.yaml": yaml.safe_dump(config)})
    commit(tmp_path / "main")
    return tmp_path / "main"


def pre_commit(folder, *arguments):
    command = [sys.executable, "-m", "pre_commit", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


@pytest.mark.slow
def test_a_commit_is_judged_by_what_is_staged_and_a_range_by_its_commits(repository, tmp_path):
    linked = tmp_path / "linked"
    git(repository, "worktree", "add", str(linked))
    assert pre_commit(repository, "install").returncode == 0

    write(linked, {"src/old.py": "# A comment.\n" + WEAK, "gen/made.py": WEAK})
    git(linked, "add", ".")
    write(linked, {"src/old.py": "# A comment.\n" + WEAK + OTHER, "src/scratch.py": OTHER})
    git(linked / "src", "commit", "-m", "Only a comment is staged")

    with pytest.raises(subprocess.CalledProcessError) as refusal:
        git(linked / "src", "commit", "-am", "An eval")
    assert b"1 finding added" in refusal.value.stderr

    git(linked, "commit", "--no-verify", "-am", "An eval")
    done = pre_commit(linked / "src", "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD")
    assert (done.returncode, "1 finding added" in done.stdout) == (1, True), done.stdout


@pytest.mark.usefixtures("without_workers")
def test_with_nothing_uncommitted_the_last_commit_is_judged(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    statuses = []
    for text in (WEAK + OTHER, WEAK + OTHER + CLEAN):
        write(repository, {"src/old.py": text})
        commit(repository)
        statuses.append(burnish(repository, *ARGUMENTS, "src/old.py").returncode)
    assert statuses == [1, 0]
    git(tmp_path, "clone", "--depth", "1", repository.as_uri(), "shallow")
    done = burnish(tmp_path / "shallow", *ARGUMENTS, "src/old.py")
    assert (done.returncode, "git fetch --deepen 1" in done.stderr) == (2, True)


@pytest.mark.usefixtures("without_workers")
def test_a_pushed_branch_need_not_be_checked_out(repository, monkeypatch):
    git(repository, "switch", "-c", "work")
    write(repository, {"src/old.py": WEAK + OTHER})
    commit(repository)
    git(repository, "switch", "main")
    for name, value in {"": "1", "_FROM_REF": "main", "_TO_REF": "work"}.items():
        monkeypatch.setenv(f"PRE_COMMIT{name}", value)
    assert burnish(repository, "score", "--fail-on=medium", "src/old.py").returncode == 1
