"""The replay through a real language server, which starts the real inference server."""

import json
import time
from contextlib import contextmanager

from bench.history.typist import type_hunk
from bench.peer import cpu_seconds
from bench.replay.assistants import end_of
from burnish.errors import BurnishError
from burnish.system.home import home_folder
from tests.lsp.client import Editor, edit, position
from tests.serving import stop_server

# The typist thinks before each line. That is counted in the server's processor time, so that a busy
# machine gives the same figures, and is cut short once the server is idle.
THINKING_SECONDS = 2.0
_POLL_SECONDS = 0.5
_PATIENCE = 600
_AUTOMATIC = 2


@contextmanager
def started(python, root, settings):
    """An editor whose model is ready. `python` may be that of another release."""
    command = (python, "-P", "-m", "burnish", "lsp")
    section = {"suggestions": {"enabled": True, **settings}, "lenses": {"enabled": False}}
    try:
        with Editor(root=root, settings=section, command=command) as editor:
            editor.open("untitled:start", "")
            editor.until(lambda: _is_ready(editor), _PATIENCE)
            yield editor
    finally:
        stop_server(home_folder())


class Page:
    """One hunk's file, open in the editor."""

    def __init__(self, editor, hunk):
        self._editor, self._hunk = editor, hunk
        self._uri = editor.open(hunk.path.as_uri(), hunk.before + hunk.after)
        self._cursor, self._command = 0, None
        self._server = json.loads((home_folder() / "server.json").read_bytes())["pid"]
        self._line = None

    def type_all(self):
        tally = type_hunk(self._hunk, self._shown_at, self._on_verdict)
        self._editor.close(self._uri)
        return tally

    def _shown_at(self, offset):
        self._type_to(offset)
        place = position(*self._place)
        if place["line"] != self._line:
            self._line = place["line"]
            self._editor.notify("burnish/cursor", {"uri": self._uri, "position": place})
            self._think()
        params = {
            "textDocument": {"uri": self._uri},
            "position": place,
            "context": {"triggerKind": _AUTOMATIC},
        }
        items = self._editor.request("textDocument/inlineCompletion", params, _PATIENCE)["items"]
        self._command = items[0]["command"] if items else None
        return items[0]["insertText"] if items else ""

    def _on_verdict(self, offset, text, is_right):
        if is_right:
            self._type_to(min(self._hunk.size, offset + len(text)))
            self._editor.execute(self._command)

    def _think(self):
        start = last = cpu_seconds(self._server)
        is_reading = True
        while is_reading and last - start < THINKING_SECONDS:
            time.sleep(_POLL_SECONDS if last > start else 2 * _POLL_SECONDS)
            before, last = last, cpu_seconds(self._server)
            is_reading = last - before > 0.02

    def _type_to(self, offset):
        if offset > self._cursor:
            text = self._hunk.added[self._cursor : offset]
            self._editor.change(self._uri, edit(text, *self._place))
            self._cursor = offset

    @property
    def _place(self):
        return end_of(self._hunk.before + self._hunk.added[: self._cursor])


def _is_ready(editor):
    status = [{}, *editor.received("burnish/status")][-1]
    if status.get("state") == "failed":
        raise BurnishError(f"the model is not running: {status['detail']}")
    return status.get("state") == "ready"
