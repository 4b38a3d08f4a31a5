"""The only place that converts between the editor's positions and Python's characters."""

import io
from collections.abc import Sequence

from lsprotocol import types

from burnish.quality.model.finding import Edit, Finding
from burnish.quality.syntax.source import BOM

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}

# A position's line and character.
Pair = tuple[int, int]


def split_lines(text: str) -> list[str]:
    """An editor's lines, with their ends: only LF, CRLF and CR end one. The last has no end."""
    lines = io.StringIO(text, newline="").readlines()
    if not text or text[-1] in "\r\n":
        lines.append("")
    return lines


class Positions:
    """Counts columns in the units that the client chose. A place past an end means that end."""

    def __init__(self, encoding: str = "utf-16") -> None:
        self.use(encoding)

    def use(self, encoding: str) -> None:
        """Count in `utf-8`, `utf-16` or `utf-32` units from now on."""
        self._codec, self._unit_bytes = _CODECS[encoding]

    def offset(self, text: str, position: types.Position) -> int:
        """The index in `text` of a position."""
        lines = split_lines(text)
        line, column = self.place(lines, position)
        return sum(map(len, lines[: line - 1])) + column - 1

    def position(self, text: str, offset: int) -> types.Position:
        """The position of an index in `text`."""
        if offset and text.startswith("\r\n", offset - 1):
            offset -= 1
        lines = split_lines(text[:offset])
        return types.Position(len(lines) - 1, self._units(lines[-1]))

    def span(self, text: str, where: types.Range) -> tuple[int, int]:
        """The indices in `text` of a range's start and end."""
        start = self.offset(text, where.start)
        end = start if where.end == where.start else self.offset(text, where.end)
        return min(start, end), max(start, end)

    def place(self, lines: Sequence[str], position: types.Position) -> tuple[int, int]:
        """A position as findings have it: line and column from 1, in characters."""
        if position.line >= len(lines):
            return len(lines), len(lines[-1]) + 1
        content = lines[position.line].rstrip("\r\n")
        return position.line + 1, self._characters(content, position.character) + 1

    def of_place(self, lines: Sequence[str], line: int, column: int) -> types.Position:
        """The position of a line and column that count from 1, in characters."""
        return types.Position(*self._pair(lines, line, column))

    def range_of(self, lines: Sequence[str], thing: Finding | Edit) -> types.Range:
        """The range of a finding or an edit. Their columns do not count a byte order mark."""
        start, end = self.bounds(lines, thing)
        return types.Range(types.Position(*start), types.Position(*end))

    def bounds(self, lines: Sequence[str], thing: Finding | Edit) -> tuple[Pair, Pair]:
        """The same range as plain numbers."""
        mark = lines[0].startswith(BOM)
        start = self._pair(lines, thing.line, thing.column + (mark and thing.line == 1))
        end = self._pair(lines, thing.end_line, thing.end_column + (mark and thing.end_line == 1))
        return start, max(start, end)

    def whole_line(self, lines: Sequence[str], line: int) -> tuple[Pair, Pair]:
        """The bounds of a line, from 1, without its indentation."""
        content = lines[min(line, len(lines)) - 1].rstrip()
        start, end = len(content) - len(content.lstrip()) + 1, len(content) + 1
        return self._pair(lines, line, start), self._pair(lines, line, end)

    def _pair(self, lines: Sequence[str], line: int, column: int) -> Pair:
        if line > len(lines):
            return len(lines) - 1, self._units(lines[-1])
        index = max(line - 1, 0)
        return index, self._units(lines[index].rstrip("\r\n")[: max(column - 1, 0)])

    def _units(self, text: str) -> int:
        if text.isascii():
            return len(text)
        return len(text.encode(self._codec, "surrogatepass")) // self._unit_bytes

    def _characters(self, content: str, units: int) -> int:
        """How many whole characters the first `units` hold."""
        content = content[:units]
        if content.isascii():
            return len(content)
        for count, character in enumerate(content):
            units -= self._units(character)
            if units < 0:
                return count
        return len(content)
