"""The code at a finding, as a rule's fix reads it."""

import ast
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from burnish.quality.fixes.file import FixedFile
from burnish.quality.model.finding import Finding
from burnish.quality.semantic.calls import Call, call_at
from burnish.quality.semantic.scope import Scope, captured_names
from burnish.quality.semantic.site import Site
from burnish.quality.semantic.tree import Tree
from burnish.quality.semantic.types import type_of
from burnish.quality.syntax.parsing import NotJudgedError, parse
from burnish.quality.syntax.source import indentation

T = TypeVar("T")
N = TypeVar("N", bound=ast.AST)
Placed = ast.expr | ast.stmt | ast.keyword | ast.arg | ast.ExceptHandler

_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.JoinedStr, ast.List)


class UnfixableError(Exception):
    """The code has a form that the fix does not handle. Nothing is offered."""


@dataclass
class FindingPlace:
    file: FixedFile
    finding: Finding

    @cached_property
    def path(self) -> list[ast.AST]:
        """The nodes that span the finding, from the innermost out."""
        return Site(self.finding, self.file.module).path

    @cached_property
    def scope(self) -> Scope:
        return self.file.scope_of(self.path)

    @property
    def tree(self) -> Tree:
        return self.scope.tree

    @property
    def call(self) -> Call:
        """The innermost call that spans the finding."""
        return need(call_at(self.scope, self.node(ast.Call)))

    def node(self, kind: type[N]) -> N:
        """The innermost node of a kind that spans the finding."""
        return need(next((it for it in self.path if isinstance(it, kind)), None))

    def whole(self) -> ast.expr:
        """The outermost expression that is just what the finding spans."""
        offset, it = self.file.source.offset, self.finding
        span = offset(it.line, it.column), offset(it.end_line, it.end_column)
        nodes = (node for node in reversed(self.path) if isinstance(node, ast.expr))
        return need(next((node for node in nodes if self.span(node) == span), None))

    def statement(self, node: ast.AST) -> ast.stmt:
        found = self.tree.statement(node)
        return need(found if isinstance(found, ast.stmt) else None)

    def is_own(self, name: str) -> bool:
        """Whether a variable is a function's, and no other scope can reach it."""
        shared = self.tree.get(captured_names) | self.scope.bindings.declared
        return self.scope.function is not None and name not in shared

    def span(self, node: Placed) -> tuple[int, int]:
        """Its offsets in the text."""
        offset = self.file.source.byte_offset
        end = offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        start = offset(node.lineno, node.col_offset)
        if isinstance(node, ast.expr) and self._is_in_an_f_string(node):
            # Before Python 3.12, positions there can be wrong.
            need(_parses_to(self.file.source.text[start:end], node))
        return start, end

    def text(self, node: Placed) -> str:
        return self.file.source.text[slice(*self.span(node))]

    def operand(self, node: ast.expr) -> str:
        """Its text, in brackets unless a dot may follow it."""
        return self.text(node) if isinstance(node, _ATOMS) else f"({self.text(node)})"

    def as_text(self, node: ast.expr) -> str:
        """Its text, in `str` unless it is known to be one."""
        return self.text(node) if type_of(self.scope, node) == "str" else f"str({self.text(node)})"

    def margin(self, statement: ast.stmt | ast.ExceptHandler) -> str:
        """The indentation of a statement that has its lines to itself."""
        (start, end), source = self.span(statement), self.file.source
        margin = indentation(source.lines[statement.lineno - 1])
        rest = source.text[end : source.offset(statement.end_lineno or 0, len(source.text))]
        need(source.offset(statement.lineno, len(margin) + 1) == start)
        need(rest.strip()[:1] in ("", "#") and not source.text.startswith("elif", start))
        return margin

    def _is_in_an_f_string(self, node: ast.AST) -> bool:
        return bool(self.tree.climb(node, _is_f_string))


def need(value: T | None) -> T:
    """The value if it is true. Otherwise the fix gives up."""
    if not value:
        raise UnfixableError
    return value


def _is_f_string(parent: ast.AST, _field: str) -> bool:
    return isinstance(parent, ast.JoinedStr)


def _parses_to(text: str, node: ast.expr) -> bool:
    try:
        return ast.dump(node) in ast.dump(parse(f"({text})")) and text.strip() == text
    except (SyntaxError, NotJudgedError):
        return False
