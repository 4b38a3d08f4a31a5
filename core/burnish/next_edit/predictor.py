"""Follows the user's keys, and names the next edit when it is asked."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Protocol

from rapidfuzz.distance import Prefix

from burnish.next_edit.agenda import Agenda, NextEdit
from burnish.next_edit.intent import TypedEdit
from burnish.next_edit.keys import KeyHistory, is_typed
from burnish.next_edit.parameters import adding_parameter
from burnish.next_edit.renaming import renaming
from burnish.next_edit.repeats import repeating

_DISMISSALS_REMEMBERED = 20


class ProjectTexts(Protocol):
    """Normalized texts, under the editor's names for the files."""

    def text(self, file: str, /) -> str | None:
        """Its buffer, or else what is on disk."""

    def saved(self, file: str, /) -> str | None:
        """What is on disk."""

    def beside(self, edit: TypedEdit, /) -> Sequence[tuple[str, str]]:
        """The files of an edit's project, nearest first, each with its path in the index."""


class Predictor:
    """`changed` is cheap: nothing is worked out until `next_edit`. For one thread at a time."""

    def __init__(self, texts: ProjectTexts) -> None:
        self._texts = texts
        self._keys = KeyHistory()
        # The agenda as it was before the present run of keys, and the one that this run leads to.
        self._standing: Agenda | None = None
        self._current: Agenda | None = None
        self._offer: NextEdit | None = None
        self._dismissed: deque[Hashable] = deque(maxlen=_DISMISSALS_REMEMBERED)
        self._barren: set[tuple[Hashable, str]] = set()

    def changed(self, key: TypedEdit) -> None:
        """A text was changed, by whatever means."""
        offer, self._offer = self._offer, None
        self._keys.note(key)
        if offer and (offer.file, offer.text, offer.result) == (key.file, key.before, key.after):
            self._end_run()
            self._keys.end_line()
            self._standing = self._standing and self._standing.after(
                key.file, key.before, key.after
            )
            self._current = self._standing
        elif not is_typed(key):
            self._end_run()
            self._keys.end_line()
            self._current = self._standing = None
        elif self._is_undo_or_reload(key):
            self.dismiss()
        else:
            if not self._keys.continues(key):
                self._end_run()
            self._keys.add(key)
            self._current = None

    def dismiss(self) -> None:
        """Offer nothing more for what has been typed so far."""
        if self._offer and self._current:
            self._dismissed.append(self._current.origin.hunks)
        self._end_run()
        self._keys.forget_edits()
        self._current = self._standing = self._offer = None

    def next_edit(self, is_late: Callable[[], bool] = lambda: False) -> NextEdit | None:
        """A search of other files gives up once it `is_late`."""
        if self._current is None and self._keys.typing:
            self._current = self._agenda_for(self._keys.typing)
        self._offer = None
        for agenda, file in self._searching(self._current, is_late) if self._current else ():
            self._current, self._offer = agenda, agenda.first_in(file)
            if self._offer:
                break
        return self._offer

    def _is_undo_or_reload(self, key: TypedEdit) -> bool:
        if self._keys.mends_slip(key):
            return False
        return self._keys.goes_back(key) or self._texts.saved(key.file) == key.after

    def _end_run(self) -> None:
        if (edit := self._keys.typing) and self._standing:
            self._standing = self._standing.after(edit.file, edit.before, edit.after)
        self._standing = self._current or self._standing
        self._keys.end_run()
        self._barren.clear()

    def _agenda_for(self, edit: TypedEdit) -> Agenda | None:
        if self._standing and self._standing.goes_on_with(edit):
            return self._standing.after(edit.file, edit.before, edit.after)
        line = self._keys.line or edit
        if intent := renaming(edit) or adding_parameter(edit):
            return Agenda.of(intent, edit)
        intent = repeating(self._keys.lines, line, self._dismissed)
        return Agenda.of(intent, line) if intent else None

    def _searching(
        self, agenda: Agenda, is_late: Callable[[], bool]
    ) -> Iterator[tuple[Agenda, str]]:
        """Each file that has places, with the agenda that holds them. The last edited is first."""
        agenda = self._refreshed(agenda)
        yield from ((agenda, file) for file in agenda.files)
        intent = agenda.intent
        for file, path in self._texts.beside(agenda.origin) if intent.words else ():
            if is_late():
                return
            if file in agenda.files or (intent.subject, file) in self._barren:
                continue
            text = self._texts.text(file) or ""
            if all(it in text for it in intent.words) and (places := intent.elsewhere(path, text)):
                agenda = agenda.with_file(file, text, tuple(places))
                yield agenda, file
            else:
                self._barren.add((intent.subject, file))

    def _refreshed(self, agenda: Agenda) -> Agenda:
        """A file that is not open may have changed, and an editor may open one after its edit."""
        for file, (text, places) in agenda.files.items():
            if places and (now := self._texts.text(file) or "") != text:
                is_due = agenda.fulfilled(file, text, now)
                agenda = agenda.after(file, text, now) if is_due else agenda.without(file)
        return agenda


def nearest_first(paths: Iterable[str], path: str) -> list[str]:
    """The paths of a project, by how much of their folder they share with one."""
    folder = path.split("/")[:-1]
    return sorted(paths, key=lambda it: (-Prefix.similarity(it.split("/")[:-1], folder), it))
