"""Type a corpus into the real language server, which starts the real inference server."""

import re
import sys
import time

from bench.personal.typist import turns
from bench.replay.assistants import end_of
from burnish.errors import BurnishError
from burnish.feedback.store import FeedbackStore
from burnish.system.home import home_folder
from burnish_lsp.outcomes.watch import SEEN_AFTER
from tests.lsp.client import Editor, edit, position
from tests.serving import stop_server

_SETTINGS = {
    "suggestions": {"enabled": True, "confidence": 0.1},
    "diagnostics": {"enabled": False},
    "lenses": {"enabled": False},
}
_PATIENCE = 600
_AUTOMATIC = 2
# Editors send a few keys as one change. More than this would look like a paste.
_KEYS = re.compile(r"\n *|[^\n]{1,50}")


class Page:
    """One file in the editor. It ends at the cursor, and grows as the stretch is typed."""

    def __init__(self, editor, root, stretch):
        self._editor, self._stretch = editor, stretch
        self._cursor = stretch.pauses[0]
        self._command = None
        self._uri = editor.open((root / stretch.name).as_uri(), stretch.text[: self._cursor])

    def type_all(self):
        for turn in turns(self._stretch, self._suggestion_at):
            if turn.taken:
                self._insert(turn.taken)
            if turn.wrong:
                time.sleep(0 if turn.taken else SEEN_AFTER + 0.05)
                # Several keys at once along a suggestion would look like accepting a word of it.
                for key in self._stretch.text[self._cursor : turn.offset + turn.agreed + 1]:
                    self._insert(key)
            elif turn.taken:
                self._editor.execute(self._command)
        self._type_to(self._stretch.line_end(max(self._cursor - 1, self._stretch.end)))
        self._editor.close(self._uri)

    def _suggestion_at(self, offset):
        self._type_to(offset)
        params = {
            "textDocument": {"uri": self._uri},
            "position": position(*self._place),
            "context": {"triggerKind": _AUTOMATIC},
        }
        items = self._editor.request("textDocument/inlineCompletion", params, _PATIENCE)["items"]
        self._command = items[0]["command"] if items else None
        return items[0]["insertText"] if items else ""

    def _type_to(self, offset):
        for keys in _KEYS.findall(self._stretch.text[self._cursor : offset]):
            self._insert(keys)

    def _insert(self, text):
        self._editor.change(self._uri, edit(text, *self._place))
        self._cursor += len(text)

    @property
    def _place(self):
        return end_of(self._stretch.text[: self._cursor])


def collect(corpus, records):
    """Type until the store has so many records. A stretch that has any is not typed again."""
    root = home_folder("project").resolve()
    corpus.write(root, held_out=False)
    with FeedbackStore() as store:
        recorded = {(record.path, len(record.prefix)) for record in store.records()}
        try:
            with Editor(root=root, settings=_SETTINGS) as editor:
                editor.open("untitled:start", "")
                for stretch in corpus.typed:
                    if (count := store.count_since()) >= records:
                        break
                    if recorded.isdisjoint((str(root / stretch.name), p) for p in stretch.pauses):
                        print(f"{count} records; typing {stretch.name}", file=sys.stderr)
                        editor.until(lambda: _is_ready(editor), _PATIENCE)
                        Page(editor, root, stretch).type_all()
        finally:
            stop_server(home_folder())
        return store.totals()


def _is_ready(editor):
    status = [{}, *editor.received("burnish/status")][-1]
    if status.get("state") == "failed":
        raise BurnishError(f"the model is not running: {status['detail']}")
    return status.get("state") == "ready"
