"""The function around the cursor, with just the other code that it names.

Judging this in place of the file takes the same time however long the file is, and a fault in
another function does not get in the way.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from keyword import iskeyword

from burnish.quality.syntax.parsing import parses
from burnish.quality.syntax.source import (
    COMMENT,
    LONG_STRING,
    NAME,
    SHORT_STRING,
    STRING_OR_COMMENT,
    indentation,
)
from burnish.quality.syntax.statements import keyword, next_statement

# A longer definition is cut down to its signature or its name.
_MAX_LINES_KEPT = 25
_MAX_LINES_IN_ALL = 80
# Of the statements that bind one name, so many count on each side of the cursor.
_NEAREST_BINDINGS = 40
_STRIDE = 4096
_UNKNOWN_VALUE = 'globals()[""]'
_CONTINUES = r"(?!(?:else|elif|except|finally)\b)[^\s#)\]}]"
_OPEN_STRING = r"""(?:"{3}|'{3})[\s\S]*+"""
_SKIPPED = rf"""[^\n"'#\\]++|{LONG_STRING}|{_OPEN_STRING}|{SHORT_STRING}|{COMMENT}|\\[\s\S]?|["']"""
_DEFINED = re.compile(r"^[ \t]*(?:async[ \t]+)?(def|class)[ \t]+(\w+)", re.M)
_ASSIGNED = re.compile(
    r"^[ \t]*([\w, \t()\[\]*=]+)(?::[^=\n]*|[-+|])?=(?!=)|^[ \t]*(\w+)[ \t]*:"
    r"|\b(?:for|global|type)[ \t]+([\w, \t()]+)|\bas[ \t]+(\w+)|(\w+)[ \t]*:="
    r"|\bimport[ \t]+(\([^)]*\)|(?:.|(?<=\\)\n)+)",
    re.M,
)
_INLINE_BLOCK = re.compile(
    r"^([ \t]*(?:if|elif|else|for|while|with|try|except|finally)\b.*?):(?=[ \t]+\w)", re.M
)
_GLOBALS = re.compile(r"global[ \t]+([\w, \t]+)")


@dataclass(frozen=True)
class _Block:
    """A statement of a module or of a class, with its decorators and all its clauses."""

    text: str
    margin: str

    @cached_property
    def kind(self) -> str:
        """`def`, `class`, or nothing."""
        match = _DEFINED.search(self.text)
        return match[1] if match and keyword(self.text) in ("@", "def", "class") else ""

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that it may bind. `*` stands for those of a star import."""
        if self.kind:
            bound = [_DEFINED.findall(self.text)[0][1], *_GLOBALS.findall(self.text)]
        else:
            code = STRING_OR_COMMENT.sub("", self.text)
            code = _INLINE_BLOCK.sub(r"\1\n", code).replace(";", "\n")
            bound = [name for _, name in _DEFINED.findall(code)]
            bound += ["".join(groups) for groups in _ASSIGNED.findall(code)]
        names = {name for name in NAME.findall(" ".join(bound)) if not iskeyword(name)}
        is_star = not self.kind and ("import *" in self.text or "__future__" in self.text)
        return frozenset(names | {"*"} if is_star else names)

    def shortened(self, wanted: set[str], room: int) -> str:
        """The block if it is short and sound; else something that binds the same wanted names."""
        text = self.text.rstrip() + "\n"
        if text.count("\n") <= min(room, _MAX_LINES_KEPT) and self._parses(text):
            return text
        if self.kind == "def" and (match := _DEFINED.search(text)):
            header = next_statement(text, match.start())
            signature = text[: header.code_end] + f" return {_UNKNOWN_VALUE}\n" if header else ""
            if signature and "yield" not in text and self._parses(signature):
                return signature
        if keyword(text) in ("import", "from") and self._parses(text):
            return text
        names = sorted(self.names & wanted - {"*"})
        return "".join(f"{self.margin}{name} = {_UNKNOWN_VALUE}\n" for name in names)

    def _parses(self, text: str) -> bool:
        return _parses(f"if _:\n{text}" if self.margin else text)


_parses = lru_cache(maxsize=512)(parses)
_block = lru_cache(maxsize=8192)(_Block)


def _starts(text: str, margin: str) -> Iterator[int]:
    """The offsets of the lines at this margin that start a block."""
    next_start = re.compile(rf"(?:{_SKIPPED}|\n(?!{margin}{_CONTINUES}))*+\n")
    offset, decorated = 0, False
    padded = "\n" + text
    while match := next_start.match(padded, offset):
        offset = match.end()
        if not decorated:
            yield offset - 1
        decorated = padded.startswith("@", offset + len(margin))


@lru_cache(maxsize=16)
def _blocks(text: str, margin: str) -> tuple[_Block, ...]:
    bounds = pairwise((*_starts(text, margin), len(text)))
    return tuple(_block(text[start:end], margin) for start, end in bounds)


@dataclass(frozen=True)
class _Level:
    """The blocks of a module or a class before and after the one that holds the cursor."""

    before: tuple[_Block, ...] = ()
    after: tuple[_Block, ...] = ()

    def needed(self, wanted: set[str]) -> tuple[str, str]:
        """The text of those that bind a wanted name. What that text names is then wanted too."""
        blocks = (*self.before, *self.after)
        chosen: dict[int, str] = {}
        room, searched = _MAX_LINES_IN_ALL, set[str]()
        while fresh := wanted - searched:
            searched |= fresh
            for index in sorted({index for name in fresh for index in self._binding(name)}):
                used = chosen.get(index, "").count("\n")
                chosen[index] = blocks[index].shortened(wanted, room + used)
                room -= chosen[index].count("\n") - used
                wanted.update(NAME.findall(chosen[index]))
        ordered = sorted(chosen.items())
        return (
            "".join(text for index, text in ordered if index < len(self.before)),
            "".join(text for index, text in ordered if index >= len(self.before)),
        )

    def _binding(self, name: str) -> list[int]:
        """The places of the nearest blocks that bind the name."""
        places = self._places.get(name, [])
        cursor = bisect_left(places, len(self.before))
        return places[max(0, cursor - _NEAREST_BINDINGS) : cursor + _NEAREST_BINDINGS]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for index, block in enumerate((*self.before, *self.after)):
            for name in block.names:
                places[name].append(index)
        return places


@dataclass(frozen=True)
class Excerpt:
    """`head` and `tail` are the code around the cursor. `lines_above` precede it in its file."""

    head: str
    tail: str
    lines_above: int = 0
    module: _Level = _Level()
    class_header: str = ""
    margin: str = ""
    members: _Level = _Level()

    def surroundings(self, texts: Iterable[str]) -> tuple[str, str]:
        """The code to put before and after the excerpt for these texts to mean what they do."""
        wanted = {"*", "__init__", *NAME.findall(" ".join((self.class_header, *texts)))}
        members_before, members_after = self.members.needed(wanted)
        before, after = self.module.needed(wanted)
        if self.class_header and "__getattr__" not in wanted:
            # Attributes may be set in the methods that were left out.
            members_before += f"{self.margin}def __getattr__(self, name): return {_UNKNOWN_VALUE}\n"
        return before + self.class_header + members_before, "\n" + members_after + after


def isolate(prefix: str, suffix: str) -> Excerpt:
    """The method or top-level statement at the cursor. Both texts are normalized."""
    head, tail, module = _split(prefix, suffix, "")
    class_header, class_margin, members = "", "", _Level()
    definition = _DEFINED.search(head)
    if definition and definition[1] == "class" and keyword(head) in ("@", "class"):
        header = next_statement(head, definition.start())
        member = next_statement(head, header.end + 1) if header else None
        if header and member and (margin := indentation(head[member.start :])):
            inner_head, inner_tail, inner = _split(head[member.start :], tail, margin)
            if parses(head[: header.code_end] + " _") and inner_head.startswith(margin):
                class_header, class_margin = head[: header.code_end] + "\n", margin
                head, tail, members = inner_head, inner_tail, inner
    lines_above = prefix.count("\n", 0, len(prefix) - len(head))
    return Excerpt(head, tail, lines_above, module, class_header, class_margin, members)


def _last_start(prefix: str, margin: str) -> int:
    """Most of the prefix is as it was at the last key, so only its end is read again."""
    settled = prefix[: len(prefix) // _STRIDE * _STRIDE]
    known = _blocks(settled[: settled.rfind("\n") + 1], margin)
    offset = settled.rfind("\n") + 1 - len(known[-1].text) if known else 0
    return offset + max(_starts(prefix[offset:], margin), default=0)


def _split(prefix: str, suffix: str, margin: str) -> tuple[str, str, _Level]:
    start = _last_start(prefix, margin)
    # Read from the block's start, since the cursor may be inside a string.
    head = prefix[start:]
    line_end = suffix.find("\n") + 1 or len(suffix)
    later = (at - len(head) for at in _starts(head + suffix, margin))
    end = next((at for at in later if at >= line_end), len(suffix))
    level = _Level(_blocks(prefix[:start], margin), _blocks(suffix[end:], margin))
    return head, suffix[:end], level
