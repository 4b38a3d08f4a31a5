"""A fix that ends the last use of an import takes the import along."""

import ast
import re
from collections import Counter
from dataclasses import replace

from burnish.quality.fixes.facts import bound_name
from burnish.quality.fixes.file import FixedFile
from burnish.quality.fixes.imports import without_alias
from burnish.quality.model.finding import Edit, Fix
from burnish.quality.syntax.source import NAME

_VARIABLE = re.compile(rf"(?<![\w.'\"]){NAME.pattern}")


def without_spent_imports(fix: Fix, file: FixedFile) -> Fix:
    """Only those at the top level. Whether another file needs one is for the check to see."""
    source, edits = file.source, list(fix.edits)
    spans = (
        (source.offset(it.line, it.column), source.offset(it.end_line, it.end_column))
        for it in edits
    )
    lost = Counter(name for span in spans for name in _VARIABLE.findall(source.text, *span))
    written = {name for it in edits for name in _VARIABLE.findall(it.text)}
    spent = {it for it in lost.keys() - written if 0 < file.uses.reads[it] <= lost[it]}
    for statement in file.module.tree.body if spent else ():
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in [it for it in statement.names if bound_name(it) in spent][:1]:
                edits = _without(edits, statement, alias, file)
    return fix if edits == list(fix.edits) else replace(fix, edits=tuple(edits), safe=False)


def _without(
    edits: list[Edit], statement: ast.Import | ast.ImportFrom, alias: ast.alias, file: FixedFile
) -> list[Edit]:
    first, last = statement.lineno, statement.end_lineno or 0
    near = [it for it in edits if first <= it.line <= last]
    if len(statement.names) > 1:
        if added := next((it for it in near if "import" not in it.text), None):
            column = file.source.column(alias.lineno, alias.col_offset)
            swap = Edit(
                alias.lineno,
                column,
                alias.lineno,
                column + len(ast.unparse(alias)),
                added.text.strip(", \n"),
            )
            return [swap if it is added else it for it in edits]
        return [*edits, without_alias(alias, statement.names, file.source)]
    # What the fix adds beside the statement takes its place.
    head = f"from {getattr(statement, 'module', '')} import "
    texts = (
        it.text.strip("\n")
        if "import" in it.text or "=" in it.text
        else head + it.text.strip(", \n")
        for it in near
    )
    return [
        Edit(first, 1, last + 1, 1, "".join(f"{it}\n" for it in texts)),
        *(it for it in edits if it not in near),
    ]
