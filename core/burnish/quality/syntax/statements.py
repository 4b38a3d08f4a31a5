"""Where a statement ends, in text that need not parse."""

import re
from dataclasses import dataclass

from burnish.quality.syntax.source import COMMENT, LONG_STRING, SHORT_STRING

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(rf"""{LONG_STRING}|\"\"\"|'''|{SHORT_STRING}|{COMMENT}|\\\n|["'()\[\]{{}}\n]""")
# No line within brackets can start with one of these.
_ONLY_STARTS_STATEMENTS = re.compile(
    r"[ \t]*(?:def|class|return|import|while|try|except|finally|with|raise|pass|elif|assert)\b"
)
_KEYWORD = re.compile(r"\s*(?:async\s+)?(@|\w*)")
_BLANK_LINES = re.compile(rf"(?:[ \t\f]*+(?:{COMMENT})?(?:\n|\Z))*+")

BLOCK_KEYWORDS = frozenset(
    {"def", "class", "if", "elif", "else", "for", "while", "with", "try", "except", "finally"}
)


@dataclass(frozen=True)
class Statement:
    """A logical line, by offsets. It starts with its indentation and ends before its newline.

    `code_end` leaves out a last comment. `unclosed` holds what would close its open brackets and
    its open string.
    """

    start: int
    code_end: int
    end: int
    unclosed: str


def next_statement(text: str, offset: int) -> Statement | None:
    """The first logical line from `offset`, which is the start of a line, or None at the end."""
    blank = _BLANK_LINES.match(text, offset)
    start = blank.end() if blank else offset
    if start >= len(text):
        return None
    closers: list[str] = []
    end, comment = len(text), range(0)
    for match in _TOKEN.finditer(text, start):
        token = match[0]
        if token == "\n":
            if not closers or _ONLY_STARTS_STATEMENTS.match(text, match.end()):
                end = match.start()
                break
        elif token in _CLOSERS:
            closers.append(_CLOSERS[token])
        elif token in (")", "]", "}"):
            del closers[-1:]
        elif token in ('"', "'", '"""', "'''"):
            closers.append(token)
            end = line_end(text, match.start()) if len(token) == 1 else end
            break
        elif token[0] == "#":
            comment = range(*match.span())
    code_end = comment.start if comment and comment.stop == end else end
    code_end = start + len(text[start:code_end].rstrip())
    return Statement(start, code_end, end, "".join(reversed(closers)))


def statements(text: str) -> list[Statement]:
    """All the logical lines of a text."""
    found: list[Statement] = []
    offset = 0
    while statement := next_statement(text, offset):
        found.append(statement)
        offset = statement.end + 1
    return found


def line_end(text: str, offset: int) -> int:
    """The offset of the newline after `offset`, or the length of the text."""
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def keyword(code: str) -> str:
    """The first word of a statement, after any `async`; `@` for a decorator."""
    match = _KEYWORD.match(code)
    return match[1] if match else ""
