"""A model of an editor: it closes brackets and indents as VS Code does, and tells a tracker."""

import itertools

from burnish.feedback.record import Record
from burnish_lsp.outcomes.tracker import OutcomeTracker

CLOSERS = {"(": ")", "[": "]", "{": "}", '"': '"'}


class Editor:
    def __init__(self, marked):
        self.text = marked.replace("¦", "")
        self.cursor = marked.index("¦")
        self.now = 0.0
        self.tracker = OutcomeTracker()
        self.records = {}
        self._ids = itertools.count()
        self._auto_closed = 0
        self._history = []

    def offer(self, *suggestions, read_for=1.0):
        around = self.text[: self.cursor], self.text[self.cursor :]
        records = [
            Record(str(next(self._ids)), 0, "a.py", *around, text, "unseen", None)
            for text in suggestions
        ]
        self.offered, self.offered_at = records, self.cursor
        self.tracker.offered(records, self.now)
        self.wait(read_for)
        return records[0].id

    def silence(self):
        self.offer("", read_for=0.05)

    def wait(self, seconds):
        self.now += seconds
        self.records |= {record.id: record for record in self.tracker.news(self.now)}

    def set_text(self, text, cursor=None):
        self._history.append((self.text, self.cursor))
        self.tracker.changed(self.text, text, self.now)
        self.text, self.cursor = text, self.cursor if cursor is None else cursor
        self.wait(0.05)

    def splice(self, start, end, new):
        self.set_text(self.text[:start] + new + self.text[end:], start + len(new))

    def replace(self, old, new):
        start = self.text.index(old)
        self.splice(start, start + len(old), new)

    def insert(self, text):
        self.splice(self.cursor, self.cursor, text)

    def type(self, keys):
        for key in keys:
            if self._auto_closed and key in ')]}"' and self.text.startswith(key, self.cursor):
                self._auto_closed -= 1
                self.cursor += 1
            elif key in CLOSERS:
                self.insert(key + CLOSERS[key])
                self._auto_closed += 1
                self.cursor -= 1
            elif key == "\n":
                line = self.text[: self.cursor].rpartition("\n")[2]
                indent = len(line) - len(line.lstrip()) + 4 * line.endswith(":")
                self.insert("\n" + " " * indent)
            else:
                self.insert(key)

    def backspace(self, times=1):
        for _ in range(times):
            self.splice(self.cursor - 1, self.cursor, "")

    def tab(self, choice=0):
        record = self.offered[choice]
        self.splice(self.offered_at, self.cursor, record.suggestion)
        self.tracker.accepted(record.id)

    def undo(self):
        self.set_text(*self._history.pop())

    def verdicts(self):
        self.tracker.closed(self.now)
        self.wait(0)
        return [(r.outcome, r.kept) for _, r in sorted(self.records.items(), key=_number)]


def _number(item):
    return int(item[0])
