"""The names that may be written at a cursor, and the first one in a text that may not."""

import builtins
import keyword
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from burnish.prompt.context import Context
from burnish.prompt.place import open_bracket, place_at
from burnish.quality.syntax.source import STRING_OR_COMMENT

_ALWAYS = frozenset([*dir(builtins), *keyword.kwlist, *keyword.softkwlist])
_WORD = re.compile(r"(?<!\w)[^\W\d]\w*")
_BARE = re.compile(r"(?<![\w.])[^\W\d]\w*+(?![ \t]+as\b)")
_DEFINED = re.compile(r"\b(?:def|class)[ \t]+(\w+)|\b(\w++)[ \t]*(?::|=(?!=))")
_ATTRIBUTE_SET = re.compile(r"\.(\w++)[ \t]*=(?!=)")
_CHAIN = re.compile(r"(?<![\w.])[\w.]+\Z")
_DECLARING = re.compile(r"\b(?:def|class)[ \t]+\Z|^[ \t]*(?:from|import)\b")
_PACKAGE = re.compile(r"[ \t]*(?:from|import)[ \t]+([\w.]+)\.")
_FROM = re.compile(r"^from ([\w.]+) import (?:(?:[\w ,]*,)? *|\((?:[\w\s,]*,)?\s*)\Z", re.MULTILINE)
_IN_IMPORT = re.compile(r"^[ \t]*from [\w. ]+\bimport[ \t]*\((?:[^)#]|#.*)*+\Z", re.MULTILINE)
_STAR = re.compile(r"\bimport[ \t]+\*")
_NEAR = 200


@dataclass(frozen=True)
class Names:
    """What the project is sure of. The keys are expressions as they are written at the cursor.

    A receiver has no attribute but its `members`, or no method but its `methods`, and a callee
    takes only its `keywords`. Other files set the attributes in `assigned` on some object or other.
    What is `importable` lacks only its import. An import can take only the `submodules` of a
    package, and the `exports` of a module.
    """

    members: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    methods: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    keywords: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    assigned: tuple[str, ...] = ()
    importable: tuple[str, ...] = ()
    submodules: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    exports: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Constraint:
    """The word at `start` in the suggestion must be `allowed`, which is sorted.

    `start` is negative for a word that the user began.
    """

    start: int
    allowed: tuple[str, ...]

    def admits(self, before: str, text: str) -> bool:
        """Whether a suggestion can still meet this. `before` is the line up to the cursor."""
        word = _WORD.match(line := before + text, len(before) + self.start)
        return word is None or _fits(word[0], self.allowed, is_whole=word.end() < len(line))

    def endings(self, before: str, text: str) -> list[str]:
        """What would finish the word, while the suggestion ends in it."""
        if self.start > len(text):
            return []
        begun = (before + text)[len(before) + self.start :]
        return [
            it.removeprefix(begun) for it in self.allowed if it.startswith(begun) and it != begun
        ]


def violation(names: Names, context: Context, text: str, since: int) -> Constraint | None:
    """The constraint on the first unknown name that ends in `text[since:]`, or just before it."""
    before = context.prefix[context.prefix.rfind("\n") + 1 :]
    line = before + text
    for word in _WORD.finditer(line):
        if word.end() < len(before) + max(1, since):
            continue
        start = word.start() - len(before)
        above = context.prefix[: len(context.prefix) - len(before)] + line[: word.start()]
        allowed = _allowed(names, context, above, word[0], line[word.end() :])
        if allowed is not None:
            constraint = Constraint(start, tuple(sorted(allowed)))
            if not constraint.admits(before, text) and _is_code(above):
                return constraint
    return None


def unbound(context: Context, text: str) -> list[str]:
    """The names that a suggestion uses, and that the file has nowhere."""
    if _IN_IMPORT.search(context.prefix):
        return []
    head, _, before = context.prefix.rpartition("\n")
    bound = _bare_words(head) | _bare_words(context.suffix) | _ALWAYS
    line = before + text
    used = (word for word in _BARE.finditer(line) if word.end() > len(before))
    found = (it for it in used if it[0] not in bound and not _is_bound_here(line, it))
    return [it[0] for it in found if _is_code(f"{head}\n{line[: it.start()]}")]


