"""The editor's findings follow the other files of the project."""

import random
from functools import partial

import pytest

from burnish.project.batches import Effort
from burnish.project.scoring import score_paths
from tests.score.conftest import without_workers  # noqa: F401
from tests.score.project import write

pytestmark = pytest.mark.slow

WATCHES = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
JOBS = "from app import inputs\n\n\ndef run(text):\n    return eval(text), eval(inputs.read())\n"
TEXTS = [
    "def read():\n    return '1'\n",
    "from flask import request\n\n\ndef read():\n    return request.args['x']\n",
    "def read(name):\n    return name\n",
    "from app.jobs import run\n\nrun('1')\n",
    "from app.jobs import run\n\n\ndef view(request):\n    return run(request.GET['x'])\n",
    "from app.jobs import run, stop\n\nrun(stop, 1)\n",
]
NAMES = ["app/inputs.py", "app/views.py", "web/main.py"]


def shown(diagnostics):
    return [
        (it["code"], it["range"]["start"]["line"] + 1, it["message"], _steps(it))
        for it in diagnostics
    ]


def shows(editor, wanted):
    return all(shown(editor.diagnostics.get(uri, ())) == it for uri, it in wanted.items())


def _steps(diagnostic):
    places = (it["location"] for it in diagnostic.get("relatedInformation", ()))
    return [(it["uri"].rpartition("/")[2], it["range"]["start"]["line"] + 1) for it in places]


def fresh(folder, files):
    """What a run without the cache finds in a copy that has the buffers' texts."""
    write(folder, files)
    return {
        scored.path.relative_to(folder).as_posix(): [
            (
                it.rule,
                it.line,
                it.message,
                [(scored.path_of(s).rpartition("/")[2], s.line) for s in it.flow],
            )
            for it in scored.report.findings
        ]
        for scored in score_paths([folder], Effort(cache=False))
    }


@pytest.mark.usefixtures("without_workers")
@pytest.mark.parametrize(("seed", "capabilities"), [(1, WATCHES), (2, {})])
def test_after_edits_renames_and_deletions_it_shows_what_a_fresh_run_finds(
    start, tmp_path, seed, capabilities
):
    root, choose = tmp_path / "project", random.Random(seed)
    disk = {"app/__init__.py": "", "web/__init__.py": "", "app/jobs.py": JOBS, NAMES[0]: TEXTS[0]}
    write(root, disk)
    editor, buffers, outcomes = start(root, capabilities=capabilities), {"app/jobs.py": JOBS}, set()
    editor.open((root / "app/jobs.py").as_uri(), JOBS)
    for turn in range(12):
        name, other, text = *choose.sample(NAMES, 2), choose.choice(TEXTS)
        uri, action = (
            (root / name).as_uri(),
            choose.choice(["type", "type", "write", "move", "drop"]),
        )
        if action == "type":
            (editor.change if name in buffers else editor.open)(uri, text)
            buffers[name] = text
        elif name in buffers:
            editor.close(uri)
            del buffers[name]
        elif action == "write" or name not in disk:
            disk[name] = text
            write(root, {name: text})
        elif action == "move":
            disk[other] = disk.pop(name)
            (root / name).replace(root / other)
        else:
            del disk[name]
            (root / name).unlink()
        if capabilities:
            editor.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": uri, "type": 2}]})
        found = fresh(tmp_path / str(turn), disk | buffers)
        wanted = {(root / it).as_uri(): found[it] for it in buffers}
        editor.until(partial(shows, editor, wanted))
        outcomes.add(repr(found["app/jobs.py"]))
    assert len(outcomes) > 2
    assert "Traceback" not in editor.log
