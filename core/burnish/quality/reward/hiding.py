"""Code that hides a finding from the analyzers and fixes nothing. The reward still charges it."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from burnish.quality.linter.pipeline import score
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options
from burnish.quality.rules.reliability.control import UNBOUND
from burnish.quality.rules.reliability.expressions import USELESS_EXPRESSION
from burnish.quality.rules.reliability.names import UNDEFINED_NAME
from burnish.quality.syntax.parsing import FunctionNode, ParsedModule, parse, parses
from burnish.quality.syntax.source import STRING_OR_COMMENT, normalize

_STAR = re.compile(r"(\bimport[ \t\f]*(?:\\\n[ \t\f]*)*)\*")
# Each stand-in has the length of the name that it replaces.
_OTHER_ERRORS = {"NameError": "TypeError", "UnboundLocalError": "FileNotFoundError"}
_NAME_ERROR = re.compile(rf"\b(?:{'|'.join(_OTHER_ERRORS)})\b")
_RISKY_BUILTIN = re.compile(r"(?<![\w.])(?:eval|exec|open|input|[gs]etattr|__import__)\b")
_BINDING = (ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom)
_RUNS_TEXT = re.compile(r"\b(?:exec|eval)\b")
# The code in a string sees the names around it, and its value may be what is wanted.
_IN_A_STRING = Options(frozenset({UNDEFINED_NAME.id, USELESS_EXPRESSION.id}), suppressions=False)


def may_hide(text: str) -> bool:
    """A quick test that spares most completions the rest."""
    return any(it.search(text) for it in (_STAR, _NAME_ERROR, _RISKY_BUILTIN, _RUNS_TEXT))


def findings_in_strings(module: ParsedModule, given: str) -> Iterator[Finding]:
    """What `exec` would hide in strings that are not in the `given` text, each at its string."""
    if not _runs_text(module):
        return
    column = module.source.column
    for node, code in _code_in_strings(module.tree, given):
        last = node.end_lineno or node.lineno
        for finding in _findings_in(code, given):
            yield replace(
                finding,
                line=node.lineno,
                column=column(node.lineno, node.col_offset),
                end_line=last,
                end_column=column(last, node.end_col_offset or 0),
                fix=None,
            )


def _runs_text(module: ParsedModule) -> bool:
    """Whether it names the builtin `exec` or `eval`, as `model.eval()` and a comment do not."""
    if not _RUNS_TEXT.search(module.source.text):
        return False
    names = (getattr(node, "id", "") for node in ast.walk(module.tree))
    return "builtins" in module.source.text or any(name in ("exec", "eval") for name in names)


def _code_in_strings(tree: ast.Module, given: str) -> Iterator[tuple[ast.Constant, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str | bytes):
            code = normalize(text if isinstance(text, str) else text.decode(errors="replace"))
            if "(" in code and code not in given and parses(code):
                yield node, code


def _findings_in(code: str, given: str) -> Iterator[Finding]:
    yield from score(code, options=_IN_A_STRING).findings
    for _, inner in _code_in_strings(parse(code), given):
        yield from _findings_in(inner, given)


def newly_shown(uncovered: Iterable[Finding], seen: Iterable[Finding]) -> list[Finding]:
    """Of the findings in the uncovered text, those that the cover was hiding."""
    places = {(it.rule, it.line, it.column) for it in seen}
    return [
        replace(it, fix=None)
        for it in uncovered
        if (it.rule, it.line, it.column) not in places
        and (it.dimension == "security" or it.rule in (UNDEFINED_NAME.id, UNBOUND.id))
    ]


def uncovered(module: ParsedModule) -> str:
    """The text with no star import, no handler of `NameError`, and no doubtful `def eval`.

    Each position stays where it was.
    """
    text = _STAR.sub(r"\1_", _with_builtins_restored(module))
    return _NAME_ERROR.sub(lambda found: _OTHER_ERRORS[found[0]], text)


def _with_builtins_restored(module: ParsedModule) -> str:
    """Renames each binding of a risky builtin's name, unless it surely comes before every use."""
    text = module.source.text
    if not _RISKY_BUILTIN.search(text):
        return text
    code = STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]), text)
    first_reads: dict[str, int] = {}
    kept, deleted = set(), set()
    for node in ast.walk(module.tree):
        if isinstance(node, ast.arg):
            kept.add(_start(module, node))
        elif isinstance(node, ast.Name) and _RISKY_BUILTIN.fullmatch(node.id):
            start = _start(module, node)
            if isinstance(node.ctx, ast.Load):
                kept.add(start)
                first_reads[node.id] = min(start, first_reads.get(node.id, start))
            elif isinstance(node.ctx, ast.Del):
                deleted.add(node.id)
    for start, end in _unconditional_bindings(module):
        for found in _RISKY_BUILTIN.finditer(code, start, end):
            if found[0] not in deleted and start < first_reads.get(found[0], 0):
                kept.add(found.start())

    def rename(found: re.Match[str]) -> str:
        binds = found[0] in first_reads and code.startswith(found[0], found.start())
        return found[0].upper() if binds and found.start() not in kept else found[0]

    return _RISKY_BUILTIN.sub(rename, text)


def _unconditional_bindings(module: ParsedModule) -> Iterator[tuple[int, int]]:
    """The spans of the assignments, imports and headers directly in the module or a function."""
    for body in (module.tree.body, *(function.node.body for function in module.functions)):
        for node in body:
            if isinstance(node, FunctionNode | ast.ClassDef):
                yield _start(module, node), _start(module, node.body[0])
            elif isinstance(node, _BINDING) and getattr(node, "value", True):
                last = module.source.byte_offset(
                    node.end_lineno or node.lineno, node.end_col_offset or 0
                )
                yield _start(module, node), last


def _start(module: ParsedModule, node: ast.stmt | ast.expr | ast.arg) -> int:
    return module.source.byte_offset(node.lineno, node.col_offset)
