"""From a check's flag on a node to a finding in today's text."""

import ast

from burnish.index.project import ALONE
from burnish.quality.model.finding import Edit, Finding, Fix, Step
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag
from burnish.quality.semantic.tree import FUNCTIONS
from burnish.quality.semantic.units import Unit
from burnish.quality.syntax.source import Source


def finding_of(rule: Rule, flag: Flag, unit: Unit, source: Source) -> Finding:
    """The unit may have moved since it was checked."""
    fix = None
    if flag.rewrite:
        node, text = flag.rewrite
        edit = Edit(*_span(node, unit, source), text)
        fix = Fix(f"Replace with `{text}`", (edit,), flag.rewrite_is_safe)
    severity, where = flag.severity or rule.severity, _span(flag.node, unit, source)
    steps = [
        Step("" if path == ALONE else path, line if path else unit.line_now(line), message)
        for path, line, message in flag.flow
    ]
    flow = (*steps, Step("", where[0], flag.message)) if steps else ()
    cwe = flag.cwe or rule.cwe
    return Finding(
        rule.id, rule.dimension, severity, cwe, *where, flag.message, fix, flag.degree, flow
    )


def _span(node: ast.AST, unit: Unit, source: Source) -> tuple[int, int, int, int]:
    """A node's range; of a compound statement, only that of its first line."""
    if not isinstance(
        node, ast.expr | ast.stmt | ast.arg | ast.keyword | ast.alias | ast.ExceptHandler
    ):
        return 1, 1, 1, 1
    line, end_line, end_byte = node.lineno, node.end_lineno or 0, node.end_col_offset or 0
    if not isinstance(node, ast.expr) and (hasattr(node, "body") or isinstance(node, ast.Match)):
        text = unit.tree.lines.get(line, "").rstrip().encode(errors="replace")
        end_line, end_byte = line, len(text)
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and b"(" in text:
            end_byte = text.index(b"(")
    line, end_line = unit.line_now(line), unit.line_now(end_line)
    return line, source.column(line, node.col_offset), end_line, source.column(end_line, end_byte)
