"""Which lines of a file have to be read again after an edit."""

import ast
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from burnish.quality.syntax.excerpt import Excerpt, isolate
from burnish.quality.syntax.parsing import ParsedModule
from burnish.quality.syntax.source import indentation

# Outside a function's body, a part is read alone only if it is this much shorter than its file.
_LEAST_LINES_SPARED = 200
_MAX_LINES_READ = 120
_CONTINUES = re.compile(r"\s|(?:else|elif|except|finally)\b")
# An import is judged by its users, and a last decorator belongs to the statement below.
_NEEDS_THE_REST = re.compile(r"\bimport\b|^@.*(?:\n(?!def |async |class ).*)*\Z", re.MULTILINE)

Span = tuple[int, int]


class Outline:
    """A text that parses, with the first and last lines of its functions and outer statements."""

    def __init__(self, module: ParsedModule) -> None:
        self.text = module.source.text
        self.functions = [(it.node.lineno, it.last_line) for it in module.functions]
        self.statements = _spans(module.tree.body)
        self._excerpt: tuple[object, Excerpt] | None = None

    @cached_property
    def lines(self) -> list[str]:
        """The lines of the text."""
        return self.text.split("\n")

    def around(self, line: int) -> Excerpt:
        """The method or top-level statement that holds a line."""
        if not self._excerpt or self._excerpt[0] != line:
            cursor = len("\n".join(self.lines[:line]))
            self._excerpt = line, isolate(self.text[:cursor], self.text[cursor:])
        return self._excerpt[1]

    def gap(self, start: int, end: int) -> Excerpt:
        """The surroundings of whatever takes the place of `lines[start:end]`."""
        if not self._excerpt or self._excerpt[0] != (start, end):
            above, below = [*self.lines[:start], "pass"], ["", *self.lines[end:]]
            self._excerpt = (start, end), isolate("\n".join(above), "\n".join(below))
        return self._excerpt[1]


class Region(NamedTuple):
    """From below `excerpt.lines_above` to the old line `end`. It holds the `edited` lines."""

    excerpt: Excerpt
    end: int
    edited: list[str]


def edited_region(before: Outline, lines: list[str]) -> Region | None:
    """The function or the few top-level statements that hold the edit. None if nothing so small."""
    kept_above = Prefix.similarity(before.lines, lines)
    kept_below = Postfix.similarity(before.lines[kept_above:], lines[kept_above:])
    edited = lines[kept_above : len(lines) - kept_below]
    last_replaced = len(before.lines) - kept_below
    if function := _edited_function(before, kept_above, last_replaced, edited):
        excerpt = before.around(function[0])
        end = excerpt.lines_above + (excerpt.head + excerpt.tail).removesuffix("\n").count("\n") + 1
        if end >= max(function[1], last_replaced):
            return Region(excerpt, end, edited)
    span = _edited_statements(before, lines, kept_above, last_replaced)
    return span and Region(before.gap(*span), span[1], edited)


def _edited_function(
    before: Outline, kept_above: int, last_replaced: int, edited: list[str]
) -> Span | None:
    """The outermost function that starts above the edit, if the edit only changes its body."""
    for first, last in before.functions:
        if first <= kept_above <= last + 1:
            depth = len(indentation(before.lines[first - 1]))
            touched = (*edited, *before.lines[max(kept_above, last) : last_replaced])
            if all(len(indentation(line)) > depth or not line.strip() for line in touched):
                return first, last
    return None


def _edited_statements(
    before: Outline, lines: list[str], kept_above: int, last_replaced: int
) -> Span | None:
    """The slice of the old lines between the nearest statements that the edit leaves alone."""
    starts = [0, *(last for _, last in before.statements if last <= kept_above)]
    below = (first - 1 for first, _ in before.statements if first > last_replaced)
    end = next(below, len(before.lines))
    new_end = end + len(lines) - len(before.lines)
    code = (line for line in lines[starts[-1] : new_end] if line.lstrip()[:1] not in ("", "#"))
    if _CONTINUES.match(next(code, "")) and len(starts) > 1:
        starts.pop()
    block = lines[starts[-1] : new_end]
    if len(block) > _MAX_LINES_READ or len(lines) - len(block) < _LEAST_LINES_SPARED:
        return None
    return None if _NEEDS_THE_REST.search("\n".join(block)) else (starts[-1], end)


def _spans(statements: Sequence[ast.stmt]) -> list[Span]:
    """Statements that a semicolon joins count as one."""
    spans: list[Span] = []
    for node in statements:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        if spans and first == spans[-1][1]:
            first = spans.pop()[0]
        spans.append((first, node.end_lineno or first))
    return spans