def _is_bound_here(line: str, word: re.Match[str]) -> bool:
    before, after = line[: word.start()], line[word.end() :]
    is_target = re.match(r"[ \t]*=(?!=)", after) or re.search(r"\b(?:for|as|lambda) \Z", before)
    is_later = re.search(rf"\bfor [\w, ]*\b{word[0]}\b", after)
    is_declared = _DECLARING.search(before) or word[0] in _BARE.findall(before)
    return bool(is_target or is_later or is_declared)


def _allowed(
    names: Names, context: Context, above: str, word: str, follower: str
) -> Iterable[str] | None:
    """None where any name may stand. Most can be told from a new variable only by what follows."""
    line = above[above.rfind("\n") + 1 :]
    if word.startswith("__"):
        return None
    if names.exports and (found := _FROM.search(above[-10 * _NEAR :])):
        return _imported(names.exports.get(found[1]), context, word)
    if _DECLARING.search(line):
        package = _PACKAGE.fullmatch(line)
        return _imported(package and names.submodules.get(package[1]), context, word)
    if line.endswith("."):
        return _members(names, context, line, follower)
    if re.match(r"=(?!=)", follower) and above.rstrip().endswith(("(", ",")):
        opened = open_bracket(above)
        callee = opened is not None and _CHAIN.search(above[max(0, opened - _NEAR) : opened])
        return names.keywords.get(callee[0]) if callee else None
    # In brackets, a comprehension may bind the name later.
    if follower.startswith("(") or (follower.startswith(".") and open_bracket(above) is None):
        return _scope(names, context, above)
    return None


def _imported(known: tuple[str, ...] | None, context: Context, word: str) -> Iterable[str] | None:
    """Generated modules are mostly private, and a name that is used below may be yet to write."""
    return None if known is None or word[0] == "_" else _bare_words(context.suffix).union(known)


def _members(names: Names, context: Context, line: str, follower: str) -> Iterable[str] | None:
    receiver = found[0] if (found := _CHAIN.search(line[-_NEAR:-1])) else ""
    may_be_assigned = line.strip() == f"{receiver}."
    known = None if may_be_assigned else names.members.get(receiver)
    if follower.startswith("("):
        known = names.members.get(receiver) or names.methods.get(receiver)
    if known is None:
        return None
    # The index may not have what was typed since the last pause.
    head = context.prefix.rpartition("\n")[0]
    pattern = _DEFINED if receiver in ("self", "cls") else _ATTRIBUTE_SET
    recent = _found(pattern, head) | _found(pattern, context.suffix)
    return recent.union(known, names.assigned)


def _scope(names: Names, context: Context, above: str) -> Iterable[str] | None:
    head = context.prefix.rpartition("\n")[0]
    if _STAR.search(head):
        return None
    written = _BARE.findall(above[len(head) :])
    return _ALWAYS.union(_bare_words(head), _bare_words(context.suffix), written, names.importable)


@lru_cache(maxsize=4)
def _bare_words(text: str) -> frozenset[str]:
    """More than the names in scope, since half-written code cannot be resolved for certain."""
    return frozenset(_BARE.findall(STRING_OR_COMMENT.sub("", text)))


@lru_cache(maxsize=8)
def _found(pattern: re.Pattern[str], text: str) -> frozenset[str]:
    return frozenset(map("".join, pattern.findall(text)))


def _fits(word: str, allowed: tuple[str, ...], *, is_whole: bool) -> bool:
    nearest = allowed[(at := bisect_left(allowed, word)) : at + 1]
    return any(name == word if is_whole else name.startswith(word) for name in nearest)


def _is_code(above: str) -> bool:
    place = place_at(above, "")
    return not (place.quote or place.in_comment)
