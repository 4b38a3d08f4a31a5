"""Adding an import, or a definition, at the top of a file. Imports go where isort puts them."""

import ast
import re
import sys
from collections.abc import Iterator
from itertools import takewhile

from burnish.quality.fixes.facts import bound_name
from burnish.quality.fixes.file import FixedFile
from burnish.quality.model.finding import Edit
from burnish.quality.semantic.tree import is_filler

_Import = ast.Import | ast.ImportFrom
_FUTURE, _STANDARD, _OTHER, _OWN, _RELATIVE = range(5)
_OF_THE_FILE = re.compile(r"#!|#.*coding[:=]")


def import_of(
    file: FixedFile, dotted: str, line: int, *, by_name: bool
) -> tuple[str, list[Edit]] | None:
    """The spelling of `module.name` at a line, and what that takes. None if the name is taken."""
    if spelling := next(_spellings(file, dotted, line), None):
        return spelling, []
    module, _, name = dotted.rpartition(".")
    whole = "os" if module == "os.path" else module or name
    if not by_name and not _is_taken(file, whole.partition(".")[0]):
        return dotted, [_new_statement(file, whole, "")]
    if not module or _is_taken(file, name):
        return None
    return name, [_into_statement(file, module, name) or _new_statement(file, module, name)]


def _spellings(file: FixedFile, dotted: str, line: int) -> Iterator[str]:
    earlier = (it for it in file.module.tree.body if isinstance(it, _Import) and it.lineno < line)
    for statement in earlier:
        for alias in statement.names:
            spelling = _spelling(statement, alias, dotted)
            if spelling and _is_only_imported(file, bound_name(alias)):
                yield spelling


def definition(file: FixedFile, text: str) -> Edit:
    """A statement after the imports at the top, and after those in a `try` or an `if` there."""
    head = list(takewhile(_is_of_the_head, file.module.tree.body))
    if not any(not is_filler(it) for it in head):
        line = _first_line(file)
        return Edit(line, 1, line, 1, text + _gap(file, line))
    line = head[-1].end_lineno or 0
    end = len(file.source.lines[line - 1]) + 1
    return Edit(line, end, line, end, f"\n\n{text}")


def _is_of_the_head(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If | ast.Try):
        return isinstance(statement.body[0], _Import) and not any(
            isinstance(it, ast.Call) for it in ast.walk(statement)
        )
    return isinstance(statement, _Import) or is_filler(statement)


def _spelling(statement: _Import, alias: ast.alias, dotted: str) -> str:
    if isinstance(statement, ast.ImportFrom):
        meaning = f"{_module_of(statement)}.{alias.name}"
    else:
        meaning = "os" if (alias.name, alias.asname) == ("os.path", None) else alias.name
    if dotted != meaning and not dotted.startswith(f"{meaning}."):
        return ""
    rest = dotted.removeprefix(meaning)
    if isinstance(statement, ast.Import) and not alias.asname:
        # `import urllib` does not load `urllib.parse`.
        return dotted if rest.count(".") < 2 or meaning in ("os", "datetime") else ""
    return bound_name(alias) + rest


def _is_only_imported(file: FixedFile, name: str) -> bool:
    return file.uses.bindings[name] == file.uses.imports[name]


def _is_taken(file: FixedFile, name: str) -> bool:
    return file.uses.bindings[name] > 0


def _module_of(statement: _Import) -> str:
    if isinstance(statement, ast.Import):
        return statement.names[0].name
    return "." * statement.level + (statement.module or "")


def _head(file: FixedFile) -> list[_Import]:
    def goes_on(statement: ast.stmt) -> bool:
        targets = getattr(statement, "targets", [None])
        return _is_of_the_head(statement) or getattr(targets[0], "id", "").startswith("__")

    return [it for it in takewhile(goes_on, file.module.tree.body) if isinstance(it, _Import)]


def _order(file: FixedFile, module: str, is_from: bool) -> tuple[int, bool, str]:
    top = module.partition(".")[0]
    section = {"__future__": _FUTURE, "": _RELATIVE}.get(top, _STANDARD)
    if section == _STANDARD and top not in sys.stdlib_module_names:
        section = _OWN if file.view and file.view.knows(f"{top}.") else _OTHER
    return section, is_from, module.lower()


def _into_statement(file: FixedFile, module: str, name: str) -> Edit | None:
    def rank(text: str) -> tuple[bool, bool, str]:
        return not text.isupper(), not text[:1].isupper(), text.lower()

    same = (it for it in _head(file) if isinstance(it, ast.ImportFrom) and _module_of(it) == module)
    if (statement := next(same, None)) is None or statement.names[0].name == "*":
        return None
    source, last = file.source, statement.names[-1]
    later = next((it for it in statement.names if rank(it.name) > rank(name)), None)
    beside = later or last
    before = source.lines[beside.lineno - 1][: beside.col_offset]
    gap = " " if before.strip() else f"\n{before}"
    if later:
        place = later.lineno, source.column(later.lineno, later.col_offset)
        return Edit(*place, *place, f"{name},{gap}")
    place = last.lineno, source.column(last.lineno, last.end_col_offset or 0)
    return Edit(*place, *place, f",{gap}{name}")


def _new_statement(file: FixedFile, module: str, name: str) -> Edit:
    text = f"from {module} import {name}" if name else f"import {module}"
    own = _order(file, module, bool(name))
    head = [
        (_order(file, _module_of(it), isinstance(it, ast.ImportFrom)), it) for it in _head(file)
    ]
    peers = [(order, it) for order, it in head if order[0] == own[0]]
    earlier = [it for order, it in peers or head if order <= own]
    if earlier:
        line = earlier[-1].end_lineno or 0
        end = len(file.source.lines[line - 1]) + 1
        return Edit(line, end, line, end, f"\n{text}" if peers else f"\n\n{text}")
    if peers:
        return Edit(peers[0][1].lineno, 1, peers[0][1].lineno, 1, f"{text}\n")
    line = _first_line(file)
    return Edit(line, 1, line, 1, text + _gap(file, line))


def _first_line(file: FixedFile) -> int:
    """Of the first statement after the docstring, with the comments that belong to it."""
    body, lines = file.module.tree.body, file.source.lines
    first = next((it for it in body if not is_filler(it)), body[-1])
    line = top = min(it.lineno for it in (first, *getattr(first, "decorator_list", ())))
    while top > 1 and lines[top - 2].startswith("#") and not _OF_THE_FILE.match(lines[top - 2]):
        top -= 1
    # Comments that open the file and run into its imports are its header.
    return line if isinstance(first, _Import) and all(lines[: top - 1]) else top


def _gap(file: FixedFile, line: int) -> str:
    code = (it for it in file.source.lines[line - 1 :] if not it.startswith("#"))
    return "\n\n\n" if next(code, "").startswith(("def ", "class ", "async ", "@")) else "\n\n"
