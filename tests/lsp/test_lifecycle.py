"""How the process treats its streams and bad messages, and how it ends."""

import signal
import subprocess
import sys

import psutil
import pytest

from tests.lsp.client import BURNISH, Editor, ResponseError, edit
from tests.lsp.samples import WEAK

pytestmark = pytest.mark.slow

# The real server, beside a listener that prints, fails and says when it was shut down.
UNRULY = """
import os, sys
from burnish_lsp import suggest
from burnish.cli import main

class Unruly:
    def __getattr__(self, name):
        def event(*_):
            print("printed", flush=True)
            os.write(1, b"written\\n")
            raise RuntimeError(f"failed in {name}")
        return event

suggest.install = lambda *_: Unruly()
sys.argv = ["burnish", "lsp", "--stdio"]
main()
"""
ENDINGS = {
    "shutdown": (Editor.quit, 0),
    "exit alone": (lambda editor: editor.notify("exit"), 1),
    "end of input": (lambda editor: editor.process.stdin.close(), 0),
    "SIGTERM": (lambda editor: editor.process.send_signal(signal.SIGTERM), 0),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_each_ending_shuts_down_once_and_leaves_no_process(start, uri, ending):
    editor = start(command=[sys.executable, "-c", UNRULY])
    editor.open(uri, WEAK)
    assert editor.settled(uri)["findings"] == 1
    children = psutil.Process(editor.process.pid).children(recursive=True)
    end, status = ENDINGS[ending]
    end(editor)
    assert editor.process.wait(30) == status
    assert editor.log.count("RuntimeError: failed in shutdown") == 1
    assert "printed\nwritten\n" in editor.log
    assert editor.received("window/showMessage") == []
    assert psutil.wait_procs(children, timeout=10)[1] == []


def test_bad_messages_get_errors_and_no_pop_up(start, uri):
    editor = start()
    editor.process.stdin.write(b"Content-Length: 5\r\n\r\n{not}")
    editor.notify("textDocument/didOpen", {"textDocument": 7})
    editor.notify("no/such/notification", {})
    editor.versions["untitled:unopened"] = 1
    editor.change("untitled:unopened", edit("x", 0, 0))
    editor.close("untitled:unopened")
    with pytest.raises(ResponseError, match="-32602"):
        editor.request("textDocument/hover", {"position": "here"})
    with pytest.raises(ResponseError, match="-32601"):
        editor.request("no/such/request", {})
    assert editor.about("codeLens", "untitled:unopened") == []
    editor.open(uri, WEAK)
    assert editor.settled(uri)["findings"] == 1
    assert editor.received("window/showMessage") == []


def test_an_unknown_argument_is_named():
    done = subprocess.run([*BURNISH, "--socket=1"], input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--socket=1" in done.stderr


def test_killed_analyzers_are_replaced(start, uri):
    editor = start()
    editor.open(uri, WEAK)
    editor.settled(uri)
    analyzers = psutil.Process(editor.process.pid).children()
    assert analyzers
    for analyzer in analyzers:
        analyzer.kill()
    editor.change(uri, edit("import os\n", 0, 0))
    assert (editor.settled(uri)["findings"], editor.scores[uri]["error"]) == (2, None)
