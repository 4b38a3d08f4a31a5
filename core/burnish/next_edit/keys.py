"""Single changes to a text, put together into the edits that the user meant."""

import re
from collections import deque
from dataclasses import replace

from burnish.next_edit.intent import TypedEdit

_EDITS_REMEMBERED = 24
_TEXTS_REMEMBERED = 2000
_MAX_TYPED = 200
# The cursor may pass over the rest of a word, and a few marks such as closing brackets.
_PASSED_OVER = re.compile(r"\w*.{0,3}|.{0,3}\w*")


class KeyHistory:
    """`typing` is the run of keys that may yet go on.

    `line` joins it to the runs just before it on the same line, and `lines` are the earlier such.
    """

    def __init__(self) -> None:
        self.typing: TypedEdit | None = None
        self.line: TypedEdit | None = None
        self.lines: deque[TypedEdit] = deque(maxlen=_EDITS_REMEMBERED)
        self._cursor = 0
        self._seen: deque[int] = deque(maxlen=_TEXTS_REMEMBERED)
        self._seen_in_run: set[int] = set()

    def note(self, key: TypedEdit) -> None:
        """Remember the text before any change, typed or not."""
        self._seen.append(hash((key.file, key.before)))

    def mends_slip(self, key: TypedEdit) -> bool:
        """Whether it brings back a text of this same run."""
        return hash((key.file, key.after)) in self._seen_in_run

    def goes_back(self, key: TypedEdit) -> bool:
        """Whether it brings back an earlier text, as undo and redo do."""
        return hash((key.file, key.after)) in self._seen

    def continues(self, key: TypedEdit) -> bool:
        """Whether a key belongs to the present run."""
        if not _follows(self.typing, key):
            return False
        change, cursor = key.change, self._cursor
        passed = key.before[change.end : cursor] + key.before[cursor : change.start]
        return len(passed) <= _MAX_TYPED and _PASSED_OVER.fullmatch(passed) is not None

    def add(self, key: TypedEdit) -> None:
        """Unless it `continues`, the run must have been ended."""
        if self.line and not self.typing and not self._is_on_line(key):
            self.end_line()
        self.typing, self.line = _joined(self.typing, key), _joined(self.line, key)
        self._cursor = key.change.start + len(key.change.text)
        self._seen_in_run |= {hash((key.file, key.before)), hash((key.file, key.after))}

    def end_run(self) -> None:
        self.typing = None
        self._seen_in_run.clear()

    def end_line(self) -> None:
        if self.line:
            self.lines.append(self.line)
        self.line = None

    def forget_edits(self) -> None:
        self.typing = self.line = None
        self.lines.clear()

    def _is_on_line(self, key: TypedEdit) -> bool:
        start, end = sorted((self._cursor, key.change.start))
        return _follows(self.line, key) and "\n" not in key.before[start:end]


def is_typed(key: TypedEdit) -> bool:
    """A formatter, another branch and an editor's own rename change several lines at once."""
    change = key.change
    sides = (key.before[change.start : change.end].strip(), change.text.strip())
    return all("\n" not in side and len(side) <= _MAX_TYPED for side in sides)


def _follows(edit: TypedEdit | None, key: TypedEdit) -> bool:
    return edit is not None and (edit.file, edit.after) == (key.file, key.before)


def _joined(edit: TypedEdit | None, key: TypedEdit) -> TypedEdit:
    has_keys = len(key.change.text.strip()) <= 1 or bool(edit and edit.has_keys)
    return replace(edit or key, after=key.after, has_keys=has_keys)
