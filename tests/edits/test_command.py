"""`--diff`, `--unsafe-fixes` and `--verify`, through the command."""

import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from burnish.project.fixing import fix_parts
from burnish.project.notebook import join_cells
from burnish.project.ruff_style import style_for
from burnish.project.trial import Trial
from burnish.quality.edits.subject import EditContext, Subject
from burnish.quality.model.style import Style
from tests.score.project import BURNISH, burnish_score, notebook, write

pytestmark = pytest.mark.slow

PYTHON = shlex.quote(sys.executable)
RAISERS = "".join(f'def {name}():\n    raise Exception("{name}")\n\n\n' for name in "abcdefgh")
# It passes only while `f` raises a plain Exception.
TESTS = "import app\ntry:\n    app.f()\nexcept Exception as e:\n    assert type(e) is Exception\n"


def test_a_diff_changes_nothing_and_applies_as_fix_would(tmp_path):
    files = {
        "my app.py": "# coding: latin-1\r\nimport os\r\nprint('é', open('a').read())".encode(
            "latin-1"
        ),
        "study.ipynb": notebook("import sys\nsys.path", "%time 1\nPath('.')"),
    }
    for name in ("shown", "fixed"):
        write(tmp_path / name, files)
    shown = tmp_path / "shown"
    done = burnish_score(shown, "--diff", "--unsafe-fixes", "-o", "../fixes.diff")
    assert (done.returncode, done.stdout) == (0, "")
    assert (shown / "my app.py").read_bytes() == files["my app.py"]
    subprocess.run(["git", "apply", "../fixes.diff"], cwd=shown, check=True, capture_output=True)
    burnish_score(tmp_path / "fixed", "--fix", "--unsafe-fixes")
    for name in files:
        assert (shown / name).read_bytes() == (tmp_path / "fixed" / name).read_bytes()
    assert b"with open('a', encoding='utf-8') as file:\r\n" in (shown / "my app.py").read_bytes()
    assert "from pathlib import Path" in (shown / "study.ipynb").read_text()


def test_verify_keeps_all_but_the_edit_that_fails_the_tests(tmp_path):
    write(tmp_path, {"app.py": RAISERS, "check.py": TESTS})
    command = f"echo >> runs; {PYTHON} check.py"
    done = burnish_score(tmp_path, "--fix", "--unsafe-fixes", "--verify", command, "app.py")
    fixed = RAISERS.replace("Exception", "RuntimeError").replace('RuntimeError("f', 'Exception("f')
    assert (done.returncode, (tmp_path / "app.py").read_text()) == (0, fixed)
    assert "kept 7 edits and took back 1" in done.stderr
    assert len((tmp_path / "runs").read_text()) <= 7


def test_verify_changes_nothing_if_the_tests_fail_already(tmp_path):
    write(tmp_path, {"app.py": "import os\n"})
    done = burnish_score(tmp_path, "--fix", "--verify", "echo 2 failed; exit 3")
    assert (done.returncode, (tmp_path / "app.py").read_text()) == (2, "import os\n")
    assert "status 3 before any edit" in done.stderr
    assert "2 failed" in done.stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_files_are_put_back_however_verify_ends(tmp_path, how):
    write(tmp_path, {"app.py": "import os\nA = 1\n"})
    command = "grep -q import app.py || { echo $$ > pid; mv pid waiting; exec sleep 60; }"
    burnish = subprocess.Popen(
        [BURNISH, "score", "--fix", "--verify", command], cwd=tmp_path, stderr=subprocess.PIPE
    )
    while not (tmp_path / "waiting").exists():
        assert burnish.poll() is None
        time.sleep(0.02)
    tests = psutil.Process(int((tmp_path / "waiting").read_text()))
    burnish.send_signal(how)
    # The process that puts the files back holds stderr too.
    assert b"Traceback" not in burnish.communicate(timeout=30)[1]
    assert (tmp_path / "app.py").read_text() == "import os\nA = 1\n"
    psutil.wait_procs([tests], timeout=0.2)
    assert not tests.is_running() or tests.status() == psutil.STATUS_ZOMBIE


