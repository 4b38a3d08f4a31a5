import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.errors import BurnishError
from burnish.project.discovery import is_excluded
from burnish.project.settings import settings_for
from burnish.project.settings_edit import ignore_rule
from burnish.quality.model.options import Options
from burnish.quality.rules.catalogue import find_rule
from tests.score.project import burnish_score, write

EVAL = find_rule("S307").id
TUNED = """\
exclude = ["generated/", "./scratch.py", "*_pb2.py"]
ignore = ["F401"]
fail-under = 80

[severities]
S307 = "low"

[thresholds]
function-lines = 70

[[overrides]]
paths = ["legacy/"]
enable = ["unused-import"]
thresholds = { complexity = 30 }
"""


@pytest.mark.parametrize(
    "text", [TUNED, "\ufeff" + TUNED, TUNED.replace("\n", "\r\n\r\n"), TUNED.replace("n-l", "n_l")]
)
def test_options_follow_the_path(tmp_path, text):
    write(tmp_path, {"burnish.toml": text})
    settings = settings_for(tmp_path / "legacy/deep/a.py")
    usual, legacy = (settings.options_for(tmp_path / p) for p in ("a.py", "legacy/deep/a.py"))
    assert (settings.root, settings.fail_under) == (tmp_path, 80)
    assert (usual.ignore, legacy.ignore) == ({"unused-import"}, set())
    assert usual.severities == legacy.severities == ((EVAL, "low"),)
    assert (usual.thresholds.complexity, legacy.thresholds.complexity) == (12, 30)
    assert legacy.thresholds.function_lines == 70
    paths = ["x/generated/a.py", "scratch.py", "x/scratch.py", "x/a_pb2.py", "generated.py"]
    assert [is_excluded(tmp_path / p, [tmp_path]) for p in paths] == [
        True,
        True,
        False,
        True,
        False,
    ]


def test_the_nearest_settings_count_and_other_tools_files_do_not(tmp_path):
    write(
        tmp_path,
        {
            "pyproject.toml": "[tool.burnish]\nfail-under = 10",
            "plain/pyproject.toml": '[project]\ndependencies = ["burnish==1"]',
            "template/pyproject.toml": "{% if cookiecutter.ruff %}",
            "own/pyproject.toml": "[tool.burnish]\nfail-under = 20",
            "own/burnish.toml": "[tool.burnish]\nfail-under = 30",
        },
    )
    found = [settings_for(tmp_path / f / "a.py").fail_under for f in ("plain", "template", "own")]
    assert found == [10, 10, 30]


def test_a_changed_file_is_noticed(tmp_path):
    assert settings_for(tmp_path).options_for(tmp_path / "a.py") == Options()
    for lowest in (10, 20):
        write(tmp_path, {"burnish.toml": f"fail-under = {lowest}"})
        assert settings_for(tmp_path).fail_under == lowest


def test_folders_above_the_project_are_no_part_of_a_name(tmp_path):
    write(tmp_path, {"tests/app/pyproject.toml": ""})
    file = tmp_path / "tests/app/src/../lib/a.py"
    assert settings_for(file).name_of(file) == "lib/a.py"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exlude = []", "Did you mean 'exclude'?"),
        ('ignore = ["unused-imprt"]', "Did you mean 'unused-import'?"),
        ("[thresholds]\ncomplexty = 3", "Did you mean 'complexity'?"),
        ('[severities]\nF401 = "hihg"', "Did you mean 'high'?"),
        ('[[overrides]]\npath = ["a"]', "Did you mean 'paths'?"),
        ('[[overrides]]\nignore = ["F401"]', "has no paths"),
        ('[overrides]\npaths = ["a"]', "double brackets"),
        ("[thresholds]\nnesting = true", "whole number"),
        ('exclude = "build"', "list of strings"),
        ("fail-under = nan", "from 0 to 100"),
        ("\n\nignore = = 1", "line 3"),
        ("ignore = []".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, words):
    write(tmp_path, {"burnish.toml": text})
    with pytest.raises(BurnishError) as caught:
        settings_for(tmp_path)
    assert words in str(caught.value)
    assert str(tmp_path / "burnish.toml") in str(caught.value)


