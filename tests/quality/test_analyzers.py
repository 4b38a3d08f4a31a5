import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import burnish
from burnish import quality_reward
from burnish.quality import score
from burnish.quality.linter import pipeline
from burnish.quality.reward.judge import judge_completions
from burnish.quality.tools import process

WEAK = "import os\nprint(1 + 'a')\n"
FOUND = ["unused-import", "unsupported-operation"]
SCRIPT = f"""
import burnish, psutil
print(*(finding.rule for finding in burnish.score({WEAK!r}).findings))
print(*(child.pid for child in psutil.Process().children()), flush=True)
"""


def rules(source):
    return [finding.rule for finding in score(source).findings]


def running(name):
    process.stop_analyzers()
    others = set(psutil.Process().children())
    assert rules(WEAK) == FOUND
    (child,) = (it for it in set(psutil.Process().children()) - others if it.name() == name)
    return child


@pytest.mark.parametrize("name", ["ruff", "ty"])
def test_an_analyzer_that_was_killed_is_started_again(name):
    running(name).kill()
    assert rules(WEAK) == FOUND


@pytest.mark.parametrize("name", ["ruff", "ty"])
def test_an_analyzer_that_hangs_leaves_one_file_not_judged(name, monkeypatch):
    child = running(name)
    child.suspend()
    os.waitpid(child.pid, os.WUNTRACED)
    with monkeypatch.context() as patch:
        patch.setattr(process, "TIME_LIMIT", 0.1)
        report = score(WEAK)
    assert report.score is None and report.transient
    assert name in report.error or "ruff" in report.error
    assert rules(WEAK) == FOUND


def test_an_analyzer_that_cannot_start_gives_no_score_and_no_reward(monkeypatch):
    monkeypatch.setattr(pipeline, "RUFF", process.Tool("gone", lambda: os.devnull, dict, copies=1))
    report = score("print(7)\n")
    assert report.score is None and report.transient and "gone failed" in report.error
    assert quality_reward([""], ["print(7)\n"]) == [0]
    assert not judge_completions("", "", ["print(7)\n"])[0].judged
    monkeypatch.undo()
    assert quality_reward([""], ["print(7)\n"]) == [1]


def test_threads_get_their_own_results():
    sources = [f"import os\n{chr(10) * n}print(1 + 'a')\n" for n in range(24)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(score, sources)) == [score(source) for source in sources]


def test_no_setting_of_the_user_or_the_project_reaches_the_analyzers(tmp_path):
    settings = {"ruff": '[lint]\nignore = ["F401"]\n', "ty": '[rules]\nall = "ignore"\n'}
    for tool, text in settings.items():
        (tmp_path / tool).mkdir()
        for folder in (tmp_path, tmp_path / tool):
            (folder / f"{tool}.toml").write_text(text)
    variables = {"XDG_CONFIG_HOME": str(tmp_path), "TY_CONFIG_FILE": str(tmp_path / "ty.toml")}
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=os.environ | variables, text=True
    )
    assert output.splitlines()[0].split() == FOUND


def test_the_analyzers_work_from_a_folder_that_they_would_exclude(tmp_path):
    packages = tmp_path / "my café" / ".venv" / "lib" / "site-packages"
    shutil.copytree(burnish.__path__[0], packages / "burnish")
    (packages.parents[1] / ".gitignore").write_text("*\n")
    (packages.parents[2] / ".git").mkdir()
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=packages, text=True)
    assert output.splitlines()[0].split() == FOUND


@pytest.mark.slow
def test_no_analyzer_outlives_a_process_that_is_killed():
    command = [sys.executable, "-c", SCRIPT + "input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        parent.kill()
    assert len(children) == 2
    _, alive = psutil.wait_procs(children, timeout=5)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize(
    ("arguments", "found"), [("", ["unpinned-download"]), (", revision='5d0f2e8'", [])]
)
def test_bandit_sees_a_download_through_an_alias(arguments, found):
    source = f"from transformers import AutoModel as M\nM.from_pretrained('a/b'{arguments})\n"
    assert rules(source) == found


def test_a_huge_file_gets_its_type_errors_too():
    report = score("# " + "x" * process.HUGE_CHARACTERS + "\nLIMIT: int = 'ten'\n")
    assert [finding.rule for finding in report.findings] == ["wrong-type"]
