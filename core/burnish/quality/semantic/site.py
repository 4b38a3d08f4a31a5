"""The code at a finding, for taking a second look at what an outside tool reports."""

import ast
import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from burnish.quality.model.finding import Finding
from burnish.quality.syntax.parsing import FunctionNode, ParsedModule

_QUOTED = re.compile(r"`([^`]*)`")
_FEW = 8
# The fields that list nodes with positions, in the order of the source.
_IN_ORDER = frozenset(
    {"args", "comparators", "decorator_list", "defaults", "elts", "finalbody", "handlers"}
    | {"keywords", "kwonlyargs", "orelse", "posonlyargs", "targets", "values", "names"}
)


@dataclass(frozen=True)
class Site:
    """A finding in its module. Without `waivers`, what only looks meant is no excuse."""

    finding: Finding
    module: ParsedModule
    waivers: bool = True

    @cached_property
    def quoted(self) -> list[str]:
        """The names and types that the message puts in backticks."""
        return _QUOTED.findall(self.finding.message)

    @cached_property
    def path(self) -> list[ast.AST]:
        """The nodes that span the finding, from the innermost out to the module."""
        start = self._in_bytes(self.finding.line, self.finding.column)
        end = self._in_bytes(self.finding.end_line, self.finding.end_column)
        path: list[ast.AST] = [self.module.tree]
        while inner := _spanning_child(path[-1], start, end):
            path.append(inner)
        return path[::-1]

    @property
    def node(self) -> ast.AST:
        """The innermost node that spans the finding."""
        return self.path[0]

    @property
    def parent(self) -> ast.AST:
        """The node around that one, if there is one."""
        return self.path[:2][-1]

    @property
    def function(self) -> FunctionNode | None:
        """The innermost function around the finding."""
        return next((node for node in self.path if isinstance(node, FunctionNode)), None)

    def is_expected(self, *errors: str) -> bool:
        """Whether the code stands in a `try` that names one of these errors: a deliberate probe."""
        return any(
            isinstance(outer, ast.Try)
            and inner in outer.body
            and any(
                getattr(name, "id", None) in errors
                for handler in outer.handlers
                if handler.type
                for name in ast.walk(handler.type)
            )
            for inner, outer in zip(self.path, self.path[1:], strict=False)
        )

    def file_has(self, pattern: str) -> bool:
        """Whether a regular expression matches anywhere in the file."""
        return bool(self.file_matches(pattern))

    def file_matches(self, pattern: str) -> str:
        """All that a regular expression matches in the file, a line for each."""
        known = self.module.source.matches
        if pattern not in known:
            found = re.finditer(pattern, self.module.source.text, re.M)
            known[pattern] = "".join(f"{match[0]}\n" for match in found)
        return known[pattern]

    def _in_bytes(self, line: int, column: int) -> tuple[int, int]:
        text = "".join(self.module.source.lines[line - 1 : line])
        return line, min(column - 1, len(text)) if text.isascii() else len(
            text[: column - 1].encode()
        )


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c` and for `c`; nothing for any other expression."""
    return str(getattr(node, "attr", getattr(node, "id", "")))


def _spanning_child(node: ast.AST, start: tuple[int, int], end: tuple[int, int]) -> ast.AST | None:
    for name, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        if name == "body" or (_is_searchable(node, name, children)):
            index = bisect_left(children, end, key=_end)
            children = children[index : index + 1]
        for child in children:
            if isinstance(child, ast.AST) and _spans(child, start, end):
                return child
    return None


def _is_searchable(node: ast.AST, name: str, children: list[object]) -> bool:
    """Before Python 3.12 the parts of an f-string all have the position of the whole."""
    is_long = len(children) > _FEW and name in _IN_ORDER
    return is_long and isinstance(children[0], ast.AST) and not isinstance(node, ast.JoinedStr)


def _spans(node: ast.AST, start: tuple[int, int], end: tuple[int, int]) -> bool:
    if not hasattr(node, "lineno"):
        # Parameter lists, cases and the clauses of a comprehension have no position.
        return _spanning_child(node, start, end) is not None
    first = vars((vars(node).get("decorator_list") or [node])[0])
    return (first["lineno"], first["col_offset"]) <= start and end <= _end(node)


def _end(node: ast.AST) -> tuple[int, int]:
    return vars(node)["end_lineno"], vars(node)["end_col_offset"]
