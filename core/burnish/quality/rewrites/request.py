"""The code around a finding that the model is to rewrite, and the prompt that asks for it."""

import ast
import re
from dataclasses import dataclass
from textwrap import dedent

from burnish.quality.model.finding import Edit, Finding
from burnish.quality.refactoring.draft import first_line, reindented
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.syntax.parsing import FunctionNode, ParsedModule, parses
from burnish.quality.syntax.source import indentation

MAX_REWRITTEN = 2000
REWRITES_ASKED = 6
_MAX_EXAMPLE = 600
_MAX_SECOND_TRY = 500
_DEF = re.compile(r"(?:async )?def ")
_FUNCTION = re.compile(r"(?:async )?def .*\n((?: .*+\n?)++)")
_IMPORTS = re.compile(r"^(?:import|from) .*\n+", re.MULTILINE)


@dataclass(frozen=True)
class RewriteRequest:
    """`code` is lines `first` to `last` without their `margin`. The model continues `prompt`."""

    finding: Finding
    first: int
    last: int
    margin: str
    code: str

    @property
    def prompt(self) -> str:
        """A base model follows an example, not an order: here that of the rule's manual."""
        rule = all_rules()[self.finding.rule]
        after = f"# After: fixed. {rule.why}\n"
        bad, good = (_IMPORTS.sub("", it).strip() for it in (rule.bad, rule.good))
        bodies = [_FUNCTION.fullmatch(it) for it in (bad, good)]
        if bodies[0] and bodies[1] and not _DEF.search(self.code):
            # Or else the model would write a function too.
            bad, good = dedent(bodies[0][1]), dedent(bodies[1][1])
        example = f"# Before: {rule.what}\n{bad}\n\n{after}{good}\n\n"
        message = " ".join(self.finding.message.split())
        own = f"# Before: {rule.what}. {message}\n{self.code}\n\n{after}"
        return own if len(bad) > _MAX_EXAMPLE else example + own

    @property
    def lines(self) -> range:
        """Those of `code`, from 0, that the finding is on. One on a `def` is on all of them."""
        is_on_header = _DEF.match(self.code.split("\n")[self.finding.line - self.first])
        last = self.last if is_on_header else min(self.last, self.finding.end_line)
        return range(self.finding.line - self.first, last - self.first + 1)

    def edit(self, module: ParsedModule, code: str) -> Edit:
        """That which puts other code in its place."""
        text = "\n".join(reindented(code.split("\n"), "", self.margin))
        return Edit(self.first, 1, self.last, len(module.source.lines[self.last - 1]) + 1, text)


def requests_for(module: ParsedModule, finding: Finding) -> list[RewriteRequest]:
    """For the finding's statement and then its function, if they are short enough."""
    around = _statements_around(module.tree, finding.line)
    found = (_request(module, finding, it) for it in reversed(around))
    usable = [it for it in found if parses(it.code)]
    functions = [first_line(it) for it in around if isinstance(it, FunctionNode)]
    chosen = [
        *usable[:1],
        *(
            it
            for it in usable[1:]
            if [it.first] == functions[-1:] and len(it.code) <= _MAX_SECOND_TRY
        ),
    ]
    return [it for it in chosen if len(it.code) <= MAX_REWRITTEN]


def _statements_around(node: ast.AST, line: int) -> list[ast.stmt]:
    """Outermost first."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt) and first_line(child) <= line <= (child.end_lineno or 0):
            return [child, *_statements_around(child, line)]
        is_clause = isinstance(child, ast.ExceptHandler | ast.match_case)
        if is_clause and (inner := _statements_around(child, line)):
            return inner
    return []


def _request(module: ParsedModule, finding: Finding, statement: ast.stmt) -> RewriteRequest:
    first, last = first_line(statement), statement.end_lineno or 0
    lines = module.source.lines[first - 1 : last]
    margin = indentation(lines[0])
    return RewriteRequest(finding, first, last, margin, "\n".join(reindented(lines, margin, "")))
