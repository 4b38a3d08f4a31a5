"""What the user has typed at one place, and what that says of other places."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from burnish.index.project import Index
from burnish.next_edit.replacement import Replacement
from burnish.next_edit.resolver import Resolver, resolver_for
from burnish.next_edit.rewrites import TokenRewrite, rewrites_of

IntentKind = Literal["rename", "parameter", "repeat"]

_MAX_LINES = 6
_MAX_LENGTH = 2000


@dataclass(frozen=True)
class TypedEdit:
    """One change to a text, or a run of them at one place. Texts are normalized.

    `file` is the editor's name for the text, and `path` that of the `index`, which is as it was
    before the first key. Unless it `has_keys`, it was pasted, or a program made it.
    """

    file: str
    path: str
    index: Index
    before: str
    after: str
    has_keys: bool = False

    @cached_property
    def change(self) -> Replacement:
        return Replacement.between(self.before, self.after)

    @cached_property
    def hunks(self) -> Hashable:
        """What it changed, from its lines alone, as this is asked after each key. None if much."""
        change, text = self.change, self.before
        start = text.rfind("\n", 0, change.start) + 1
        rest = text[change.end : change.end + _MAX_LENGTH].partition("\n")[0]
        old, new = text[start : change.end] + rest, text[start : change.start] + change.text + rest
        is_small = new.count("\n") <= _MAX_LINES and len(old + new) < _MAX_LENGTH
        return next((it.hunks for it in rewrites_of(old, new)), None) if is_small else None

    @cached_property
    def rewrites(self) -> list[TokenRewrite]:
        return rewrites_of(self.before, self.after)

    @property
    def resolver(self) -> Resolver | None:
        """Names are resolved in the text before the edit, where they still meant something."""
        return resolver_for(self.index, self.path, self.before)


@dataclass(frozen=True)
class Intent:
    """`here` are the places left in the edited text. `elsewhere` finds those in a path and a text.

    Only a file with all the `words` can have any; with no words, no other file is searched. Intents
    with the same `subject` find places in the same files. It `admits` a place, or not, given its
    file, that text, and the number of places taken so far.
    """

    kind: IntentKind
    here: Sequence[Replacement]
    words: tuple[str, ...]
    elsewhere: Callable[[str, str], Sequence[Replacement]]
    subject: Hashable
    admits: Callable[[str, str, Replacement, int], bool] = lambda *_: True
