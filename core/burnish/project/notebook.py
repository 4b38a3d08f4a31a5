"""A notebook's code cells as one Python module, and the way back from it to the cells."""

import ast
import builtins
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from burnish.project.magics import KERNEL, Line, python_lines
from burnish.prompt.context import with_lf
from burnish.quality.fixes.applying import apply_edits
from burnish.quality.model.finding import Edit, Finding
from burnish.quality.syntax.parsing import NotJudgedError, parse

_KERNEL_NAMES = frozenset({KERNEL, "display", "get_ipython", "In", "Out", "_", "__", "ls", "pwd"})
_DEFINES_ANY_NAME = re.compile(r"%?(run|pylab|load)\b")
_FUTURE = re.compile(r"from __future__ import [\w, ]+(#.*)?$")


@dataclass(frozen=True)
class _Origin:
    cell: int
    number: int
    line: Line
    original: str


@dataclass(frozen=True)
class Joined:
    """Cells count from 0, in the order given. Lines and columns count from 1, in characters.

    `source` may start with lines that no cell has. They map to the start of a cell.
    """

    source: str
    _origins: tuple[_Origin, ...]

    def locate(self, line: int) -> tuple[int, int]:
        """The cell, and the line in it, that a line of `source` came from."""
        origin = self._origin(line)
        return origin.cell, origin.number

    def in_cell(self, finding: Finding) -> tuple[int, Finding]:
        """A finding's cell, and the finding with its range counted in that cell."""
        cell, line, column = self._place(finding.line, finding.column)
        end_cell, end_line, end_column = self._place(finding.end_line, finding.end_column)
        if end_cell != cell:
            end_line, end_column = line, len(self._origin(finding.line).original) + 1
        return cell, replace(
            finding, line=line, column=column, end_line=end_line, end_column=end_column
        )

    def in_cells(self, edits: Iterable[Edit]) -> dict[int, list[Edit]] | None:
        """Edits by their cells, counted there. None if one spans two, or a rewritten line.

        None also if they move a cell's last expression into a block, where it shows no value.
        """
        by_cell: dict[int, list[Edit]] = {}
        for edit in edits:
            takes_line_end = edit.end_column == 1 and edit.end_line > edit.line
            touched = self._origins[edit.line - 1 : edit.end_line - takes_line_end]
            if len({it.cell for it in touched}) != 1 or any(
                it.line.text != it.original for it in touched
            ):
                return None
            first, last = touched[0], touched[-1]
            end = (last.number + takes_line_end, edit.end_column)
            if takes_line_end and self.locate(edit.end_line) != (last.cell, last.number + 1):
                end = (last.number, len(last.original) + 1)
            by_cell.setdefault(first.cell, []).append(
                Edit(first.number, edit.column, *end, edit.text)
            )
        return None if any(self._hides_value(*it) for it in by_cell.items()) else by_cell

    def _hides_value(self, cell: int, edits: list[Edit]) -> bool:
        lines = {it.number: it.original for it in reversed(self._origins) if it.cell == cell}
        text = "\n".join(lines[number] for number in sorted(lines))
        return _shows_value(text) and not _shows_value(apply_edits(text, edits))

    def _origin(self, line: int) -> _Origin:
        return self._origins[min(max(line, 1), len(self._origins)) - 1]

    def _place(self, line: int, column: int) -> tuple[int, int, int]:
        origin = self._origin(line)
        if line > len(self._origins):
            column = len(origin.original) + 1
        elif column > origin.line.at:
            column = max(column - origin.line.shift, 1)
        return origin.cell, origin.number, min(column, len(origin.original) + 1)


def join_cells(cells: Sequence[str]) -> Joined:
    """Python that means what the cells do in IPython.

    Magics and shell escapes become calls, and the names that the kernel or a magic supplies are
    imported. Scored under a name that ends in `.ipynb`, it may also await and show values.
    """
    origins: list[_Origin] = []
    nodes: list[ast.AST] = []
    for index, text in enumerate(map(with_lf, cells or [""])):
        lines = _dedented(python_lines(text))
        if tree := _parsed(lines):
            nodes += ast.walk(tree)
        pairs = zip(lines, text.split("\n"), strict=True)
        origins += [_Origin(index, number, *pair) for number, pair in enumerate(pairs, 1)]
    origins = _with_futures_first(_with_kernel_names(origins, nodes))
    return Joined("".join(f"{origin.line.text}\n" for origin in origins), tuple(origins))


def _shows_value(cell: str) -> bool:
    tree = _parsed(_dedented(python_lines(cell)))
    match tree.body if tree else []:
        case [*_, ast.Expr(ast.Call(ast.Name("print" | "display")))]:
            return False
        case [*_, ast.Expr()]:
            return True
    return False


def _dedented(lines: list[Line]) -> list[Line]:
    """IPython takes the first line's indentation off every line."""
    first = next((line.text for line in lines if line.text.strip()), "")
    indent = first[: len(first) - len(first.lstrip(" \t"))]
    if not indent or first.lstrip().startswith("#"):
        return lines
    return [
        replace(line, text=line.text[len(indent) :], at=0, shift=line.shift - len(indent))
        if line.text.startswith(indent)
        else line
        for line in lines
    ]


def _parsed(lines: list[Line]) -> ast.Module | None:
    try:
        return parse("\n".join(line.text for line in lines))
    except (SyntaxError, NotJudgedError):
        return None  # The analysis of the joined module reports it.


def _with_kernel_names(origins: list[_Origin], nodes: list[ast.AST]) -> list[_Origin]:
    magics = [origin.line.magic for origin in origins if origin.line.magic]
    mentioned = set(re.findall(r"\w+", " ".join(magics)))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    imported = {(n.asname or n.name).partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
    supplied = read - imported - _defined(nodes) - vars(builtins).keys()
    if not any(map(_DEFINES_ANY_NAME.match, magics)):
        supplied &= _KERNEL_NAMES | mentioned

    # An import that only a magic reads, as `%lprun -f f f()` does, is in use.
    if used := sorted((imported & mentioned) - read):
        origins = [*origins, replace(origins[-1], line=Line(f"{KERNEL}.run({', '.join(used)})"))]
    if any(f"{KERNEL}.run(" in origin.line.text for origin in origins):
        supplied.add(KERNEL)
    if not supplied:
        return origins
    opening = Line(f"from IPython import {', '.join(sorted(supplied))}")
    return [replace(origins[0], line=opening), *origins]


def _with_futures_first(origins: list[_Origin]) -> list[_Origin]:
    """Any cell may import from `__future__`, but a module only at its top."""
    futures = {o.line.text: o for o in origins if _FUTURE.match(o.line.text)}
    rest = [replace(o, line=Line("")) if o.line.text in futures else o for o in origins]
    return [*futures.values(), *rest]


def _defined(nodes: list[ast.AST]) -> set[str]:
    definitions = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.ExceptHandler
    return (
        {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        | {n.name for n in nodes if isinstance(n, definitions) and n.name}
        | {n.arg for n in nodes if isinstance(n, ast.arg)}
    )
