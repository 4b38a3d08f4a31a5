"""Turns the IPython syntax in a notebook cell into Python, line for line."""

import re
from dataclasses import dataclass

from burnish.quality.syntax.statements import line_end

# The name of the stand-in that runs magics.
KERNEL = "_ipython"

_PYTHON_CELL = re.compile(r"%%(time|timeit|capture|prun|debug|memit|python3?)\b")
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(%%.*)")
_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*+)
    (?:
        (?P<target>[\w.,()\[\] \t]+=[ \t]*)?(?P<escape>%[A-Za-z_%]|!(?!=)).*
      | \?.* | [\w.*%\[\]]+\?\??[ \t]*$
      | (?:pip|conda|mamba|uv|cd|ls|cat|mkdir|rm|cp|mv|run|matplotlib|load_ext|autoreload|env)
        [ \t]+(?!(?:if|in|is|and|or|not)\b)(?:[\w~"']|[-./]\S).*
    )""",
    re.VERBOSE,
)
_TIMED = re.compile(
    r"%(?:time|timeit|prun|memit)(?:[ \t]+-(?:[nrpls][ \t]*\w+|[a-z]\b))*[ \t]+(?=\S)"
)
_TOKEN = re.compile(
    r"""\#.* | \\\n | [\n()\[\]{}]
    | (?P<long>'''|\"\"\")(?:\\[\s\S]|(?!(?P=long))[^\\])*+(?:(?P=long)|\\?\Z)
    | (?P<short>['"])(?:\\[\s\S]|(?!(?P=short))[^\\\n])*+(?P=short)?""",
    re.VERBOSE,
)
_DEPTH = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_EXPANDED = re.compile(r"[${]([^\W\d]\w*)")
_BOUND = re.compile(r"(?<![${\w])(\w++)(?=\s*(?:[,):]|=(?!=)|\sin\s))")


@dataclass(frozen=True)
class Line:
    """A line as Python. From column `at` (from 0) on, it stands `shift` characters to the right
    of where it does in the cell. `magic` is the IPython text that it replaces."""

    text: str
    at: int = 0
    shift: int = 0
    magic: str = ""


def python_lines(cell: str) -> list[Line]:
    """One line for each of the cell's. The cell has LF line ends."""
    header = _CELL_MAGIC.match(cell)
    if header and not _PYTHON_CELL.match(header[1]):
        return [Line("", magic=text) for text in cell.split("\n")]
    lines: list[Line] = []
    bound = frozenset(_BOUND.findall(cell) if _EXPANDED.search(cell) else ())
    start = 0
    while start <= len(cell):
        magic = _MAGIC.match(cell, start, line_end(cell, start))
        end = _magic_end(cell, start) if magic else _statement_end(cell, start)
        first, *rest = cell[start:end].split("\n")
        if magic:
            lines += _masked(magic, rest, bound)
        else:
            lines += map(Line, (first, *rest))
        start = end + 1
    return lines


def _masked(magic: re.Match[str], continued: list[str], bound: frozenset[str]) -> list[Line]:
    kept = magic["indent"] + (magic["target"] or "")
    command = magic[0][len(kept) :]
    if timed := _TIMED.match(command):
        code = Line(kept + command[timed.end() :], len(kept), -timed.end())
        return [code, *map(Line, continued)]
    # `!ls {folder}` reads a variable, while `!echo $HOME` does not.
    expanded = dict.fromkeys(_EXPANDED.findall(" ".join([command, *continued])))
    variables = [name for name in expanded if name in bound]
    call = Line(f"{kept}{KERNEL}.run({', '.join(variables)})", magic=command)
    return [call, *(Line("", magic=text) for text in continued)]


def _magic_end(cell: str, start: int) -> int:
    end = line_end(cell, start)
    while end < len(cell) and cell[end - 1] == "\\":
        end = line_end(cell, end + 1)
    return end


def _statement_end(cell: str, start: int) -> int:
    """The end of a logical line: a `%` inside brackets or a string starts no magic."""
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += _DEPTH.get(token[0], 0)
        if token[0] == "\n" and depth <= 0:
            return token.start()
    return len(cell)
