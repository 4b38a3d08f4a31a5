"""Editor settings and project files apply while the server runs."""

import time

import pytest

from burnish_lsp.transport.settings import EditorSettings, updated
from tests.lsp.samples import UNUSED_IMPORT, WEAK, places, rule_of, titles

pytestmark = pytest.mark.slow

MESSAGE = "window/showMessage"


def test_a_section_is_laid_over_the_settings():
    first, _ = updated(EditorSettings(), {"suggestions": {"enabled": False, "exclude": ["*.env"]}})
    second, problems = updated(first, {"server.url": "http://h", "path": "x", "lenses": []})
    assert problems == []
    assert second == EditorSettings(
        suggestions_enabled=False, suggestions_exclude=("*.env",), server_url="http://h"
    )
    assert updated(second, {"suggestions": None, "server": {"url": None}})[0] == EditorSettings()


@pytest.mark.parametrize(
    ("section", "problem"),
    [
        ({"lenses": {"enabled": "no"}}, 'burnish.lenses.enabled must be true or false, not "no"'),
        ({"suggestions": {"exclude": "*.py"}}, "must be a list of strings"),
        ({"suggestions": {"exclude": [1]}}, "must be a list of strings"),
        ({"model": {"name": "x"}}, "burnish.model must be a string"),
        ({"server": {"token": ["secret"]}}, "must be a string, not what it is"),
        ({"diagnostics": {"changedonly": True}}, "Did you mean burnish.diagnostics.changedOnly?"),
        ({"suggestions": False}, "burnish.suggestions"),
        ("on", "must be an object"),
    ],
)
def test_a_bad_setting_is_named_and_changes_nothing(section, problem):
    settings, (message,) = updated(EditorSettings(), section)
    assert settings == EditorSettings()
    assert problem in message


def test_editor_settings_apply_at_once(start, uri):
    editor = start(capabilities={"workspace": {"configuration": True}})
    editor.open(uri, WEAK)
    editor.until(lambda: editor.diagnostics.get(uri))
    for _ in range(2):
        editor.configure({"diagnostics": {"enabled": False}, "lenses": {"enabled": 0}})
    editor.until(lambda: editor.diagnostics[uri] == [])
    assert len(titles(editor, uri)) == 2
    assert len(editor.received(MESSAGE)) == 1

    section = {"diagnostics": {"enabled": True}, "lenses": {"enabled": False}}
    editor.answers["workspace/configuration"] = [section]
    editor.notify("workspace/didChangeConfiguration", {"settings": None})
    editor.until(lambda: editor.diagnostics[uri])
    assert titles(editor, uri) == []


def test_a_projects_file_applies_at_once_and_a_bad_one_gives_one_message(start, tmp_path):
    (tmp_path / "src" / "deep").mkdir(parents=True)
    editor = start(tmp_path)
    uris = [(tmp_path / name).as_uri() for name in ("a.py", "src/deep/b.py")] + ["untitled:c"]
    for uri in uris:
        editor.open(uri, UNUSED_IMPORT + WEAK)
    assert [editor.settled(uri)["findings"] for uri in uris] == [2, 2, 2]

    def wait_for(count):
        editor.until(lambda: all(len(editor.diagnostics[uri]) == count for uri in uris))

    file = tmp_path / "pyproject.toml"
    file.write_text(f'[tool.burnish]\nignore = ["{rule_of(WEAK)}"]\n')
    wait_for(1)

    file.write_text("[tool.burnish]\nignroe = []\n")
    editor.until(lambda: editor.received(MESSAGE))
    for uri in uris:
        editor.change(uri, "\n" + UNUSED_IMPORT + WEAK)
    assert [editor.settled(uri)["findings"] for uri in uris] == [1, 1, 1]
    (message,) = editor.received(MESSAGE)
    assert "ignroe" in message["message"]
    assert str(file) in message["message"]

    file.unlink()
    wait_for(2)


def test_a_folder_that_is_deleted_and_brought_back_is_still_watched(start, tmp_path):
    (tmp_path / "pkg").mkdir()
    editor = start(tmp_path)
    uri = editor.open((tmp_path / "pkg" / "a.py").as_uri(), WEAK)
    editor.settled(uri)
    (tmp_path / "pkg").rmdir()
    (tmp_path / "pkg").mkdir()
    time.sleep(1.5)  # so that only a new watch can notice what follows
    (tmp_path / "pkg" / "burnish.toml").write_text('ignore = ["S307"]')
    editor.until(lambda: editor.scores[uri]["score"] == 100)


def test_each_root_has_its_own_settings(start, tmp_path):
    roots = [tmp_path / "strict", tmp_path / "lax"]
    for root, text in zip(roots, ['exclude = ["made/"]', 'ignore = ["S307"]'], strict=True):
        root.mkdir()
        (root / "burnish.toml").write_text(text)
    editor = start(roots)
    names = ["strict/a.py", "lax/a.py", "strict/made/a.py"]
    strict, lax, excluded = (editor.open((tmp_path / name).as_uri(), WEAK) for name in names)
    assert [editor.settled(uri)["score"] for uri in (strict, lax, excluded)] == [67, 100, None]
    assert "exclude" in editor.scores[excluded]["error"]
    assert (editor.diagnostics[excluded], titles(editor, excluded)) == ([], [])


def test_hide_ruff_hides_only_what_ruff_draws_in_that_project(start, tmp_path):
    unused, evaluation = (rule_of(UNUSED_IMPORT), 0), (rule_of(WEAK), 2)
    ruff = tmp_path / "ruff.toml"
    ruff.write_text('fix = true\nlint.select = ["F"]')
    editor = start(tmp_path, {"diagnostics": {"hideRuff": True}})
    uri = editor.open((tmp_path / "app.py").as_uri(), UNUSED_IMPORT + WEAK)

    def wait_for(*expected):
        editor.until(lambda: places(editor.diagnostics[uri]) == list(expected))

    assert editor.settled(uri)["findings"] == 2
    assert places(editor.diagnostics[uri]) == [evaluation]
    ruff.write_text('lint.select = ["F", "S"]\nlint.per-file-ignores = {"app.py" = ["F401"]}')
    wait_for()  # What ruff is told to ignore is off here too.
    ruff.write_text('lint.select = ["F", "S"]\nexclude = ["app.py"]')
    wait_for(unused, evaluation)
    ruff.write_text('lint.select = ["F", "S"]')
    wait_for()
    editor.configure({"diagnostics": {"ruff": {"ignore": ["S307"]}}})
    wait_for(evaluation)
    ruff.write_text("not toml")
    wait_for(unused, evaluation)
    assert editor.received(MESSAGE) == []
