"""Whether a completion does anything. Code that does nothing has no findings, and earns nothing."""

import ast
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from math import inf

from burnish.quality.syntax.parsing import FunctionNode, ParsedModule
from burnish.quality.syntax.source import STRING_OR_COMMENT

_PURE_BUILTINS = frozenset(
    {"bool", "bytes", "dict", "float", "int", "len", "list", "object", "set", "str", "tuple"}
)
_Span = tuple[int, int]


def has_effect(module: ParsedModule, start: int, end: int) -> bool:
    """Whether the text between two offsets is part of a statement that can run and does something.

    So is a clause or a jump that decides whether such a statement runs.

    Other code does not make up for leaving empty the function that the text was to continue.
    """
    text = module.source.text[start:end]
    if not STRING_OR_COMMENT.sub(lambda it: "" if it[0][0] == "#" else "_", text).strip():
        return False
    for function in module.functions:
        first, last = _span(module, function.node)
        if first >= start:
            break
        between = STRING_OR_COMMENT.sub("", module.source.text[last:start])
        if not between.strip() and not any(_working(function.node.body, module)):
            return False
    working = sorted(_working(module.tree.body, module))
    spans = chain(working, _Steering(module, [first for first, _ in working]).spans())
    return any(first < end and start < last for first, last in spans)


def _span(module: ParsedModule, node: ast.stmt | ast.ExceptHandler) -> _Span:
    source, last = module.source, node.end_lineno or node.lineno
    first = (getattr(node, "decorator_list", None) or [node])[0]
    return (
        source.byte_offset(first.lineno, first.col_offset),
        source.byte_offset(last, node.end_col_offset or 0),
    )


def _working(block: list[ast.stmt], module: ParsedModule) -> Iterator[_Span]:
    """The spans of the statements that do something, and of the headers of their blocks."""
    pending = [(block, tuple[_Span, ...](), False)]
    imports: list[tuple[ast.Import | ast.ImportFrom, tuple[_Span, ...]]] = []
    while pending:
        statements, headers, in_class = pending.pop()
        for statement in statements:
            if inner := _live_blocks(statement):
                header = (_span(module, statement)[0], _span(module, inner[0][0])[0])
                is_class = isinstance(statement, ast.ClassDef)
                pending += [(body, (*headers, header), is_class) for body in inner]
                if _header_acts(statement):
                    yield header
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                imports.append((statement, headers))
            elif _acts(statement, in_class):
                yield from (*headers, _span(module, statement))
            if isinstance(statement, ast.Return | ast.Raise | ast.Break | ast.Continue):
                break
    used = {getattr(node, "id", None) for node in ast.walk(module.tree)} if imports else set()
    for statement, headers in imports:
        if any((alias.asname or alias.name).partition(".")[0] in used for alias in statement.names):
            yield from (*headers, _span(module, statement))


@dataclass(frozen=True)
class _Steering:
    """The code that does nothing itself, but steers the statements that start at `working`."""

    module: ParsedModule
    working: list[int]

    def spans(self) -> Iterator[_Span]:
        # Each block with its headers, where its outermost loop starts, and where its function ends.
        pending = [(self.module.tree.body, tuple[_Span, ...](), inf, inf)]
        while pending:
            block, headers, loop, end = pending.pop()
            for statement in block:
                first, last = _span(self.module, statement)
                if isinstance(statement, ast.Return | ast.Raise | ast.Break | ast.Continue):
                    if not isinstance(statement, ast.Raise) and self._works(min(loop, last), end):
                        yield from (*headers, (first, last))
                    break
                yield from self._catching(statement)
                inner = (loop, end)
                if isinstance(statement, FunctionNode):
                    inner = (inf, last)
                elif isinstance(statement, ast.For | ast.AsyncFor | ast.While):
                    inner = (min(loop, first), end)
                for header, body in self._clauses(statement):
                    pending.append((body, (*headers, header), *inner))
                    if self._works(*self._extent(body)):
                        yield header

    def _catching(self, statement: ast.stmt) -> Iterator[_Span]:
        """Even `pass` in a handler ends an error, and even `float(text)` may raise one."""
        if not isinstance(statement, ast.Try | ast.TryStar) or not statement.handlers:
            return
        if self._works(*_span(self.module, statement)):
            calls = (it for it in statement.body if isinstance(getattr(it, "value", 0), ast.Call))
            yield from (_span(self.module, it) for it in calls)
            yield from (_span(self.module, it) for it in statement.handlers)

    def _clauses(self, statement: ast.stmt) -> Iterator[tuple[_Span, list[ast.stmt]]]:
        """Each block that can run, with the span of the header over it."""
        start = _span(self.module, statement)[0]
        live = _live_blocks(statement)
        for body in _blocks(statement):
            first, last = self._extent(body)
            between = self.module.source.text[start:first]
            code = STRING_OR_COMMENT.sub(lambda it: " " * len(it[0]), between)
            if any(body is it for it in live):
                yield (first - len(code.lstrip()), start + len(code.rstrip())), body
            start = last

    def _extent(self, block: list[ast.stmt]) -> _Span:
        return _span(self.module, block[0])[0], _span(self.module, block[-1])[1]

    def _works(self, start: float, end: float) -> bool:
        return bisect_left(self.working, start) < bisect_left(self.working, end)


