"""What the text around the cursor says about the completion that belongs there."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from burnish.prompt.lexer import marks, without_comment

_NEARBY = 4000
_CLOSERS = re.compile(r"""[\s)\]}"':,;]*""")
_DEFINITION = re.compile(r"^[ \t]*(?:async def|def|class) ", re.MULTILINE)
_DOCUMENTED = re.compile(r"""(?:(?!:\n).)*:\s*r?("{3}|'{3})(?:(?!\1).)*\1\s*""", re.DOTALL)
_INDENTED = re.compile(r"^([ \t]+)\S", re.MULTILINE)
_KEYWORDS = "async|class|def|elif|else|except|finally|for|if|try|while|with"
_BODY = re.compile(rf"^([ \t]*)(?:{_KEYWORDS})\b.*:\n+(?=\1([ \t]+)\S)", re.MULTILINE)


@dataclass(frozen=True)
class Place:
    """`before` and `after` are the cursor's line; `above` and `below` its non-blank neighbours.

    `quote` is the string that the cursor is in, and `quote_closed` whether the suffix ends it.
    `depth` brackets are open, of which the suffix leaves `unclosed` open. `unit` is one level of
    the file's indentation. `documented` is the `def` line above, if only a docstring follows it.
    `margin` is the indentation of the last line with text, or of its statement if that is a header
    over several lines.
    """

    before: str
    after: str
    above: str
    below: str
    quote: str
    quote_closed: bool
    in_comment: bool
    depth: int
    unclosed: int
    unit: str
    documented: str
    margin: int

    @property
    def at_line_end(self) -> bool:
        """Nothing follows on this line but what editors close by themselves."""
        return bool(_CLOSERS.fullmatch(self.after))

    @property
    def in_code(self) -> bool:
        """The cursor is outside strings, comments and brackets."""
        return not (self.quote or self.in_comment or self.depth)

    @property
    def deepest_indent(self) -> int:
        """The widest indentation that a statement on this line can have."""
        return self.margin + indent_width(self.unit) * opens_block(self.above)

    @property
    def lacks_indent(self) -> bool:
        """The line is blank so far, and the user has not settled its indentation."""
        if self.before.strip():
            return False
        shallow = indent_width(self.before) <= self.margin
        return not self.before or (opens_block(self.above) and shallow)

    @property
    def block_header(self) -> str | None:
        """The line whose missing body belongs at the cursor. Elsewhere one line is offered."""
        if not self.in_code or self.after.strip():
            return None
        header = self.before if self.before.strip() else self.above
        if opens_block(header):
            header = " " * self.margin + header.lstrip()
        else:
            is_inside = indent_width(self.before) > indent_width(self.documented)
            header = self.documented if is_inside and not self.before.strip() else ""
        return header if header and indent_width(self.below) <= indent_width(header) else None


def indent_width(line: str) -> int:
    """The width of a line's indentation, with a tab as four columns."""
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def opens_block(line: str) -> bool:
    """Whether the line's code ends in a colon."""
    return without_comment(line).endswith(":")


@lru_cache(maxsize=4)
def place_at(prefix: str, suffix: str) -> Place:
    """Describe the cursor. The work hardly grows with the file."""
    head, _, before = prefix[-_NEARBY:].rpartition("\n")
    after, _, tail = suffix[:_NEARBY].partition("\n")
    latest = prefix[_safe_start(prefix) :]
    quote, in_comment, depth = _state_at_end(latest)
    quote_closed = _closes(suffix, after, quote)
    ahead = suffix[:_NEARBY]
    if next_definition := _DEFINITION.search(ahead, 1):
        ahead = ahead[: next_definition.start()]
    above = head.rstrip().rpartition("\n")[2]
    last = before if before.strip() else above
    is_header = opens_block(last) and not (quote or depth)
    return Place(
        before=before,
        after=after,
        above=above,
        below=next((line for line in tail.split("\n") if line.strip()), ""),
        quote=quote,
        quote_closed=quote_closed,
        in_comment=in_comment,
        depth=depth,
        unclosed=max(0, depth - _spare_closers(ahead, quote if quote_closed else "")),
        unit=_indent_unit(f"{_whole_lines(head, prefix)}\n{before}x\n{tail}"),
        documented=_documented(latest),
        margin=indent_width(_last_statement(latest) if is_header else last),
    )


def open_bracket(prefix: str) -> int | None:
    """The offset of the innermost bracket that is open at the end of a text."""
    start, opened = _safe_start(prefix), []
    for mark in marks(prefix[start:]):
        if mark.kind == "open":
            opened.append(start + mark.offset)
        elif mark.kind == "close":
            del opened[-1:]
    return opened[-1] if opened else None


def _whole_lines(head: str, prefix: str) -> str:
    return head.partition("\n")[2] if len(prefix) > _NEARBY else head


def _safe_start(prefix: str) -> int:
    """The last definition, unless it may lie in a long string: no bracket is open there."""
    end = len(prefix)
    while (found := prefix.rfind("def ", 0, end)) >= 0:
        start = prefix.rfind("\n", 0, found) + 1
        if _DEFINITION.match(prefix, start):
            in_string = prefix.count('"""', 0, start) % 2 or prefix.count("'''", 0, start) % 2
            return 0 if in_string else start
        end = start
    return 0


def _documented(text: str) -> str:
    """The first line of a definition that has a docstring and nothing else."""
    found = _DOCUMENTED.fullmatch(text) if len(text) < _NEARBY and _DEFINITION.match(text) else None
    return text.partition("\n")[0] if found else ""


def _last_statement(text: str) -> str:
    """The last statement on one line, less its comments, strings and what is in brackets."""
    outside, position, depth = [], 0, 0
    for mark in marks(text):
        if not depth:
            outside.append(text[position : mark.offset])
        step = (mark.kind in ("open", "quote")) - (mark.kind in ("close", "unquote"))
        depth, position = max(0, depth + step), mark.offset + len(mark.text.rstrip("\n"))
    code = "".join([*outside, text[position:]]).replace("\\\n", " ")
    return code.rstrip().rpartition("\n")[2]


def _state_at_end(text: str) -> tuple[str, bool, int]:
    quote, in_comment, depth = "", False, 0
    for mark in marks(text):
        quote = mark.text if mark.kind == "quote" else ""
        in_comment = mark.kind == "comment" and mark.offset + len(mark.text) == len(text)
        depth = max(0, depth + (mark.kind == "open") - (mark.kind == "close"))
    return quote, in_comment, depth


def _closes(suffix: str, after: str, quote: str) -> bool:
    if len(quote) == 3:
        return suffix.count(quote) % 2 == 1
    return bool(quote) and any(mark.kind == "unquote" for mark in marks(after, quote))


def _spare_closers(text: str, quote: str) -> int:
    depth = lowest = 0
    for mark in marks(text, quote):
        depth += (mark.kind == "open") - (mark.kind == "close")
        lowest = min(lowest, depth)
    return -lowest


def _indent_unit(text: str) -> str:
    """The commonest step into a body, as any one may be odd."""
    if steps := Counter(step for _, step in _BODY.findall(text)):
        [(step, _)] = steps.most_common(1)
        return "\t" if "\t" in step else step
    indented = _INDENTED.search(text)
    return "\t" if indented and indented.group(1).startswith("\t") else "    "
