import json

import pytest

from burnish_lsp.overview.collect import overview
from tests.score.project import CLEAN, WEAK, burnish, commit, git, write
from tests.score.test_formats import Page

pytestmark = pytest.mark.usefixtures("without_workers")

ODD = 'src/<b>"é.py'


def weak(name, step):
    return f"def {name}(text):\n    print({step})\n    return eval(text)\n\n\n"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The product gets worse while clean tests pile up. The fifth of January is a Monday."""
    folder = tmp_path_factory.mktemp("trend")
    tests = "".join(CLEAN.replace("double", f"test_{n}") for n in range(50))
    history = {
        "2025-01-01": {"src/a.py": WEAK, "gen/b.py": "def ("},
        "2026-01-05": {"src/a.py": WEAK},
        "2026-01-11": {"src/a.py": CLEAN + "\n\n" + weak("calm", 0).replace("eval", "int")},
        "2026-01-12": {"src/a.py": weak("calm", 0) + weak("busy", 0)},
        "2026-01-13": {"src/a.py": weak("calm", 0) + weak("busy", 1)},
        "2026-01-27": {"src/a.py": CLEAN + weak("calm", 0) + weak("busy", 2)},
        "2026-01-28": {ODD: CLEAN + weak("calm", 0) + weak("busy", 3), "tests/a.py": tests},
    }
    write(folder, {"burnish.toml": 'exclude = ["gen"]'})
    with pytest.MonkeyPatch.context() as patch:
        for day, files in history.items():
            patch.setenv("GIT_COMMITTER_DATE", f"{day}T12:00:00Z")
            (folder / "src/a.py").unlink(missing_ok=True)
            write(folder, files | {"day": day})
            commit(folder)
    write(folder, {ODD: "def ("})
    return folder


def test_each_week_is_scored_from_git_with_tests_apart(repository):
    before = git(repository, "status", "--porcelain")
    trend = json.loads(burnish(repository, "trend", "--format", "json").stdout)
    commits = git(repository, "rev-parse", "HEAD~4", "HEAD~2", "HEAD").split()
    points = [(it["commit"], it["score"], it["tests"]) for it in trend["points"]]
    assert points == list(zip(commits, (100, 60, 60), (None, None, 100), strict=True))
    assert trend["points"][-1]["dimensions"]["security"] == 60
    assert trend["hot_spots"][0] == {
        "path": ODD,
        "name": "busy",
        "line": 8,
        "score": 67,
        "changes": 4,
    }
    assert git(repository, "status", "--porcelain") == before
    assert json.loads(burnish(repository, "trend", "--format", "json").stdout) == trend

    assert "Score           100 █▁▁  60" in burnish(repository / "src", "trend").stdout
    page = Page(burnish(repository, "trend", "--every", "month", "--format", "html").stdout)
    assert "2 commits from 2025-01-01 to 2026-01-28" in page.words and ODD in page.words
    assert sum(tag == "polyline" for tag, _ in page.tags) == 6

    [shown] = overview("trend", [repository / "src"])["trends"]
    assert (shown["hotSpots"][0]["uri"], shown["hotSpots"][0]["line"]) == (
        (repository / ODD).as_uri(),
        7,
    )


def test_kept_points_do_not_outlast_the_settings(tmp_path):
    write(tmp_path, {"a.py": WEAK})
    commit(tmp_path)
    assert " 67 ▁  67" in burnish(tmp_path, "trend").stdout
    write(tmp_path, {"burnish.toml": 'ignore = ["S307"]'})
    assert "Score           100" in burnish(tmp_path, "trend").stdout


def test_what_is_missing_is_named(tmp_path):
    assert "needs a git repository" in burnish(tmp_path, "trend").stderr
    git(tmp_path, "init")
    assert "has no commit yet" in burnish(tmp_path, "trend").stderr
    write(tmp_path, {"notes.txt": ""})
    commit(tmp_path)
    assert "no Python files" in burnish(tmp_path, "trend").stderr
    assert "no folder" in burnish(tmp_path, "trend", "notes.txt").stderr


def test_a_projects_score_leaves_its_tests_out(tmp_path):
    write(tmp_path, {"tests/app/setup.py": WEAK, "tests/app/tests/a.py": CLEAN})
    project = json.loads(burnish(tmp_path, "score", "--format", "json").stdout)["project"]
    assert (project["score"], project["tests"]["score"]) == (67, 100)
    assert "Score 100" in burnish(tmp_path, "score", "tests/app/tests").stdout
