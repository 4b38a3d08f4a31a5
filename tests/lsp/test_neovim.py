"""Headless Neovim, set up by the very snippet in the manual."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from burnish import score
from burnish.feedback.store import FeedbackStore

pytestmark = pytest.mark.editor

MANUAL = Path(__file__).parents[2] / "docs" / "neovim.md"
USER = Path(__file__).with_name("neovim_user.lua")


@pytest.fixture
def neovim(tmp_path):
    program = shutil.which("nvim") or pytest.skip("nvim is not on the PATH")
    (snippet,) = re.findall(r"```lua\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)

    def play(scene, text, more_settings=""):
        (tmp_path / "init.lua").write_text(snippet + more_settings)
        (tmp_path / "app.py").write_text(text, encoding="utf-8")
        environment = os.environ | {
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "SCENE": scene,
            "REPORT": str(tmp_path / "report.json"),
            **{f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE")},
        }
        command = [program, "--headless", "-n", "-u", "init.lua", "app.py", "-S", USER]
        subprocess.run(
            command,
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            timeout=240,
            check=True,
        )
        seen = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
        assert "problem" not in seen, seen
        assert "error" not in seen["messages"].lower()
        return seen

    return play


def test_diagnostics_lenses_and_a_fix(neovim):
    fixed = 's = "😀é"; eval(s)\n\n\ndef count() -> int:\n    return "many"\n'
    off = 'vim.lsp.config.burnish = vim.tbl_deep_extend("force", vim.lsp.config.burnish, '
    off += "{ init_options = { burnish = { suggestions = { enabled = false } } } })"
    seen = neovim("scores", "import os\n" + fixed, off)
    assert sorted(seen["diagnostics"]) == [[0, 7], [1, 14], [5, 11]]
    assert [title.split()[0] for title in seen["lenses"]] == ["File", "Score"]
    assert seen["first_line"] == 's = "😀é"; eval(s)'
    assert seen["score"] == score(fixed).score


@pytest.mark.model
def test_ghost_text_is_shown_accepted_and_recorded(neovim, smollm, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", smollm.name)
    fields = "".join(f"        self.{name} = {name}\n" for name in ("name", "age", "city"))
    typed = "        self.email = em"
    header = "class Person:\n    def __init__(self, name, age, city, email):\n"
    seen = neovim("ghost_text", header + fields + typed + "\n")
    assert seen["ghost"]
    assert seen["line"] == typed + seen["ghost"]
    with FeedbackStore() as store:
        assert [r.suggestion for r in store.records() if r.outcome == "accepted"] == [seen["ghost"]]
