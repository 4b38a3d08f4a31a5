"""Where a solution can be cut open, so that a left-to-right model can fill it in again.

A gap is kept only if the rule that stops a sample would end the text exactly where the gap
ends. So each one is a suggestion that the editor could really show.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from burnish.prompt.filters import fit
from burnish.prompt.lexer import marks
from burnish.quality.syntax.parsing import parse
from burnish_server.inference.slots import shared_length

MAX_LINES = 3
_MIN_PLAIN = 8
_LINE = re.compile(r"^[ \t]*([^\s#].*)$", re.MULTILINE)
_LEAD = re.compile(r"(?:return|raise|yield|if|elif|while|for .+? in|[\w., ]+ [-+|]?=) ")
_CALL_OR_ATTRIBUTE = re.compile(r"\w[(.]")


@dataclass(frozen=True)
class Gap:
    """`clean[start:end]` is taken out. `rejected` in its place gives the tempting solution."""

    start: int
    end: int
    rejected: str | None = None


def find_gaps(prompt: str, clean: str, tempting: str | None) -> list[Gap]:
    """Return up to three gaps at the weakness, widest first, then one for each other line."""
    solution = _Solution(prompt, clean)
    lines = list(_LINE.finditer(clean))
    weak = [gap for line in lines for gap in _weak_gaps(solution, line, tempting or clean)]
    others = [
        line
        for line in lines
        if not any(gap.start < line.end() and line.start() < gap.end for gap in weak)
    ]
    plain = [Gap(_value_start(line), line.end()) for line in others]
    return weak[:2] + weak[2:][-1:] + [gap for gap in plain if solution.is_worth_asking(gap)]


class _Solution:
    def __init__(self, prompt: str, clean: str) -> None:
        self.prompt = prompt
        self.clean = clean
        self._bound = list(_bindings(prompt, clean))

    def suits(self, start: int, end: int, text: str) -> bool:
        """Whether a model that sees only what is before `start` could offer just this text."""
        prefix, suffix = self.prompt + self.clean[:start], self.clean[end:]
        named_here = {name for offset, name in self._bound if start <= offset < end}
        named_before = {name for offset, name in self._bound if offset < start}
        needs_a_lucky_name = (named_here - named_before) & set(re.findall(r"\w+", suffix))
        # The blank line ends a block that is the last thing in its file.
        offered = fit(prefix, suffix, f"{text}{suffix}\n")
        return bool(text) and offered == text and not needs_a_lucky_name

    def is_worth_asking(self, gap: Gap) -> bool:
        text = self.clean[gap.start : gap.end]
        return len(text) >= _MIN_PLAIN and self.suits(gap.start, gap.end, text)


def _bindings(prompt: str, clean: str) -> Iterator[tuple[int, str]]:
    """Each name that is given a value, with its offset from the start of `clean`."""
    lines = (prompt + clean).split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=-len(prompt)))
    for node in ast.walk(parse(prompt + clean)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            before = lines[node.lineno - 1].encode()[: node.col_offset].decode()
            yield starts[node.lineno - 1] + len(before), node.id
        elif isinstance(node, ast.ExceptHandler) and node.name and node.type:
            yield starts[node.lineno - 1] + node.type.col_offset, node.name


def _weak_gaps(solution: _Solution, line: re.Match[str], tempting: str) -> Iterator[Gap]:
    """The gaps that start on this line and hold all that differs between the solutions."""
    clean = solution.clean
    first, last = _difference(clean, tempting)
    if clean == tempting or not line.start(1) <= first <= line.end():
        return
    inner = [found.end() for found in _CALL_OR_ATTRIBUTE.finditer(clean, line.start(), first)]
    for start in sorted({line.start(1), _value_start(line), *inner}):
        for end in _ends(clean, start):
            other = tempting[start : len(tempting) - len(clean) + end]
            covers = start <= first and end >= last
            if covers and all(solution.suits(start, end, t) for t in (clean[start:end], other)):
                yield Gap(start, end, other)
                break


def _difference(clean: str, tempting: str) -> tuple[int, int]:
    """The length of the common start, and where in `clean` the common end begins."""
    return shared_length(clean, tempting), len(clean) - shared_length(clean[::-1], tempting[::-1])


def _value_start(line: re.Match[str]) -> int:
    """Where the line goes on after its keyword, or after the name that it assigns to."""
    lead = _LEAD.match(line[1])
    return line.start(1) + (lead.end() if lead else 0)


def _ends(clean: str, start: int) -> Iterator[int]:
    """Where a gap might end: at a bracket that an editor closed, or with one of its lines."""
    lines = clean[start:].split("\n")[:MAX_LINES]
    if clean[start - 1 : start] == "(":
        yield from (start + mark.offset for mark in marks(lines[0]) if mark.kind == "close")
    yield from (start + length - 1 for length in accumulate(len(line) + 1 for line in lines))
