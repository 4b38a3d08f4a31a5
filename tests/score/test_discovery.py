import os
import random
from pathlib import Path

import pytest

from burnish.project.discovery import is_ignored, python_files
from tests.score.project import commit, git, write


def found(folder, *names, **options):
    paths = python_files([folder / name for name in names], **options)
    return [path.relative_to(folder).as_posix() for path in paths]


@pytest.mark.slow
def test_ignore_files_mean_what_they_mean_to_git(tmp_path):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/", "a/x.py.d/"]
    files = [folder + name for folder in folders for name in ("x.py", "y.py", "[z].py")]
    write(tmp_path, dict.fromkeys(files, ""))
    git(tmp_path, "init", "-q")
    patterns = r"""
        * */ *.py x.py /x.py x.py/ a a/ /a /a/ a/* a/** a/**/ **/a **/a/ a/b a/b/ b/**/x.py
        */y.py ** **/ /* /*/ [xy].py \[z\].py ?.py a/*/ **/b/a [ \ / # */*
    """.split()  # noqa: SIM905
    chance = random.Random(1)
    for _ in range(150):
        rules = {
            name: "\n".join(
                chance.choice(["", "", "!"]) + chance.choice(patterns)
                for _ in range(chance.randrange(4))
            )
            for name in (".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude")
        }
        write(tmp_path, rules)
        listed = git(tmp_path, "ls-files", "--others", "--exclude-standard", "*.py").split()
        assert {f for f in files if not is_ignored(tmp_path / f)} == set(listed), rules
        if listed:
            assert sorted(found(tmp_path, ".")) == sorted(listed), rules


def test_a_parents_ignore_file_counts_up_to_the_repositorys_top(tmp_path):
    names = ["repo/src/a.py", "repo/src/gen.py", "repo/src/outer.py"]
    write(tmp_path, dict.fromkeys(names, ""))
    write(tmp_path, {".gitignore": "outer.py", "repo/.gitignore": "\ufeffsrc/gen.py\r\n"})
    git(tmp_path / "repo", "init", "-q")
    assert found(tmp_path, "repo/src") == ["repo/src/a.py", "repo/src/outer.py"]


def test_a_worktree_uses_its_repositorys_exclude_file(tmp_path):
    write(tmp_path, {"repo/a.py": ""})
    commit(tmp_path / "repo")
    git(tmp_path / "repo", "worktree", "add", "../other")
    write(tmp_path, {"repo/.git/info/exclude": "mine.py", "other/mine.py": ""})
    assert found(tmp_path, "other") == ["other/a.py"]


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        (".", ["a.py", "n.ipynb", ".github/job.py"]),
        ("env/lib/pkg", ["env/lib/pkg/__init__.py", "env/lib/pkg/build/b.py"]),
        ("env", ["env/lib/pkg/__init__.py"]),
        ("build", ["build/b.py"]),
        ("out", ["out/c.py"]),
        ("vendor", ["vendor/v.py"]),
        ("vendor/v.py", ["vendor/v.py"]),
    ],
)
def test_what_is_left_out_counts_when_it_is_named(tmp_path, named, expected):
    names = "a.py n.ipynb notes.txt .#a.py .github/job.py build/b.py out/c.py vendor/v.py"
    names += " node_modules/m.py .ipynb_checkpoints/n.ipynb conda/conda-meta/x conda/c.py"
    names += " env/pyvenv.cfg env/lib/pkg/__init__.py env/lib/pkg/build/b.py"
    write(tmp_path, dict.fromkeys(names.split(), ""))
    write(tmp_path, {".gitignore": "build/\nout/*", "env/.gitignore": "*"})
    write(tmp_path, {"burnish.toml": 'exclude = ["vendor/**"]'})
    assert set(expected) <= set(found(tmp_path, named))
    if named == ".":
        assert found(tmp_path, named) == expected
    else:
        assert found(tmp_path, named, force_exclude=True) == []


def test_links_give_no_loop_and_no_file_twice(tmp_path):
    write(tmp_path, {"src/real.py": ""})
    (tmp_path / "src/up").symlink_to("..")
    (tmp_path / "src/up.py").symlink_to("..")
    (tmp_path / "src/alias.py").symlink_to("real.py")
    assert found(tmp_path, ".", "src", "src/real.py") == ["src/real.py"]


def test_an_ignore_file_that_is_a_pipe_does_not_block(tmp_path, monkeypatch):
    write(tmp_path, {"a.py": ""})
    os.mkfifo(tmp_path / ".gitignore")
    os.mkfifo(tmp_path / "burnish.toml")
    monkeypatch.chdir(tmp_path)
    assert python_files([Path()]) == [Path("a.py")]