def _blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    blocks = [getattr(statement, "body", []), *(clause.body for clause in clauses)]
    blocks += [getattr(statement, name, []) for name in ("orelse", "finalbody")]
    return [block for block in blocks if block]


def _live_blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    dead = None
    if isinstance(statement, ast.If | ast.While | ast.For):
        known = _truth(statement.iter if isinstance(statement, ast.For) else statement.test)
        if known is False:
            dead = statement.body
        elif known and isinstance(statement, ast.If):
            dead = statement.orelse
    return [block for block in _blocks(statement) if block is not dead]


def _truth(test: ast.expr) -> bool | None:
    """The truth of a test that is the same on every run."""
    match test:
        case ast.UnaryOp(ast.Not(), operand) if not isinstance(operand, ast.UnaryOp):
            return None if (known := _truth(operand)) is None else not known
        case ast.BoolOp(operator, values):
            decides = isinstance(operator, ast.Or)
            return decides if any(_truth(value) is decides for value in values) else None
        case ast.Compare(ast.Constant(left), [ast.Eq() | ast.NotEq() as op], [ast.Constant(right)]):
            return (left == right) is isinstance(op, ast.Eq)
        case ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return False
        case ast.Call(ast.Name("range"), [ast.Constant(0)]):
            return False
    try:
        return bool(ast.literal_eval(test))
    except (ValueError, TypeError, RecursionError):
        return None


def _header_acts(statement: ast.stmt) -> bool:
    """A subclass means something with no body, as a new exception does."""
    if isinstance(statement, ast.ClassDef):
        return any(getattr(base, "id", "") != "object" for base in statement.bases)
    return False


def _acts(statement: ast.stmt, in_class: bool) -> bool:
    match statement:
        case ast.Expr(value) | ast.Assign([ast.Name("_")], value):
            return _computes(value)
        case ast.Return(None | ast.Constant(None) | ast.Name("NotImplemented")):
            return False
        case ast.Return(ast.Constant(value)):
            return value is not ...
        case ast.Raise(ast.Call(ast.Name(name)) | ast.Name(name)):
            return not name.startswith("NotImplemented")
        case ast.Assert(test):
            return _truth(test) is None
        case ast.Assign([ast.Name(target)], ast.Name(name)):
            return target != name
        case ast.AnnAssign(value=None):
            return in_class
        case ast.Delete(targets):
            return not all(isinstance(target, ast.Name) for target in targets)
    inert = (ast.Pass, ast.Global, ast.Nonlocal, ast.Break, ast.Continue)
    return not (isinstance(statement, inert) or hasattr(statement, "body"))


def _computes(expression: ast.expr) -> bool:
    pending: list[ast.AST] = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Await | ast.Yield | ast.YieldFrom | ast.NamedExpr):
            return True
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") not in _PURE_BUILTINS:
            return True
        if not isinstance(node, ast.Lambda | FunctionNode):
            pending.extend(ast.iter_child_nodes(node))
    return False
