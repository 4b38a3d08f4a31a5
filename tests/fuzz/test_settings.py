"""Damaged settings, a project's or an editor's, give values of the right kind or a message."""

from dataclasses import fields

from hypothesis import given

from burnish.errors import BurnishError
from burnish.project.settings import settings_for
from burnish.project.settings_edit import ignore_rule
from burnish_lsp.transport.settings import EditorSettings, updated
from tests.fuzz.damage import altered, as_toml, briefly, damaged, however_saved

PROJECT = {
    "exclude": ["build/", "*_pb2.py"],
    "ignore": ["naive-datetime"],
    "fail-under": 70,
    "severities": {"unused-import": "info"},
    "thresholds": {"complexity": 20},
    "overrides": [{"paths": ["old/"], "enable": ["naive-datetime"], "ignore": ["F401"]}],
}
EDITOR = {
    "model": "smollm2-135m",
    "server": {"url": "", "token": "a-secret"},
    "suggestions": {"enabled": False, "exclude": ["secrets/**"]},
    "diagnostics": {"hideRuff": True, "ruff": {"select": ["E"]}},
}


def read(folder, data):
    (folder / "burnish.toml").write_bytes(data)
    settings, file = settings_for(folder), folder / "old" / "a.py"
    return (
        settings.fail_under,
        settings.exclude.cover(file.relative_to(settings.root)),
        settings.options_for(file),
    )


@however_saved
def test_they_read_the_same_however_they_were_saved(tmp_path, saved):
    threshold, excluded, options = read(tmp_path, saved(as_toml(PROJECT)))
    assert (threshold, excluded, options.ignore) == (70, False, {"unused-import"})
    assert options.thresholds.complexity == 20


@briefly
@given(data=damaged(PROJECT, as_toml))
def test_a_damaged_file_is_named_or_can_have_a_rule_turned_off(tmp_path, data):
    try:
        before = read(tmp_path, data)
    except BurnishError as error:
        assert "burnish.toml" in str(error) and str(error).isprintable()
        return
    text = ignore_rule(tmp_path / "a.py", "code-injection").after
    after = read(tmp_path, text.encode())
    assert after[:2] == before[:2]
    assert after[2].ignore == before[2].ignore | {"code-injection"}


@briefly
@given(altered(EDITOR))
def test_an_editors_settings_keep_their_types(section):
    settings, problems = updated(EditorSettings(), section)
    assert all(type(getattr(settings, f.name)) is type(f.default) for f in fields(EditorSettings))
    assert "a-secret" not in " ".join(problems)
