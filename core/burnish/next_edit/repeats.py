"""The same change was made twice: the next place has all that those places had in common."""

import ast
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from burnish.next_edit.intent import Intent, TypedEdit
from burnish.next_edit.patterns import RewritePattern
from burnish.next_edit.replacement import Replacement
from burnish.next_edit.resolver import resolver_for
from burnish.next_edit.rewrites import TokenRewrite
from burnish.next_edit.tokens import TOKEN, names_among
from burnish.quality.semantic.names import BUILTINS
from burnish.quality.semantic.tree import FUNCTIONS

# Two examples vouch for the code just below them. The rest of the file needs one more.
_NEAR_LINES = 60
_FOR_THE_FILE = 3


def repeating(
    earlier: Iterable[TypedEdit], edit: TypedEdit, dismissed: Sequence[Hashable]
) -> Intent | None:
    """The change that `edit` makes, if one of the earlier edits made it too.

    Each time that a change is `dismissed`, it needs four times as many examples.
    """
    alike = _examples(earlier, edit)
    if len(alike) < 2 * 4 ** dismissed.count(edit.hunks) or alike[-1][1].is_layout:
        return None
    pattern = RewritePattern.of([it for _, it in alike])
    return RepeatedChange(pattern, alike).intent() if _carries_over(pattern) else None


def _examples(
    earlier: Iterable[TypedEdit], edit: TypedEdit
) -> list[tuple[TypedEdit, TokenRewrite]]:
    """Changes that all came whole, with no key typed, may be a program's."""
    edits = [it for it in (*earlier, edit) if edit.hunks and it.hunks == edit.hunks]
    if len(edits) < 2 or not any(it.has_keys for it in edits):
        return []
    made = [(its, it) for its in edits for it in its.rewrites]
    return [(its, it) for its, it in made if it.hunks == made[-1][1].hunks]


def _carries_over(pattern: RewritePattern) -> bool:
    """What one file imports says nothing of what another needs, unless a module has moved."""
    is_import = pattern.shared("line") in (("from",), ("import",))
    return bool(pattern.removed and pattern.added) if is_import else bool(pattern.words)


@dataclass(frozen=True)
class RepeatedChange:
    """`examples` are oldest first."""

    pattern: RewritePattern
    examples: Sequence[tuple[TypedEdit, TokenRewrite]]

    def intent(self) -> Intent | None:
        pattern, edit = self.pattern, self.examples[-1][0]
        here, function = pattern.places(edit.after), self._function()
        if self._passed_over(here):
            return None
        if function:
            here = [it for it in here if edit.after.count("\n", 0, it.start) + 1 in function]
        may_leave = self._is_of_an_api or len({its.file for its, _ in self.examples}) > 1
        words = pattern.words if may_leave and not function else ()
        return Intent(
            "repeat", here, words, lambda _, text: pattern.places(text), pattern, self._admits
        )

    def _passed_over(self, places: Sequence[Replacement]) -> bool:
        """Whether the user left a match between the last two examples: then more is at play."""
        (earlier, one), (edit, two) = self.examples[-2:]
        if earlier.file != edit.file:
            return False
        return any(
            min(one.start, two.start) < it.start < max(one.start, two.start) for it in places
        )

    @cached_property
    def _is_of_an_api(self) -> bool:
        """Whether it changes what is called or how, as against a value: that holds in any file."""
        before, after, inside = map(self.pattern.shared, ("before", "after", "inside"))
        old, new = self.pattern.hunks[0]
        if self.pattern.shared("prose") != ("",) or "self" in (*before, *inside):
            return False
        is_callee = bool(self.pattern.added) and "(" in (*old, *after[:1])
        is_keyword = "=" in (*new, *after[:1]) and inside[:1] == ("(",) and len(inside) > 1
        return (is_callee and bool(self.pattern.removed)) or is_keyword

    @cached_property
    def _is_specific(self) -> bool:
        """An insertion fits many places, unless it is in code and always touches the same name."""
        new, shared = self.pattern.hunks[0][1], self.pattern.shared
        if any("".join(old).strip() for old, _ in self.pattern.hunks):
            return True
        is_inline = shared("prose") == ("",) and "\n" not in "".join(new)
        return is_inline and bool(names_among((*shared("before")[:1], *shared("after")[:1])))

    def _function(self) -> range | None:
        """The lines of the one function that has all the examples, if they change its variable."""
        (edit, last), pattern = self.examples[-1], self.pattern
        names = {*pattern.removed, *names_among(pattern.shared("after")[:1])} - {"self", "cls"}
        found = (it for name in names for it in edit.resolver.named(name)) if edit.resolver else ()
        changed = range(last.start, edit.change.end + max(map(len, names), default=0) + 1)
        homes = (
            it.home.node for it in found if it.start in changed and it.role in ("use", "binding")
        )
        home: ast.AST | None = next(homes, None)
        if not isinstance(home, FUNCTIONS):
            return None
        lines = range(home.lineno, (home.end_lineno or 0) + 1)
        numbers = (its.before.count("\n", 0, it.start) + 1 for its, it in self.examples)
        is_one_file = all(its.file == edit.file for its, _ in self.examples)
        return lines if is_one_file and all(it in lines for it in numbers) else None

    def _admits(self, file: str, text: str, place: Replacement, taken: int) -> bool:
        edit, last = self.examples[-1]
        if len(self.examples) + taken < _FOR_THE_FILE and not self._is_of_an_api:
            is_below = file == edit.file and place.start >= last.start
            if (
                not self._is_specific
                or not is_below
                or text.count("\n", last.start, place.start) > _NEAR_LINES
            ):
                return False
        unbound = _unbound(edit, text, place)
        return unbound is not None and unbound <= (self._awaited if file == edit.file else set())

    @cached_property
    def _awaited(self) -> set[str]:
        """The names that the user has written here before defining or importing them."""
        edit, last = self.examples[-1]
        start, end = min(last.start, edit.change.start), edit.change.end
        end += len(TOKEN.findall(edit.before[end : end + 100] + " ")[0])
        own = Replacement(start, end, edit.after[start : end + edit.change.growth])
        return _unbound(edit, edit.before, own) or set()


def _unbound(edit: TypedEdit, text: str, place: Replacement) -> set[str] | None:
    """The names in a place's new text that nothing defines. None if the result does not parse."""
    resolver = resolver_for(edit.index, edit.path, place.applied_to(text))
    if resolver is None:
        return None
    span = range(place.start, place.start + len(place.text))
    names = set(names_among(TOKEN.findall(place.text))) - BUILTINS
    return {
        name
        for name in names.difference(TOKEN.findall(text[place.start : place.end]))
        for it in resolver.named(name)
        if it.start in span and it.role == "use" and not it.home.bindings
    }
