"""The repair step that guard and trainer share: make code that is being typed parse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from burnish.quality.syntax.parsing import parses
from burnish.quality.syntax.source import indentation
from burnish.quality.syntax.statements import BLOCK_KEYWORDS, Statement, keyword, statements

Insertion = tuple[int, str]

# A call, so that no rule takes the block for an empty one.
_BODY = " _()"
# What may stand for the text that is not written yet, as in `x = ¦` or `for ¦`.
_GAPS = ("", " _", " _ in _", " in _", " else _", " _ else _", ": _", " _: _", " _()", " import _")
_QUOTE = re.compile("['\"]+")


@dataclass(frozen=True)
class Repaired:
    """Text, and what to insert where for it to parse."""

    original: str
    insertions: tuple[Insertion, ...] = ()

    @cached_property
    def text(self) -> str:
        """The text with its insertions."""
        text = self.original
        for at, inserted in reversed(self.insertions):
            text = text[:at] + inserted + text[at:]
        return text

    def without_insertions(self, text: str) -> str:
        """Take the insertions out of a text that has them where `text` does."""
        for at, inserted in self.insertions:
            text = text[:at] + text[at + len(inserted) :]
        return text

    def original_offset(self, offset: int) -> tuple[int, bool]:
        """Where an offset was in the original, and whether it lies in inserted text."""
        for at, inserted in self.insertions:
            if offset < at:
                break
            if offset < at + len(inserted):
                return at, True
            offset -= len(inserted)
        return offset, False


def repair(
    text: str, cursor: int, *, fill_gap: bool = False, indented: bool = False
) -> Repaired | None:
    """Finish the statement at the cursor: close its brackets and supply the blocks that it needs.

    With `fill_gap`, an operand or a string may be unfinished too: that is for the code around a
    completion, since a completion that ends so does break the syntax. `indented` text is a
    member of a class. None if nothing helps.
    """
    frame = "class _:\n" if indented else ""
    if parses(frame + text):
        return Repaired(text)
    for gap in _GAPS if fill_gap else ("",):
        filled = text[:cursor] + gap + text[cursor:]
        for endings in _endings(filled, cursor + len(gap), fill_gap):
            shifted = [(at - len(gap) if at > cursor else at, ending) for at, ending in endings]
            insertions = [pair for pair in [(cursor, gap), *shifted] if pair[1]]
            candidate = Repaired(text, tuple(sorted(insertions, key=lambda pair: pair[0])))
            if insertions and parses(frame + candidate.text):
                return candidate
    return None


def _endings(text: str, cursor: int, lenient: bool) -> Iterator[list[Insertion]]:
    """The ways to end the last statement that starts before the cursor."""
    found = statements(text)
    before = list(takewhile(lambda it: text[it.start : cursor].strip() != "", found))
    if not before:
        yield []
        return
    current, after = before[-1], found[len(before) :]
    quote = _QUOTE.match(current.unclosed)
    if quote and len(quote[0]) == 1 and not lenient:
        return
    if current.unclosed:
        # An open bracket or string swallows the lines after the cursor, so close it before them.
        head = statements(text[: _end_of_cursor_line(text, cursor)])[-1]
        closings = [(head.code_end, head.unclosed), (current.code_end, current.unclosed)]
        # Some brackets may not be empty, as in `tuple[` and `import (`.
        closings.append((head.code_end, "_" + head.unclosed))
        if quote and len(quote[0]) > 1:
            closings.insert(0, (max(head.code_end, cursor), " " + head.unclosed))
    else:
        closings = [(current.code_end, "")]
    for at, closers in dict.fromkeys(closings):
        code = text[current.start : at] + closers
        following = next((it for it in statements(text[at:]) if it.start), None)
        next_line = text[at:][following.start : following.end] if following else ""
        ending = closers + _block_ending(code, next_line, may_add_colon=lenient or bool(closers))
        yield [(at, ending), *_handlers(text, before, after, at)]


def _end_of_cursor_line(text: str, cursor: int) -> int:
    end = text.find("\n", cursor - 1 if text[cursor - 1] == "\n" else cursor)
    return len(text) if end < 0 else end


def _block_ending(code: str, next_line: str, *, may_add_colon: bool) -> str:
    word, margin = keyword(code), indentation(code)
    if word == "@":
        decorates = keyword(next_line) in ("@", "def", "class") and indentation(next_line) == margin
        return "" if decorates else f"\n{margin}def _():{_BODY}"
    colon = ""
    if not code.endswith(":"):
        if word not in BLOCK_KEYWORDS or not may_add_colon or parses(code.lstrip()):
            return ""
        colon = ":"
    if len(indentation(next_line)) > len(margin):
        return colon
    return colon + (f"\n{margin} case _:{_BODY}" if word == "match" else _BODY)


def _handlers(
    text: str, before: list[Statement], after: list[Statement], end: int
) -> Iterator[Insertion]:
    """A `finally` for each `try` around the cursor that has no handler yet, innermost first."""
    depth = len(text)
    rest = [text[it.start : it.code_end] for it in after]
    for statement in reversed(before):
        code = text[statement.start : statement.code_end]
        margin = indentation(code)
        if len(margin) >= depth:
            continue
        depth = len(margin)
        if keyword(code) == "try":
            ends = (at for at, line in enumerate(rest) if len(indentation(line)) <= depth)
            body = next(ends, len(rest))
            sibling = rest[body] if body < len(rest) else ""
            if keyword(sibling) not in ("except", "finally") or indentation(sibling) != margin:
                yield after[body - 1].code_end if body else end, f"\n{margin}finally:{_BODY}"
