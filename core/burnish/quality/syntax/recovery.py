"""Mask the statements that do not parse, so that the rest of a file can still be analysed.

Every other statement keeps its line and column. Each logical line is first tried alone, which
finds any number of faults in one pass; faults of structure are then fixed one parse at a time.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from burnish.quality.syntax.parsing import ParsedModule, parse_module, parses
from burnish.quality.syntax.source import NAME, Source, indentation
from burnish.quality.syntax.statements import (
    BLOCK_KEYWORDS,
    Statement,
    keyword,
    line_end,
    next_statement,
)

# Past these, the text is hardly Python, and trying on would take time in the square of its size.
_MAX_REPARSES = 20
_MAX_CHARACTERS_READ = 8_000_000

_FRAMES = {
    "elif": "if _: _\n{}",
    "else": "if _: _\n{}",
    "except": "try: _\n{}",
    "finally": "try: _\n{}",
    "try": "{}\nfinally: _",
    "@": "{}\ndef _(): _",
}
_HEADERS = {
    "elif": "elif _:",
    "else": "else:",
    "try": "try:",
    "except": "except _:",
    "finally": "finally:",
    "for": "for _ in _:",
    "while": "while _:",
    "match": "match _:",
    "case": "case [_]:",
}
_DEFINITION = re.compile(r"\s*((?:async\s+)?def|class)\b\s*([A-Za-z_]\w*)?")


@dataclass(frozen=True)
class Recovered:
    """A module in which the `masked` lines stand in for broken ones, which held `names`."""

    module: ParsedModule
    masked: frozenset[int]
    names: frozenset[str]


def recover(source: Source) -> Recovered | None:
    """What can be saved of source that does not parse, or None."""
    pieces = _pieces(source.text)
    if pieces is None:
        return None
    lines = list(source.lines)
    masked: set[int] = set()
    starts = [source.position(statement.start)[0] for statement, _ in pieces]
    for index, (statement, sound) in enumerate(pieces):
        first, (last, column) = starts[index], source.position(statement.code_end)
        after = source.lines[starts[index + 1] - 1] if index + 1 < len(pieces) else ""
        has_body = len(indentation(after)) > len(indentation(lines[first - 1]))
        if not sound:
            stand_in = _stand_in(lines[first - 1], has_body)
            lines[first - 1 : last] = [stand_in, *[""] * (last - first)]
            masked.update(range(first, last + 1))
        elif source.text[statement.code_end - 1] == ":" and not has_body:
            lines[last - 1] = lines[last - 1][: column - 1] + " _()"
            masked.add(last)
    for _ in range(min(_MAX_REPARSES, _MAX_CHARACTERS_READ // (len(source.text) + 1))):
        try:
            module = parse_module(Source("\n".join(lines)))
        except SyntaxError as error:
            masked.update(_fix_structure(lines, starts, error))
        else:
            broken = " ".join(source.lines[line - 1] for line in masked)
            return Recovered(module, frozenset(masked), frozenset(NAME.findall(broken)))
    return None


def _pieces(text: str) -> list[tuple[Statement, bool]] | None:
    """Each logical line, and whether it parses alone."""
    pieces: list[tuple[Statement, bool]] = []
    offset = read = 0
    while statement := next_statement(text, offset):
        read += statement.end - statement.start
        if read > _MAX_CHARACTERS_READ:
            return None
        code = text[statement.start : statement.code_end].lstrip(" \t\f")
        sound = not statement.unclosed and _parses_alone(code)
        if not sound:
            end = _end_by_indentation(text, statement)
            statement = Statement(statement.start, end, end, "")
        pieces.append((statement, sound))
        offset = statement.end + 1
    return pieces


@lru_cache(maxsize=8192)
def _parses_alone(code: str) -> bool:
    word = keyword(code)
    if code.endswith(":"):
        code += "\n case _: _" if word == "match" else " _"
    if word == "case" and parses(f"match _:\n {code}"):
        return True
    return parses(_FRAMES.get(word, "{}").format(code))


def _end_by_indentation(text: str, statement: Statement) -> int:
    """An open bracket or quote swallows the lines after it. Indentation tells which are its own."""
    end = line_end(text, statement.start)
    first = text[statement.start : end]
    if keyword(first) in BLOCK_KEYWORDS and statement.unclosed:
        return end
    while end < statement.end:
        following = line_end(text, end + 1)
        line = text[end + 1 : following]
        code = line.lstrip()
        if code and code[0] not in ")]}" and len(indentation(line)) <= len(indentation(first)):
            break
        end = following
    return end


def _stand_in(line: str, has_body: bool) -> str:
    word = keyword(line)
    if definition := _DEFINITION.match(line):
        header = f"{definition[1]} {definition[2] or '_'}(*_):"
        header = header if parses(f"{header} _") else "def _(*_):"
    elif word in BLOCK_KEYWORDS or has_body:
        header = _HEADERS.get(word, "if _:")
    else:
        return indentation(line) + "_()"
    return indentation(line) + header + ("" if has_body else " _()")


def _fix_structure(lines: list[str], starts: list[int], error: SyntaxError) -> range:
    """Mask the statement that stands where it cannot, and give its lines."""
    at = error.lineno or len(lines)
    before = [line for line in starts if line <= at and lines[line - 1].strip()] or starts[:1]
    if error.msg.startswith("expected 'except'") and (line := _open_try(lines, before)):
        lines[line - 1] = lines[line - 1].replace("try", "if _", 1)
        return range(line, line + 1)
    if error.msg.startswith("expected an indented") or (
        len(before) > 1 and keyword(lines[before[-2] - 1]) == "@"
    ):
        before = before[:-1] or before
    return _mask(lines, starts, before[-1], error)


def _mask(lines: list[str], starts: list[int], first: int, error: SyntaxError) -> range:
    end = next((line for line in starts if line > first), len(lines) + 1)
    following = lines[end - 1] if end <= len(lines) else ""
    margin = indentation(lines[first - 1])
    has_body = len(indentation(following)) > len(margin)
    stand_in = margin + ("if _:" if has_body else "_()")
    if lines[first - 1] == stand_in or error.msg.startswith(("unexpected indent", "unindent")):
        stand_in = ""
    lines[first - 1 : end - 1] = [stand_in, *[""] * (end - first - 1)]
    return range(first, end)


def _open_try(lines: list[str], starts: list[int]) -> int | None:
    """The last `try` among these statements that no `except` or `finally` follows."""
    handled: set[str] = set()
    for line in reversed(starts):
        word, margin = keyword(lines[line - 1]), indentation(lines[line - 1])
        if word in ("except", "finally"):
            handled.add(margin)
        elif word == "try":
            if margin not in handled:
                return line
            handled.remove(margin)
    return None
