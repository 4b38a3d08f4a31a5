"""The keys that commands print and that the language server sends, one fact a line.

Run as a module, it prints them.
"""

import io
import json
import os
import shutil
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

from burnish.cli import main
from burnish_server.convert.model import convert_model
from burnish_trainer.progress import JsonProgress
from tests.lsp.client import Editor
from tests.lsp.samples import WEAK
from tests.promises.answers import field_names
from tests.random_model import make_random_qwen
from tests.store.samples import add, record

FIRST = Path(__file__).with_name("homes") / "1"


def printed(*arguments):
    argv = ["burnish", *map(str, arguments), "--json"]
    with (
        patch.object(sys, "argv", argv),
        redirect_stdout(io.StringIO()) as text,
        suppress(SystemExit),
    ):
        main()
    return json.loads(text.getvalue())


def commands(file, model):
    plain = "rules", "models list", "feedback status", "adapters list", "schedule status", "doctor"
    for command in plain:
        yield command, printed(*command.split())
    with patch.dict(os.environ, BURNISH_MODEL=str(model), BURNISH_THREADS="1"):
        yield "complete", printed("complete", f"{file}:1:1", "--context", 256)
        yield "eval", printed("eval", "base", "--problems", FIRST / "problems.jsonl", "--samples")
    with redirect_stderr(io.StringIO()) as text:
        JsonProgress().say("loading", "a model")
        JsonProgress().count("training", 1, 2, 3.0, {})
    yield "train", [json.loads(line) for line in text.getvalue().splitlines()]


def messages(file):
    with Editor(file.parent) as editor:
        yield "burnish/score", editor.settled(editor.open(file.as_uri(), WEAK))
        yield "burnish/status", editor.until(lambda: editor.received("burnish/status"))
        for method in ("burnish/overview", "burnish/whyNoSuggestion"):
            yield method, editor.request(method, {})
        yield "burnish/snooze", editor.request("burnish/snooze", {"minutes": 0})


def outputs(home, project, model):
    """The facts. `home` must be BURNISH_HOME, and it and `project` are filled here."""
    shutil.copytree(FIRST / "home", home, dirs_exist_ok=True)
    add(record("of today", time=time.time()))
    file = project / "weak.py"
    file.write_text(WEAK)
    found = [(f"prints {command}", value) for command, value in commands(file, model)]
    found += [(f"message {method}", value) for method, value in messages(file)]
    names = {f"{kind} {name}" for kind, value in found for name in field_names(value)}
    # A gate's keys come from the stored adapter, not from the code.
    return {name for name in names if "gate." not in name}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as project:
        os.environ["BURNISH_HOME"] = scratch
        gguf = Path(scratch, "tiny.gguf")
        convert_model(make_random_qwen(Path(scratch, "tiny")), gguf, "f16")
        print(*sorted(outputs(Path(scratch), Path(project), gguf)), sep="\n")
