"""What works without the extras, and the rule on suppressions."""

import re
import subprocess
import sys
import tokenize
from pathlib import Path

import pytest

from burnish.extras import install_line

ROOT = Path(__file__).parent.parent


def comments(file):
    with file.open("rb") as source:
        return [t.string for t in tokenize.tokenize(source.readline) if t.type == tokenize.COMMENT]


def test_each_suppression_gives_its_reason():
    mark = re.compile(r"# (?:noqa|nosec|(?:burnish|type): (?:file-)?ignore)")
    reasoned = re.compile(r"# [^\]]+(?:\]| -) +(?:# )?\w")
    files = [f for top in ("core", "server", "lsp", "trainer") for f in (ROOT / top).rglob("*.py")]
    files = [file for file in files if mark.search(file.read_text("utf-8"))]
    found = [(file.name, text) for file in files for text in comments(file) if mark.match(text)]
    assert found
    assert [(name, text) for name, text in found if not reasoned.match(text)] == []


def run_without(modules, *arguments):
    """Run the command where some modules cannot be imported."""
    program = f"import sys; sys.modules.update(dict.fromkeys({modules}))\n"
    program += "from burnish.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True
    )


def test_help_needs_no_extra():
    done = run_without(["torch", "llama_cpp", "numpy", "starlette", "huggingface_hub"], "--help")
    assert done.returncode == 0, done.stderr
    assert {"score", "serve", "train", "lsp"} <= set(done.stdout.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [
        ("llama_cpp", ["serve"], "serve"),
        ("llama_cpp", ["models", "pull"], "serve"),
        ("llama_cpp", ["complete", f"{__file__}:1:1"], "serve"),
        ("torch", ["train"], "train"),
    ],
)
def test_a_command_that_lacks_its_extra_prints_the_line_that_installs_it(module, command, extra):
    done = run_without([module], *command)
    assert done.returncode == 2
    assert install_line(extra) in done.stderr


def test_an_unknown_command_is_named_with_the_nearest():
    done = run_without([], "scroe")
    assert (done.returncode, "Did you mean 'score'?" in done.stderr) == (2, True)
