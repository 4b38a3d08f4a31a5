"""Breaks the lines that a fix makes too long, within their brackets, as a formatter would."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from burnish.quality.fixes.applying import apply_edits
from burnish.quality.fixes.file import FixedFile
from burnish.quality.model.finding import Edit, Fix
from burnish.quality.syntax.source import STRING_OR_COMMENT, indentation

_MAX_DEPTH = 4
_UNBRACKETED = re.compile(r"\s*(?:from \S+ import |(?:el)?if |while |return |\w+ = )(.*?):?$")
_NO_LIST = re.compile(r"\b(?:for|lambda)\b")
_LOGIC = re.compile(r" (?:and|or) ")
_CLAUSE = re.compile(r" (?=(?:for|if|and|or) )")


def wrapped(fix: Fix, file: FixedFile) -> Fix | None:
    """None if a line would go over the length that the project sets, and cannot be broken."""
    edits: list[Edit] = []
    for group in _by_lines(fix.edits):
        first, last = group[0].line, min(max(it.end_line for it in group), len(file.source.lines))
        old = file.source.lines[first - 1 : last]
        moved = (
            replace(it, line=it.line - first + 1, end_line=it.end_line - first + 1) for it in group
        )
        new = apply_edits("\n".join(old), moved).split("\n")
        if max(map(_width, new)) <= max(file.line_length, *map(_width, old), 0):
            edits += group
            continue
        lines = new if first in file.lines_in_strings else _broken_lines(new, first, file)
        if file.style.line_length and max(map(_width, lines)) > max(
            file.line_length, *map(_width, old)
        ):
            return None
        edits += (
            group if lines == new else [Edit(first, 1, last, len(old[-1]) + 1, "\n".join(lines))]
        )
    return replace(fix, edits=tuple(edits))


def _by_lines(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    group: list[Edit] = []
    for edit in sorted(edits, key=lambda it: (it.line, it.column, it.end_line, it.end_column)):
        if group and edit.line > group[-1].end_line:
            yield group
            group = []
        group.append(edit)
    yield from filter(None, [group])


def _width(line: str) -> int:
    return len(line.expandtabs(4))


def _broken_lines(lines: list[str], first: int, file: FixedFile) -> list[str]:
    def blank(token: re.Match[str]) -> str:
        return re.sub(r".", "#" if token[0][0] == "#" else "_", token[0])

    shapes = STRING_OR_COMMENT.sub(blank, "\n".join(lines)).split("\n")
    # A quote that is left opens a string which goes on below these lines.
    if any('"' in it or "'" in it for it in shapes):
        return lines
    # Only a whole statement may be given brackets: within one, they could regroup it.
    steps = (sum(map(it.count, "([{")) - sum(map(it.count, ")]}")) for it in shapes)
    depths = accumulate(steps, initial=0 if first in file.module.statement_lines else math.inf)
    return [
        it
        for line, shape, depth in zip(lines, shapes, depths, strict=False)
        for it in _broken(line, shape, file, _MAX_DEPTH - bool(depth))
    ]


def _broken(line: str, shape: str, file: FixedFile, depth: int) -> list[str]:
    """`shape` is the line with its strings and comments blanked. A comment stays on the first."""
    code = shape.partition("#")[0].rstrip()
    if _width(line) <= file.line_length or not depth or code.endswith("\\"):
        return [line]
    margin, comment = indentation(line), line[len(code) :]
    start, end, brackets = _widest(code, file.line_length, is_statement=depth == _MAX_DEPTH)
    if start >= end:
        return [line]
    inner = margin + file.step
    body = [(inner + line[start:end], inner + code[start:end])]
    if _width(body[0][0]) > file.line_length:
        body = [
            (inner + line[a:b] + z, inner + code[a:b] + z) for a, b, z in _items(code, start, end)
        ]
    return [
        line[:start] + brackets[:1] + comment,
        *(it for pair in body for it in _broken(*pair, file, depth - 1)),
        margin + brackets[1:] + line[end : len(code)],
    ]


def _widest(code: str, limit: int, *, is_statement: bool) -> tuple[int, int, str]:
    """The stretch to put on lines of its own, and the brackets that it needs."""
    rest = len(indentation(code)) + len(code)
    fitting = [(a, b) for a, b in _bracketed(code) if a <= limit and rest - b <= limit and b > a]
    bare = _UNBRACKETED.fullmatch(code) if is_statement else None
    if (
        bare
        and _may_be_bracketed(bare[1], code)
        and (not fitting or _LOGIC.search(_top_level(bare[1])))
    ):
        return *bare.span(1), "()"
    return *max(fitting, key=lambda it: it[1] - it[0], default=(0, 0)), ""


def _bracketed(code: str) -> Iterator[tuple[int, int]]:
    opened = []
    for mark in re.finditer(r"[][(){}]", code):
        if mark[0] in "([{":
            opened.append(mark.end())
        elif opened:
            yield opened.pop(), mark.start()


def _may_be_bracketed(part: str, code: str) -> bool:
    is_whole = all(part.count(left) == part.count(right) for left, right in ("()", "[]", "{}"))
    top = _top_level(part)
    return is_whole and not _NO_LIST.search(top) and (code.startswith("from ") or ")" in top)


def _top_level(code: str) -> str:
    """With all that is in brackets blanked."""
    depth, kept = 0, []
    for character in code:
        depth -= character in ")]}"
        kept.append("_" if depth else character)
        depth += character in "([{"
    return "".join(kept)


def _items(code: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """The arguments or clauses of a stretch, each with the comma that ends it."""
    top = _top_level(code[start:end]).rstrip(", ")
    is_list = "," in top and not _NO_LIST.search(top)
    at = 0
    for gap in re.finditer(r", *", top) if is_list else _CLAUSE.finditer(top):
        yield start + at, start + gap.start(), "," * is_list
        at = gap.end()
    yield start + at, start + len(top) if is_list else end, "," * is_list
