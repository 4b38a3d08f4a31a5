"""What is compared with the last commit: lenses, `burnish/score` and `changedOnly`."""

import pytest

from tests.lsp.client import edit
from tests.lsp.samples import CLEAN, PULLS, WEAK, places, rule_of, titles

pytestmark = pytest.mark.slow

SOUND = "def load(text):\n    return int(text)\n"


def test_lenses_show_the_change_and_follow_commits(start, commit, tmp_path):
    uri = commit("app.py", SOUND + CLEAN)
    editor = start(tmp_path, capabilities=PULLS)
    editor.open(uri, WEAK + CLEAN)
    assert editor.settled(uri)["change"] == -33
    assert titles(editor, uri) == [
        (0, "File score 67 · -33 since the last commit · 1 finding"),
        (0, "Score 67 · -33 since the last commit · 1 finding"),
        (2, "Score 100"),
    ]

    commit("app.py", WEAK + CLEAN)
    editor.until(lambda: editor.received("workspace/codeLens/refresh"))
    assert titles(editor, uri)[1] == (0, "Score 67 · 1 finding")
    editor.change(uri, SOUND + CLEAN)
    assert titles(editor, uri)[1] == (0, "Score 100 · +33 since the last commit")

    commit.git("checkout", "--detach", "HEAD~")
    editor.until(lambda: editor.scores[uri]["change"] == 0)


def test_commits_are_followed_in_a_linked_work_tree(start, commit, tmp_path):
    commit("app.py", SOUND)
    tree = tmp_path / "tree"
    commit.git("worktree", "add", "-b", "feature/deep", str(tree))
    editor = start()
    uri = editor.open((tree / "app.py").as_uri(), WEAK)
    assert editor.settled(uri)["change"] == -33
    (tree / "app.py").write_text(WEAK)
    commit.git("-C", str(tree), "commit", "--no-gpg-sign", "-am", "Weaken")
    editor.until(lambda: editor.scores[uri]["change"] == 0)


def test_changed_only_shows_what_the_change_brought(start, commit, tmp_path):
    old = "import json\n" + WEAK + "def parse(text):\n    return json.loads(text)\n"
    uri = commit("app.py", old)
    editor = start(tmp_path, {"diagnostics": {"changedOnly": True}})
    editor.open(uri, old.replace("\n", "\r\n"))
    assert editor.settled(uri)["findings"] == 1
    assert [p["diagnostics"] for p in editor.received("textDocument/publishDiagnostics")] == [[]]

    editor.change(uri, edit("eval", 4, 11, 4, 21), edit("\r\n", 1, 0))
    editor.settled(uri)
    assert places(editor.diagnostics[uri]) == [(rule_of("import os\n"), 0), (rule_of(WEAK), 5)]

    new = editor.open((tmp_path / "new.py").as_uri(), WEAK)
    assert editor.settled(new)["change"] is None
    assert len(editor.diagnostics[new]) == 1


def test_a_folder_that_a_checkout_removes_and_restores_is_watched_again(start, commit, tmp_path):
    commit("first.py", CLEAN)
    folder = tmp_path / "package"
    folder.mkdir()
    uri = commit("package/app.py", SOUND)
    editor = start(tmp_path)
    editor.open(uri, WEAK)
    assert editor.settled(uri)["change"] == -33
    commit.git("checkout", "--detach", "HEAD~")
    editor.until(lambda: editor.scores[uri]["change"] is None)
    commit.git("checkout", "-")
    editor.until(lambda: editor.scores[uri]["change"] == -33)
    (folder / "burnish.toml").write_text(f'ignore = ["{rule_of(WEAK)}"]')
    editor.until(lambda: editor.scores[uri]["score"] == 100)
    editor.close(uri)
    editor.quit()
    assert "Traceback" not in editor.log
