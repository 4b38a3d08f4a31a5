"""Outlines of the definitions that a file imports from its own project. Nothing is run."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from burnish.context.excerpts import Excerpt
from burnish.errors import BurnishError
from burnish.project.content import read_bytes
from burnish.project.paths import is_present
from burnish.project.privacy import Exclusions, may_record
from burnish.project.sources import parse_source
from burnish.prompt.context import Piece

_MAX_IMPORTS = 40
_MAX_MEMBERS = 8
IMPORT = re.compile(r"^(?:from [\w.]+ import (?:\([^)]*\)|.+)|import .+)", re.MULTILINE)
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def import_lines(text: str) -> list[str]:
    """The top-level import statements of a text that need not parse."""
    return IMPORT.findall(text)[:_MAX_IMPORTS]


def is_importing(prefix: str) -> bool:
    """Whether the cursor is in an import statement, or on the line after one."""
    near = prefix.rfind("\n", 0, max(0, prefix.rfind("\n"))) + 1
    return any(found.end() >= near for found in IMPORT.finditer(prefix))


def imported_outlines(
    text: str, path: Path, exclusions: Exclusions
) -> Iterator[tuple[str, Excerpt]]:
    """Each imported definition under the name that this file knows it by."""
    for level, module, name, alias in _imports(text):
        # `from a import b` may name a module, as `import a.b` does.
        whole = _find(f"{module}.{name}", level, path, exclusions)
        file = whole or _find(module, level, path, exclusions)
        if file is None:
            continue
        try:
            outlines = _outlines(file, file.stat().st_mtime_ns)
        except OSError:
            continue
        if whole:
            used = re.findall(rf"\b{re.escape(alias)}\.(\w+)", text)
            wanted = {member: member for member in [*used, *list(outlines)[:_MAX_MEMBERS]]}
        else:
            wanted = {alias: name}
        title = "/".join(file.parts[-2:]) if file.stem == "__init__" else file.name
        yield from (
            (a, (Piece(title, outlines[n]), file)) for a, n in wanted.items() if n in outlines
        )


def _imports(text: str) -> Iterator[tuple[int, str, str, str]]:
    for line in import_lines(text):
        try:
            statement = ast.parse(line).body[0]
        except (SyntaxError, ValueError):
            continue
        if isinstance(statement, ast.Import | ast.ImportFrom):
            level, module = getattr(statement, "level", 0), getattr(statement, "module", "") or ""
            yield from ((level, module, a.name, a.asname or a.name) for a in statement.names)


def _find(module: str, level: int, importer: Path, exclusions: Exclusions) -> Path | None:
    if level:
        bases = list(importer.parents[level - 1 : level])
    else:
        top = next((f for f in importer.parents if not is_present(f / "__init__.py")), None)
        bases = [
            *filter(None, [top]),
            *exclusions.roots,
            *(root / "src" for root in exclusions.roots),
        ]
    parts = [part for part in module.split(".") if part]
    for base in bases:
        package = base.joinpath(*parts)
        for file in (package / "__init__.py", *([package.with_suffix(".py")] if parts else [])):
            if file != importer and is_present(file):
                return file if may_record(file, exclusions) else None
    return None


@lru_cache(maxsize=64)
def _outlines(file: Path, _version: int) -> dict[str, str]:
    try:
        body = ast.parse(parse_source(read_bytes(file), file).code).body
        definitions = (node for node in body if isinstance(node, _Function | ast.ClassDef))
        return {node.name: _outline(node) for node in definitions}
    except (BurnishError, SyntaxError, ValueError, RecursionError, MemoryError):
        return {}


def _outline(node: _Function | ast.ClassDef) -> str:
    if isinstance(node, _Function):
        returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        keyword = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
        return f"{keyword} {node.name}({ast.unparse(node.args)}){returns}: ..."
    members = [
        _outline(member) if isinstance(member, _Function) else ast.unparse(member)
        for member in node.body
        if isinstance(member, ast.AnnAssign)
        or (isinstance(member, _Function) and (member.name == "__init__" or member.name[0] != "_"))
    ]
    return "\n    ".join([f"class {node.name}:", *(members[:_MAX_MEMBERS] or ["..."])])
