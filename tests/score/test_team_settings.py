"""`extend`, ruff's ignores, and suppressions that do nothing."""

import json
import subprocess

import pytest

from burnish.errors import BurnishError
from burnish.project.discovery import python_files
from burnish.project.settings import settings_for
from burnish.quality import score
from burnish.quality.model.options import Options
from burnish.quality.tools.ruff import RUFF
from tests.score.project import CLEAN, WEAK, burnish, write

pytestmark = pytest.mark.usefixtures("without_workers")

ROOT = """\
exclude = ["*_pb2.py", "/api/gen/"]
fail-under = 80
ignore = ["F401"]
[[overrides]]
paths = ["api/"]
thresholds = { nesting = 9, complexity = 30 }
"""
TREE = {
    ".git/HEAD": "",
    "burnish.toml": ROOT,
    "api/a.py": WEAK,
    "api/a_pb2.py": CLEAN,
    "api/gen/b.py": CLEAN,
}


def test_a_file_that_extends_another_keeps_all_of_it(tmp_path):
    own = 'extend = "../burnish.toml"\nenable = ["F401"]\n[thresholds]\ncomplexity = 20'
    write(tmp_path, TREE | {"api/burnish.toml": own})
    file = tmp_path / "api/a.py"
    settings = settings_for(file)
    options = settings.options_for(file)
    assert (settings.name_of(file), options.ignore) == ("api/a.py", set())
    assert (options.thresholds.nesting, options.thresholds.complexity) == (9, 20)
    assert python_files([tmp_path]) == python_files([tmp_path / "api"]) == [file]
    done = burnish(tmp_path, "score")
    assert (done.returncode, done.stderr) == (1, "burnish: api/a.py scores 67, under 80.\n")


def test_the_paths_of_a_shared_file_count_from_the_file_that_uses_it(tmp_path):
    write(tmp_path, TREE | {"team/base.toml": ROOT, "burnish.toml": "extend = 'team\\base.toml'"})
    [file] = python_files([tmp_path])
    assert settings_for(file).options_for(file).thresholds.nesting == 9


def test_a_file_that_drops_its_parents_terms_is_named_unless_that_is_meant(tmp_path):
    write(tmp_path, TREE | {"api/burnish.toml": "ignore = []"})
    said = burnish(tmp_path, "score").stderr
    assert "drops `exclude` and `fail-under`" in said and 'extend = "../burnish.toml"' in said
    write(tmp_path, {"api/burnish.toml": "extend = false"})
    assert burnish(tmp_path, "score").stderr == ""


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ('"none.toml"', "is no file"),
        ('"b.toml"', "leads back"),
        ('"pyproject.toml"', "no .tool"),
        ("true", "Write a path"),
    ],
)
def test_a_bad_extend_is_named(tmp_path, value, words):
    write(
        tmp_path,
        {
            "burnish.toml": f"extend = {value}",
            "b.toml": 'extend = "burnish.toml"',
            "pyproject.toml": "",
        },
    )
    with pytest.raises(BurnishError, match=words):
        settings_for(tmp_path)


FILES = ["a.py", "tests/a.py", "tests/deep/b.py", "src/tests/c.py", "src/__init__.py", "own/d.py"]


@pytest.mark.parametrize(
    "lint",
    [
        'ignore = ["S307"]',
        'ignore = ["SIM", "S1"]',
        'ignore = ["S"]',
        'ignore = ["S3"]\nextend-select = ["S30", "S307"]',
        'per-file-ignores = { "tests/*" = ["S"], "__init__.py" = ["S307"] }',
        'per-file-ignores = { "**/{tests,docs}/*" = ["ALL"] }',
        'extend-per-file-ignores = { "!src/**.py" = ["S3"] }',
    ],
)
def test_a_rule_is_off_where_ruff_itself_has_it_off(tmp_path, lint):
    settings = {
        "pyproject.toml": f'[tool.ruff.lint]\nselect = ["ALL"]\n{lint}',
        "tests/deep/ruff.toml": 'extend = "../../pyproject.toml"',
        "own/ruff.toml": 'lint.select = ["S"]',
    }
    write(tmp_path, dict.fromkeys(FILES, WEAK) | settings)
    command = [RUFF.find_program(), "check", "--no-cache", "--output-format=json"]
    reported = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True).stdout)
    files = [tmp_path / name for name in FILES]
    on = {
        str(it) for it in files if "code-injection" not in settings_for(it).options_for(it).ignore
    }
    assert on == {it["filename"] for it in reported if it["code"] == "S307"}


def test_enable_outranks_ruff_and_the_reward_reads_neither(tmp_path, monkeypatch):
    write(tmp_path, {"a.py": WEAK, "ruff.toml": 'ignore = ["S307"]'})
    monkeypatch.chdir(tmp_path)
    assert score(WEAK, "a.py").findings
    assert burnish(tmp_path, "score", "--fail-on", "high").returncode == 0
    write(tmp_path, {"burnish.toml": 'enable = ["code-injection"]'})
    assert burnish(tmp_path, "score", "--fail-on", "high").returncode == 1


@pytest.mark.parametrize(
    ("comment", "words"),
    [
        ("burnish: ignore[code-injection] The text is ours.", None),
        ("burnish: ignore[S307#1]", None),
        ("burnish: ignore[S307, weak-hash]", None),  # The settings turn the second off.
        ("noqa: E501, F401, line-too-long", None),
        ("burnish reads this", None),
        ("burnish: ignore[code-injecton]", "Did you mean 'code-injection'?"),
        ("noqa: code-injecton", "Did you mean 'code-injection'?"),
        ("burnish: ingore[code-injection]", "silences nothing"),
        ("burnish ignore[code-injection]", "silences nothing"),
        ("burnish: ignore[S307, F401]", "no `unused-import` finding"),
        ("burnish: ignore[S307#2]", "no `code-injection` finding"),
    ],
)
def test_a_misspelt_or_unused_suppression_is_a_finding(comment, words):
    source = WEAK.replace("(text)\n", f"(text)  # {comment}\n")
    findings = score(source, options=Options(ignore=frozenset({"weak-hash"}))).findings
    said = [
        (it.line, it.column, words in it.message)
        for it in findings
        if it.rule == "unused-suppression"
    ]
    assert said == ([(2, 24, True)] if words else [])
