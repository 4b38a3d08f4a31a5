"""Which files may be recorded or used as context."""

import time
from pathlib import Path

import pytest

from burnish.feedback.record import Record
from burnish.project.privacy import Exclusions, may_record
from burnish.prompt.context import Piece
from burnish_lsp.outcomes.recorder import Recorder
from tests.lsp.client import Editor
from tests.score.project import CLEAN, burnish_score, git, write
from tests.store.samples import stored


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    write(tmp_path / "repo", {"a.py": CLEAN, "pay.py": CLEAN, "keys/b.py": CLEAN})
    git(tmp_path / "repo", "init", "-q")
    return tmp_path / "repo"


def allowed(repo, *globs):
    files = [*repo.glob("*.py"), *repo.glob("[!.]*/*.py")]
    exclusions = Exclusions(globs, [repo])
    return sorted(it.relative_to(repo).as_posix() for it in files if may_record(it, exclusions))


@pytest.mark.parametrize(
    "files",
    [
        {"repo/.gitignore": "pay.py"},
        {"repo/.git/info/exclude": "pay.py"},
        {"config/git/ignore": "pay.py"},
        {"gitconfig": "[core]\nexcludesFile = {top}/mine", "mine": "pay.py"},
        {"repo/burnish.toml": 'exclude = ["pay.py"]'},
    ],
    ids=lambda files: next(iter(files)),
)
def test_each_list_takes_effect_at_once(repo, files):
    assert allowed(repo) == ["a.py", "keys/b.py", "pay.py"]
    top = repo.parent.as_posix()
    write(repo.parent, {name: text.format(top=top) for name, text in files.items()})
    assert allowed(repo) == ["a.py", "keys/b.py"]


def test_nearer_settings_do_not_lift_an_exclusion(repo):
    write(repo, {"burnish.toml": 'exclude = ["keys/b.py"]', "keys/burnish.toml": "fail-under = 5"})
    assert allowed(repo) == ["a.py", "pay.py"]


@pytest.mark.parametrize("by_git", [True, False])
def test_a_link_is_as_private_as_what_it_leads_to(repo, by_git):
    (repo / "link.py").symlink_to("keys/b.py")
    (repo / "further.py").symlink_to("link.py")
    (repo / "folder").symlink_to("keys")
    (repo / "harmless.py").symlink_to("a.py")
    write(repo, {".gitignore": "keys/" if by_git else ""})
    assert allowed(repo, *([] if by_git else ["keys/"])) == ["a.py", "harmless.py", "pay.py"]


@pytest.mark.parametrize("glob", ["./pay.py", "{repo}/pay.py", ".\\pay.py", "/pay.py", "pay.py "])
def test_a_path_excludes_its_file_however_it_is_written(repo, glob):
    assert allowed(repo, glob.format(repo=repo)) == ["a.py", "keys/b.py"]


@pytest.mark.slow
def test_an_exclusion_that_matches_nothing_is_named_in_the_editor(repo):
    exclude = ["[", "./pay.py", "/payy.py"]
    with Editor(repo, {"suggestions": {"enabled": False, "exclude": exclude}}) as editor:
        editor.until(lambda: len(editor.received("window/showMessage")) == 2)
        told = [it["message"].split("`")[1] for it in editor.received("window/showMessage")]
    assert told == ["[", "/payy.py"]


@pytest.mark.slow
def test_an_exclusion_that_can_match_nothing_is_named_by_score(repo):
    write(repo, {"burnish.toml": 'exclude = ["["]'})
    assert "`[`" in burnish_score(repo).stderr


def offer(recorder, file, **fields):
    record = Record(
        "one", time.time() - 1, str(file), "x = ", "\n", "f(1)", "unseen", None, **fields
    )
    recorder.offered("uri", record)
    recorder.changed("uri", "x = \n", "x = f(1)\n")
    recorder.accepted("one")


@pytest.mark.parametrize("by_git", [True, False])
def test_a_place_is_no_longer_followed_once_its_file_is_excluded(repo, by_git):
    globs, warnings = [], []
    recorder = Recorder(warnings.append, lambda: Exclusions(tuple(globs), [repo]))
    offer(recorder, repo / "pay.py")
    recorder.flush()
    if by_git:
        write(repo, {".gitignore": "pay.py"})
    else:
        globs.append("/pay.py")
    recorder.changed("uri", "x = f(1)\n", "x = f(12)\n")
    recorder.flush()
    assert ([record.kept for record in stored()], warnings) == (["f(1)"], [])


def test_a_piece_is_not_stored_if_its_file_is_excluded_meanwhile(repo):
    recorder = Recorder(pytest.fail)
    pieces = (Piece("pay.py", "fee = 1"), Piece("b.py", "b = 1"))
    sources = ((str(repo / "pay.py"),), (str(repo / "keys" / "b.py"),))
    offer(recorder, repo / "a.py", pieces=pieces, piece_sources=sources)
    write(repo, {".gitignore": "pay.py"})
    recorder.flush()
    [record] = stored()
    assert [Path(file).name for (file,) in record.piece_sources] == ["b.py"]
    assert record.pieces == pieces[1:]