def test_an_edit_of_the_same_size_is_not_hidden_by_a_compiled_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    file = tmp_path / "app.py"
    file.write_bytes(b"A = 1\n")
    script = "import os; os.utime('app.py', (1, 1)); import app; assert app.A == 1"
    with Trial(f"{PYTHON} -c {shlex.quote(script)}") as trial:
        trial.begin()
        assert any((tmp_path / "__pycache__").iterdir())
        assert not trial.passes({file: b"A = 1\n"}, {file: b"A = 2\n"})
        assert trial.passes({file: b"A = 1\n"}, {})


@pytest.mark.parametrize(
    "flags", [["--unsafe-fixes"], ["--fix", "--verify", " "], ["--diff", "--format", "json"]]
)
def test_flags_that_do_not_go_together_are_refused(tmp_path, flags):
    done = burnish_score(tmp_path, *flags)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_ruffs_settings_give_the_style_and_bar_fixes(tmp_path):
    base = 'line-length = 70\n[format]\nquote-style = "single"\n[lint]\nunfixable = ["F401"]\n'
    project = '[project]\nrequires-python = ">=3.9"\n[tool.ruff]\nextend = "base.toml"\n'
    write(tmp_path, {"base.toml": base, "pyproject.toml": project, "a.py": "import os\n"})
    assert style_for(tmp_path / "a.py") == Style(70, "'", (3, 9), frozenset({"unused-import"}))
    assert burnish_score(tmp_path, "--diff").stdout == ""


def test_a_fix_reads_the_project_for_a_models_fields_and_for_an_import(tmp_path):
    model = """from django.db import models
class Stamped(models.Model):
    note = models.TextField()
    made = models.DateField(auto_now_add=True)
class Book(Stamped):
    title = models.CharField()
    code = models.CharField(editable=False)
    owner = models.ForeignKey("User")
"""
    form = """from django.forms import ModelForm
class BookForm(ModelForm):
    class Meta:
        model = Book
        exclude = ("owner",)
"""
    write(tmp_path, {"shop/__init__.py": "", "shop/models.py": model, "shop/forms.py": form})
    burnish_score(tmp_path, "--fix", "--unsafe-fixes")
    fixed = (tmp_path / "shop/forms.py").read_text()
    assert "from shop.models import Book\n" in fixed
    assert fixed.endswith('fields = ["note", "title"]\n')


def test_a_fix_that_ruff_is_told_is_unsafe_needs_the_flag(tmp_path):
    write(tmp_path, {"ruff.toml": 'lint.extend-unsafe-fixes = ["F4"]', "a.py": "import os\n"})
    assert burnish_score(tmp_path, "--diff").stdout == ""
    assert "-import os" in burnish_score(tmp_path, "--diff", "--unsafe-fixes").stdout


def test_a_file_that_changes_during_verify_is_named_and_its_old_text_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    write(tmp_path, {"app.py": "import os\nA = 1\n"})
    command = "grep -q import app.py || echo B = 2 >> app.py"
    done = burnish_score(tmp_path, "--diff", "--verify", command)
    assert (done.returncode, (tmp_path / "app.py").read_text()) == (2, "A = 1\nB = 2\n")
    [copy] = tmp_path.glob("burnish-*/app.py")
    assert copy.read_text() == "import os\nA = 1\n"
    assert str(copy) in done.stderr


def test_a_fix_does_not_hide_the_value_that_a_cell_shows():
    cells = ["open('a').read()", "print(open('b').read())"]
    subject = Subject(join_cells(cells).source, EditContext("study.ipynb"))
    shown, printed = fix_parts(subject, cells, unsafe=True)
    assert shown == "open('a', encoding='utf-8').read()"
    assert printed.startswith("with open(")
