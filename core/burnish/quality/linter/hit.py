"""A finding as the checks report it. Lines count from 1, columns from 0 in UTF-8 bytes."""

import ast
from dataclasses import dataclass

from burnish.quality.model.finding import Severity
from burnish.quality.rules.check import Flag
from burnish.quality.semantic.tree import FUNCTIONS
from burnish.quality.semantic.units import Unit


@dataclass(frozen=True)
class Replacement:
    """Text to put in place of a range."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True)
class Hit:
    """`severity` is None where the rule's own holds."""

    rule: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    severity: Severity | None = None
    edits: tuple[Replacement, ...] = ()
    fix_title: str = ""
    fix_is_safe: bool = False


def hit_of(unit: Unit, rule: str, flag: Flag) -> Hit:
    """A flag, placed in today's text."""
    span = _span(unit, flag.node)
    if flag.rewrite is None:
        return Hit(rule, *span, flag.message, flag.severity)
    node, text = flag.rewrite
    edits = (Replacement(*_span(unit, node), text),)
    title = f"Replace with `{text}`"
    return Hit(rule, *span, flag.message, flag.severity, edits, title, flag.rewrite_is_safe)


def _span(unit: Unit, node: ast.AST) -> tuple[int, int, int, int]:
    """A node's range; of a compound statement, only that of its first line."""
    if not isinstance(node, ast.expr | ast.stmt | ast.arg | ast.keyword | ast.ExceptHandler):
        return 1, 0, 1, 0
    line, end_line, end_column = node.lineno, node.end_lineno or 0, node.end_col_offset or 0
    if not isinstance(node, ast.expr) and (hasattr(node, "body") or isinstance(node, ast.Match)):
        text = unit.tree.lines.get(line, "").rstrip().encode(errors="replace")
        end_line, end_column = line, len(text)
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and b"(" in text:
            end_column = text.index(b"(")
    return unit.line_now(line), node.col_offset, unit.line_now(end_line), end_column
