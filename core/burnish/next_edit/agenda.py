"""The places that are left of one intent, kept in step with the texts."""

from dataclasses import dataclass, field, replace
from typing import Self

from burnish.next_edit.intent import Intent, TypedEdit
from burnish.next_edit.replacement import Replacement

_MAX_TRIES = 8


@dataclass(frozen=True)
class NextEdit:
    """`change` holds only for this `text` of the file."""

    kind: str
    file: str
    text: str
    change: Replacement

    @property
    def result(self) -> str:
        return self.change.applied_to(self.text)


@dataclass(frozen=True)
class Agenda:
    """`files` has each searched file's text and places, with the file last edited first."""

    intent: Intent
    origin: TypedEdit
    files: dict[str, tuple[str, tuple[Replacement, ...]]] = field(default_factory=dict)
    taken: int = 0
    # The file and line of the placeholder that was put in last.
    guess: tuple[str, int] | None = None

    @classmethod
    def of(cls, intent: Intent, origin: TypedEdit) -> Self:
        """From the edit downwards, and then from the top."""
        places = sorted(intent.here, key=lambda it: (it.start < origin.change.start, it.start))
        return cls(intent, origin, {origin.file: (origin.after, tuple(places))})

    def with_file(self, file: str, text: str, places: tuple[Replacement, ...]) -> Self:
        return replace(self, files=self.files | {file: (text, places)})

    def without(self, file: str) -> Self:
        """The file is searched again, unless its places were known only from the edit."""
        others = {name: it for name, it in self.files.items() if name != file}
        return (
            self.with_file(file, "", ())
            if file == self.origin.file
            else replace(self, files=others)
        )

    def first_in(self, file: str) -> NextEdit | None:
        """The first place that the intent admits."""
        text, places = self.files[file]
        admitted = (
            it for it in places[:_MAX_TRIES] if self.intent.admits(file, text, it, self.taken)
        )
        return next((NextEdit(self.intent.kind, file, text, it) for it in admitted), None)

    def fulfilled(self, file: str, before: str, after: str) -> Replacement | None:
        """The place at which this very change was due."""
        text, places = self.files.get(file, ("", ()))
        alike = (it for it in places if text == before and it.growth == len(after) - len(before))
        return next((it for it in alike if it.applied_to(before) == after), None)

    def goes_on_with(self, edit: TypedEdit) -> bool:
        """Whether the user made one of the edits by hand, or gives a new argument its value.

        One more example of a repeated change makes a new agenda, which may reach further.
        """
        if self.intent.kind == "rename":
            return self.fulfilled(edit.file, edit.before, edit.after) is not None
        text, places = self.files.get(edit.file, ("", ()))
        change = edit.change
        is_at_one = text == edit.before and any(it.after(change) is None for it in places)
        is_value = self.guess == (edit.file, edit.before.count("\n", 0, change.start))
        return self.intent.kind == "parameter" and (is_at_one or is_value)

    def after(self, file: str, before: str, after: str) -> Self:
        """Once a file has changed. A place that the change touches is gone."""
        if file not in self.files:
            return self
        text, places = self.files[file]
        due = self.fulfilled(file, before, after)
        change = due or Replacement.between(before, after)
        guess = (
            (file, after.count("\n", 0, due.start + due.placeholder[0]))
            if due and due.placeholder
            else None
        )
        moved = (it.after(change) for it in places) if text == before else ()
        own = {file: (after, tuple(filter(None, moved)))}
        return replace(
            self, files=own | self.files | own, guess=guess, taken=self.taken + bool(due)
        )
