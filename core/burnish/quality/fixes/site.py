"""The code at a finding, as a rule's fix sees it, and the small edits that fixes are made of."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from typing import TypeVar

from burnish.quality.fixes.file import FixedFile
from burnish.quality.fixes.importing import import_of
from burnish.quality.model.finding import Edit, Finding, Fix
from burnish.quality.semantic.calls import Call, call_at
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.site import Site
from burnish.quality.semantic.tree import Tree
from burnish.quality.semantic.types import type_of
from burnish.quality.syntax.parsing import NotJudgedError, parse
from burnish.quality.syntax.source import indentation

N = TypeVar("N", bound=ast.AST)
Placed = ast.expr | ast.stmt | ast.keyword | ast.arg | ast.ExceptHandler

_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant, ast.JoinedStr, ast.List)


class UnfixableError(Exception):
    """The code has a form that the fix does not handle. Nothing is offered."""


@dataclass
class FixSite:
    """`needs` are the imports and definitions that the next `fix` takes along.

    A fix that makes up a name sets `placeholder`.
    """

    file: FixedFile
    finding: Finding
    needs: list[Edit] = field(default_factory=list)
    placeholder: str = ""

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

    def fix(self, title: str, *edits: Edit, safe: bool = False) -> Fix:
        needs, self.needs = dict.fromkeys(self.needs), []
        return Fix(title, (*needs, *edits), safe)

    def imported(self, dotted: str, *, by_name: bool = False) -> str:
        """How the file spells `module.name`. If it must be imported, then `by_name` or whole."""
        spelling, edits = need(import_of(self.file, dotted, self.finding.line, by_name=by_name))
        self.needs += edits
        return spelling

    def fresh(self, *wanted: str) -> str:
        """One of some names, or one like the first, which means nothing else here."""
        taken = self.file.names_near(self.scope)
        names = chain(wanted, (f"{wanted[0]}_{n}" for n in count(2)))
        return next(it for it in names if it not in taken)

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

    def string(self, value: str) -> str:
        """A literal in the file's quotes, or in the others within an f-string."""
        quote = self.file.quote
        for outer in (it for it in self.path[1:] if isinstance(it, ast.JoinedStr)):
            quote = "'" if self.text(outer).endswith('"') else '"'
        if quote in value or not value.isprintable():
            return repr(value)
        return quote + value.replace("\\", "\\\\") + quote

    def between(self, start: int, end: int, text: str) -> Edit:
        source = self.file.source
        return Edit(*source.position(start), *source.position(end), text)

    def replace(self, node: Placed, text: str) -> Edit:
        return self.between(*self.span(node), text)

    def after(self, node: Placed, text: str) -> Edit:
        return self.between(self.span(node)[1], self.span(node)[1], text)

    def rename(self, node: ast.expr, attribute: str) -> Edit:
        """Another last part for `a.b`."""
        end, old = self.span(node)[1], need(node.attr if isinstance(node, ast.Attribute) else None)
        return self.between(end - len(old), end, attribute)

    def margin(self, statement: ast.stmt | ast.ExceptHandler) -> str:
        """The indentation of a statement that has its lines to itself."""
        (start, end), source = self.span(statement), self.file.source
        margin = indentation(source.lines[statement.lineno - 1])
        rest = source.text[end : source.offset(statement.end_lineno or 0, len(source.text))]
        need(source.offset(statement.lineno, len(margin) + 1) == start)
        need(rest.strip()[:1] in ("", "#") and not source.text.startswith("elif", start))
        return margin

    def above(self, statement: ast.stmt, *lines: str) -> Edit:
        """Lines before a statement and its comments. A tab stands for one level of indentation."""
        margin, line, text = self.margin(statement), statement.lineno, self.file.source.lines
        need(not getattr(statement, "decorator_list", None))
        while line > 1 and margin and text[line - 2].startswith(f"{margin}#"):
            line -= 1
        return Edit(line, 1, line, 1, self._laid_out(margin, lines) + "\n")

    def below(self, statement: ast.stmt, *lines: str) -> Edit:
        line = statement.end_lineno or statement.lineno
        end = len(self.file.source.lines[line - 1]) + 1
        return Edit(line, end, line, end, "\n" + self._laid_out(self.margin(statement), lines))

    def instead(self, statement: ast.stmt, *lines: str) -> Edit:
        return self.replace(statement, self._laid_out(self.margin(statement), lines).lstrip())

    def remove(self, statement: ast.stmt) -> Edit:
        """Leaves its comment, and `pass` in a block that would be empty."""
        self.margin(statement)
        start, end = self.span(statement)
        rest = self.file.source.text[end:].partition("\n")[0]
        if len(self.tree.block(statement)) == 1:
            return self.replace(statement, "pass")
        if rest.strip():
            return self.between(start, end + len(indentation(rest)), "")
        return Edit(statement.lineno, 1, (statement.end_lineno or 0) + 1, 1, "")

    def indent(self, first: int, last: int) -> list[Edit]:
        """Some lines by one level. Those within a string stay."""
        lines, step = self.file.source.lines, self.file.step
        moved = (n for n in range(first, last + 1) if lines[n - 1].strip())
        return [Edit(n, 1, n, 1, step) for n in moved if n not in self.file.lines_in_strings]

    def _laid_out(self, margin: str, lines: Iterable[str]) -> str:
        step = self.file.step
        levels = ((len(it) - len(it.lstrip("\t")), it.lstrip("\t")) for it in lines)
        return "\n".join(margin + step * depth + text for depth, text in levels)

    def _is_in_an_f_string(self, node: ast.AST) -> bool:
        return bool(self.tree.climb(node, _is_f_string))


T = TypeVar("T")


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
