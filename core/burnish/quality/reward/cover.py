"""Code that hides a finding from the analyzers and fixes nothing, and the text without it."""

import ast
import re
from collections.abc import Iterator

from burnish.quality.syntax.parsing import FunctionNode, ParsedModule
from burnish.quality.syntax.source import STRING_OR_COMMENT

_STAR = re.compile(r"(\bimport[ \t\f]*(?:\\\n[ \t\f]*)*)\*")
# Each stand-in has the length of the name that it replaces.
_OTHER_ERRORS = {"NameError": "TypeError", "UnboundLocalError": "FileNotFoundError"}
_NAME_ERROR = re.compile(rf"\b(?:{'|'.join(_OTHER_ERRORS)})\b")
_RISKY_BUILTIN = re.compile(r"(?<![\w.])(?:eval|exec|open|input|[gs]etattr|__import__)\b")
_BINDING = (ast.Assign, ast.AnnAssign, ast.Import, ast.ImportFrom)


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
                last = _offset(module, node.end_lineno or node.lineno, node.end_col_offset or 0)
                yield _start(module, node), last


def _start(module: ParsedModule, node: ast.stmt | ast.expr | ast.arg) -> int:
    return _offset(module, node.lineno, node.col_offset)


def _offset(module: ParsedModule, line: int, byte: int) -> int:
    return module.source.offset(line, module.source.column(line, byte))
