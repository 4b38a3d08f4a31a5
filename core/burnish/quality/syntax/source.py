"""Source text in the one form that every analyzer reads, and positions within it."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

BOM = "\ufeff"
_SURROGATE = re.compile("[\ud800-\udfff]")

# Possessive repeats keep a string that never ends from being scanned again and again.
LONG_STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"""' + "|" + r"'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+'''"
)
SHORT_STRING = r'"(?:[^"\\\n]++|\\[\s\S])*+"' + "|" + r"'(?:[^'\\\n]++|\\[\s\S])*+'"
COMMENT = r"#[^\n]*+"
STRING_OR_COMMENT = re.compile(f"{LONG_STRING}|{SHORT_STRING}|{COMMENT}")
NAME = re.compile(r"[^\W\d]\w*")


def normalize(text: str) -> str:
    """Text with no BOM, LF line ends and no lone surrogates. Lines and columns are unchanged."""
    text = text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def indentation(line: str) -> str:
    """The blanks that a line starts with."""
    return line[: len(line) - len(line.lstrip(" \t\f"))]


class Source:
    """Normalized text. Lines and columns count from 1, in characters; offsets from 0."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Not splitlines(), which also splits at a form feed and U+2028 where Python does not.
        self.lines = text.split("\n")
        # What `Site.file_matches` has found, by pattern.
        self.matches: dict[str, str] = {}

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    def byte_offset(self, line: int, byte: int) -> int:
        """The offset of a position as `ast` gives it."""
        return self.offset(line, self.column(line, byte))

    def offset(self, line: int, column: int) -> int:
        """The offset of a position. One past the end of its line or of the text is clamped."""
        if line > len(self.lines):
            return len(self.text)
        return self._starts[line - 1] + min(column - 1, len(self.lines[line - 1]))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset."""
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def column(self, line: int, byte: int) -> int:
        """The column of a position that `ast` gives in UTF-8 bytes from 0."""
        text = self.lines[line - 1] if line <= len(self.lines) else ""
        if text.isascii():
            return byte + 1
        return len(text.encode()[:byte].decode(errors="ignore")) + 1
