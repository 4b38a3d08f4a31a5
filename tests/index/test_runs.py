import pickle

import pytest

from burnish import score
from burnish.index.packing import unpack
from burnish.project.batches import Effort
from burnish.project.roots import Project, project_of
from burnish.project.scoring import score_paths
from tests.score.conftest import without_workers  # noqa: F401
from tests.score.project import write

pytestmark = pytest.mark.usefixtures("without_workers")

RUN = "def run(text):\n    return eval(text)\n"
FIXED = "from jobs import run\n\nrun('1')\n"
OUTSIDE = "from jobs import run\n\n\ndef view(request):\n    return run(request.GET['x'])\n"


def scored(*paths):
    """Each file's findings, and how many files were analysed for that."""
    analysed = [0]
    results = score_paths(paths, Effort(progress=lambda done, total: analysed.append(total - done)))
    found = {it.path.name: [(f.rule, f.severity) for f in it.report.findings] for it in results}
    return found, sum(analysed)


def test_a_file_is_analysed_again_only_if_what_it_takes_from_others_changes(tmp_path):
    write(tmp_path, {"jobs.py": RUN, "views.py": FIXED, "other.py": "print(1)\n"})
    assert scored(tmp_path)[0]["jobs.py"] == [("code-injection", "low")]
    assert scored(tmp_path)[1] == 0
    write(tmp_path, {"views.py": FIXED + "run('2')\n"})
    assert scored(tmp_path)[1] == 1
    write(tmp_path, {"views.py": OUTSIDE})
    found, analysed = scored(tmp_path)
    assert (found["jobs.py"], analysed) == ([("code-injection", "critical")], 2)
    (tmp_path / "views.py").unlink()
    assert scored(tmp_path)[0]["jobs.py"] == [("code-injection", "high")]


def test_one_file_is_scored_within_its_project_less_tests_and_what_is_ignored(tmp_path):
    files = {"setup.py": "", ".gitignore": "build/\n", "jobs.py": RUN, "broken.py": FIXED + "def ("}
    write(tmp_path, files | {"build/views.py": OUTSIDE, "tests/test_jobs.py": OUTSIDE})
    assert scored(tmp_path / "jobs.py")[0] == {"jobs.py": [("code-injection", "low")]}


def test_what_the_project_explains_is_not_reported(tmp_path):
    plugin = "def start():\n    return registry\n"
    logs = "import logging\n\n\nclass Braces(logging.Logger):\n    pass\n"
    user = "import logging\n\nlog = logging.getLogger('app')\nlog.info('packed {}', 1)\n"
    write(tmp_path, {f"plugin{number}.py": plugin for number in range(4)} | {"user.py": user})
    found, _ = scored(tmp_path)
    assert (found["plugin0.py"], found["user.py"]) == (
        [("undefined-name", "medium")],
        [("broken-logging", "medium")],
    )
    write(tmp_path, {"logs.py": logs, "load.py": "def load(module):\n    module.registry = {}\n"})
    assert not any(scored(tmp_path)[0].values())


def test_a_project_is_the_repository_or_else_the_outermost_marked_or_named_folder(tmp_path):
    write(tmp_path, {"a/setup.py": "", "a/b/pyproject.toml": "", "c/d/e/__init__.py": ""})
    assert project_of(tmp_path / "a/b") == Project(tmp_path / "a")
    assert project_of(tmp_path / "c/d/e", [tmp_path / "c"]) == Project(tmp_path / "c")
    assert project_of(tmp_path / "c/d/e") == Project(tmp_path / "c/d", packages_only=True)
    write(tmp_path, {".git/HEAD": ""})
    assert project_of(tmp_path / "a/b") == Project(tmp_path)


@pytest.mark.parametrize(
    "name", ["os\nsystem", "burnish.index.api\nre", "burnish.index.packing\nunpack"]
)
def test_a_tampered_cache_runs_nothing(name):
    with pytest.raises(pickle.UnpicklingError):
        unpack(f"c{name}\n.".encode())


def test_the_penalty_grows_with_complexity():
    def report(paths):
        tests = "".join(f"    if row.a{n}:\n        row.b{n}()\n" for n in range(paths - 1))
        return score(f"def act(row):\n{tests}")

    scores = [report(paths).score for paths in (12, 13, 18, 19, 25, 42, 82)]
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (
            "a.py",
            "def lost(rows, Box):\n    return rows.where(Box.at == None, Box.lost == False)\n",
        ),
        ("a.py", "from app.logs import log\n\nlog.info('packed {}', 1)\n"),
        (
            "a.py",
            "def f(path: str):\n    argv = 'wc -l'.split()\n"
            "    argv.append(path)\n    return argv\n",
        ),
        (
            "test_a.py",
            "import os, random\n\n\ndef test_a(path):\n"
            "    assert (token := random.random())\n    os.chmod(path, 0o777)\n    assert token\n",
        ),
        ("test_a.py", "def test_a(requests_mock):\n    assert requests_mock.called_once\n"),
    ],
)
def test_what_is_usual_with_a_library_or_in_a_test_is_no_finding(path, source):
    assert score(source, path).findings == []


def test_what_does_less_harm_in_its_place_is_low(tmp_path):
    key = "SECRET_KEY = 'k3j9x0q7m2v8b4n6z1c5'\n"
    query = "def move(db, rows):\n    for row in rows:\n        db.execute('SELECT ?', row)\n"
    pairs = "def pairs(table: list[str]):\n    return table.{}()\n"
    grave = {"settings/prod.py": key, "move.py": query, "typo.py": pairs.format("sortt")}
    mild = {"settings/dev.py": key, "migrations/a.py": query, "hint.py": pairs.format("items")}
    write(tmp_path, grave | mild)
    found, _ = scored(tmp_path)
    low = {name for name, [(_, severity)] in found.items() if severity == "low"}
    assert low == {"dev.py", "a.py", "hint.py"}


@pytest.mark.parametrize(
    "source",
    [
        "def year(text: str):\n    text = int(text)\n    return text < 2000\n",
        "def drain(a):\n    for _ in range(len(a)):\n        a.pop(0)\n        print(a)\n",
        "class Key:\n    def __init__(self, names=[]):\n        self.names = names\n",
        "INDEX_KEY = 'shop:ps2_index'\n",
    ],
)
def test_sound_code_that_looks_like_a_fault_is_at_most_low(source):
    assert {it.severity for it in score(source).findings} <= {"low", "info"}


def test_one_possible_none_is_one_finding():
    source = "import re\n\n\ndef parts(text: str):\n    found = re.match('(a)(b)', text)\n"
    [finding] = score(
        source + "    first = found[0]\n    return first, found[1], found[2]\n"
    ).findings
    assert (finding.rule, finding.line) == ("possible-none", 6)
