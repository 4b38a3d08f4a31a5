"""A fix that ends the last use of an import takes the import along."""

import ast
import re
from collections import Counter
from dataclasses import replace

from burnish.quality.fixes.facts import bound_name
from burnish.quality.fixes.file import FixedFile
from burnish.quality.fixes.imports import without_alias
from burnish.quality.model.finding import Edit, Fix
from burnish.quality.syntax.source import NAME, Source

_VARIABLE = re.compile(rf"(?<![\w.'\"]){NAME.pattern}")


def without_spent_imports(fix: Fix, file: FixedFile) -> Fix:
    """Only those at the top level. Whether another file needs one is for the check to see."""
    edits, spent = list(fix.edits), _spent(fix, file)
    for statement in file.module.tree.body if spent else ():
        if isinstance(statement, ast.Import | ast.ImportFrom):
            gone = [it for it in statement.names if bound_name(it) in spent]
            edits = _without(edits, statement, gone, file.source) if gone else edits
    return fix if edits == list(fix.edits) else replace(fix, edits=tuple(edits), safe=False)


def _spent(fix: Fix, file: FixedFile) -> set[str]:
    offset, text = file.source.offset, file.source.text
    spans = ((offset(it.line, it.column), offset(it.end_line, it.end_column)) for it in fix.edits)
    lost = Counter(name for span in spans for name in _VARIABLE.findall(text, *span))
    written = {name for it in fix.edits for name in _VARIABLE.findall(it.text)}
    return {it for it in lost.keys() - written if 0 < file.uses.reads[it] <= lost[it]}


def _without(
    edits: list[Edit], statement: ast.Import | ast.ImportFrom, gone: list[ast.alias], source: Source
) -> list[Edit]:
    """What the fix adds to the statement, or beside it, takes the place of what goes."""
    first, last = statement.lineno, statement.end_lineno or 0
    near = dict.fromkeys(it for it in edits if first <= it.line <= last)
    others = [it for it in edits if it not in near]
    if len(gone) == len(statement.names):
        text = "".join(f"{_as_a_line(it, statement)}\n" for it in near)
        return [Edit(first, 1, last + 1, 1, text), *others]
    alias = gone[0]
    if (added := next((it for it in near if _is_a_name(it)), None)) is None:
        return [*edits, without_alias(alias, statement.names, source)]
    start, end = (
        source.column(alias.lineno, it or 0) for it in (alias.col_offset, alias.end_col_offset)
    )
    swap = Edit(alias.lineno, start, alias.lineno, end, added.text.strip(", \n"))
    return [swap if it is added else it for it in edits]


def _is_a_name(edit: Edit) -> bool:
    return edit.text.strip(", \n").isidentifier()


def _as_a_line(edit: Edit, statement: ast.Import | ast.ImportFrom) -> str:
    if isinstance(statement, ast.ImportFrom) and _is_a_name(edit):
        return f"from {statement.module} import " + edit.text.strip(", \n")
    return edit.text.strip("\n")