KEYS = st.sampled_from(
    ["exclude", "ignore", "overrides", "paths", "severities", "thresholds", "nesting", "tool"]
)
VALUES = st.recursive(
    st.sampled_from(["1", "true", "2020-01-01", '""', '"["', '"!"', '"F401"', '"a\\\\"', '"/"']),
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda items: f"[{', '.join(items)}]")
        | st.tuples(KEYS, inner).map(lambda pair: "{{{} = {}}}".format(*pair))
    ),
    max_leaves=4,
)


@pytest.mark.slow
@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_table_gives_options_or_a_message(tmp_path_factory, table):
    folder = tmp_path_factory.mktemp("fuzz")
    write(folder, {"burnish.toml": "\n".join(f"{key} = {value}" for key, value in table.items())})
    try:
        assert isinstance(settings_for(folder).options_for(folder / "a.py"), Options)
    except BurnishError as error:
        assert "burnish.toml" in str(error)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("burnish.toml", '# Why.\r\nignore = [\r\n  "F401", # kept\r\n]\r\n'),
        ("burnish.toml", "\ufeff# Why.\n[thresholds]\nnesting = 3\n"),
        ("pyproject.toml", "# Why.\n[tool.burnish.thresholds]\nnesting = 3\n[tool.other]\na = 1\n"),
        ("pyproject.toml", "# Why.\n[tool.burnish]\n[a]\n[tool.burnish.thresholds]\nnesting = 3\n"),
        ("pyproject.toml", "# Why.\n[tool]\nburnish.fail-under = 3\n"),
        ("pyproject.toml", "# Why.\r\n[project]\r\nname = 'a'"),
        ("pyproject.toml", "# Why.\n[tool.black]\n"),
        (
            "burnish.toml",
            '# Why.\nignore = ["S307"]\n[[overrides]]\npaths = ["src"]\nenable = ["S307"]',
        ),
    ],
)
def test_turning_a_rule_off_changes_nothing_else(tmp_path, name, text):
    write(tmp_path, {name: text})
    module = tmp_path / "src/a.py"
    before = settings_for(module).options_for(module)
    edit = ignore_rule(module, EVAL)
    after = edit.after
    assert edit.file == tmp_path / name
    assert after.startswith("# Why.")
    assert after.count("\r\n") == (after.count("\n") if "\r" in text else 0)
    write(tmp_path, {name: after})
    options = settings_for(module).options_for(module)
    assert (options.ignore, options.thresholds) == (before.ignore | {EVAL}, before.thresholds)
    assert ignore_rule(module, EVAL).after == after


def test_a_project_without_settings_gets_them_at_its_top(tmp_path):
    write(tmp_path, {"setup.py": ""})
    edit = ignore_rule(tmp_path / "src/a.py", EVAL)
    assert (edit.file, tomllib.loads(edit.after)) == (tmp_path / "burnish.toml", {"ignore": [EVAL]})


@pytest.mark.parametrize("text", ["[project", "tool = {black = 1}", "tool = 3"])
def test_a_pyproject_that_cannot_take_the_table_is_named(tmp_path, text):
    write(tmp_path, {"pyproject.toml": text})
    with pytest.raises(BurnishError, match=r"pyproject\.toml"):
        ignore_rule(tmp_path / "a.py", EVAL)


@pytest.mark.slow
def test_a_table_that_burnish_toml_hides_is_named(tmp_path):
    write(tmp_path, {"pyproject.toml": "[tool.burnish]\n", "burnish.toml": "", "a.py": ""})
    assert "pyproject.toml is not read" in burnish_score(tmp_path).stderr


def test_in_a_repository_of_several_projects_the_outermost_takes_the_table(tmp_path):
    write(tmp_path, {".git/HEAD": "", "pyproject.toml": "", "service/pyproject.toml": ""})
    assert ignore_rule(tmp_path / "service/a.py", EVAL).file == tmp_path / "pyproject.toml"
