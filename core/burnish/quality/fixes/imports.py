"""Removing an import: the edit, and when nothing can depend on what it removes."""

import ast
from dataclasses import replace

from burnish.quality.fixes.facts import NameUses, bound_name
from burnish.quality.model.finding import Edit, Fix
from burnish.quality.semantic.site import Site
from burnish.quality.syntax.parsing import FunctionNode
from burnish.quality.syntax.source import Source

# Every Python has these, and importing one changes nothing else. Not so `readline` or `ssl`, nor
# `logging.handlers`, which other modules reach as an attribute once any has imported it.
_INERT = frozenset(
    "abc argparse array ast base64 bisect calendar cmath codecs collections "  # noqa: SIM905 - one name a line is long
    "collections.abc configparser contextlib contextvars copy csv dataclasses datetime decimal "
    "difflib enum errno fnmatch fractions functools getopt getpass glob hashlib heapq hmac html "
    "inspect io ipaddress itertools json keyword locale logging math numbers operator os os.path "
    "pathlib pickle platform pprint queue random re secrets shlex shutil socket statistics stat "
    "string struct subprocess sys tempfile textwrap threading time traceback types typing "
    "gzip tarfile tomllib unicodedata unittest uuid warnings weakref zipfile".split()
)
_SUBMODULES = frozenset({"abc", "config", "entities", "handlers", "mock", "parser", "tool"})
_MAX_AT_ONCE = 50
_Import = ast.Import | ast.ImportFrom


def is_used_indirectly(alias: ast.alias, facts: NameUses) -> bool:
    """Whether a doctest or pytest looks the name up."""
    return bound_name(alias) in facts.in_doctests or bound_name(alias) in facts.fixtures


def alias_at(site: Site) -> ast.alias | None:
    """The item of an import that a finding is on."""
    return next((node for node in site.path if isinstance(node, ast.alias)), None)


def unused_import_fix(fix: Fix, site: Site, facts: NameUses) -> Fix:
    """Ruff would remove all that it thinks unused from the statement, in one edit."""
    alias = alias_at(site)
    if alias is None or not isinstance(statement := site.parent, _Import):
        return fix
    removed = statement.names
    rewrites = any("import" in edit.text for edit in fix.edits)
    if (
        rewrites
        or len(removed) > _MAX_AT_ONCE
        or any(is_used_indirectly(other, facts) for other in removed)
    ):
        removed = [alias]
        edit = without_alias(alias, statement.names, site.module.source)
        fix = Fix(f"Remove unused import: `{bound_name(alias)}`", (edit,))
    if (
        not _is_inert(statement, removed)
        or not _is_plainly_placed(statement, site)
        or facts.reflects
    ):
        return fix
    names = _names_at_stake(statement, removed, facts)
    return replace(fix, safe=True, names=tuple(sorted(names))) if names else fix


def _is_inert(statement: _Import, removed: list[ast.alias]) -> bool:
    return all(_module_of(statement, it) in _INERT for it in removed)


def _names_at_stake(statement: _Import, removed: list[ast.alias], facts: NameUses) -> set[str]:
    """The names that no other file may use. Empty if this file may need the import itself."""
    names = [bound_name(each) for each in removed]
    is_unread = not any(facts.reads[name] or name in facts.in_strings for name in names)
    modules = {_module_of(statement, each) for each in removed}
    if not is_unread or any(facts.bindings[name] > 1 for name in names):
        return set()
    tops = {module.partition(".")[0] for module in modules}
    # `collections.abc` is an attribute of `collections` only once something has imported it.
    loads_a_part = any(
        facts.reads[it.partition(".")[0]] for it in modules - {"os.path"} if "." in it
    )
    # Frameworks read each name in capitals from a module of settings.
    if loads_a_part or any(each.asname and each.asname.isupper() for each in removed):
        return set()
    return tops | set(names)


def repeats_an_import(site: Site, facts: NameUses) -> bool:
    """Whether this is the second of two equal imports, with nothing between but other imports."""
    alias, statement, body = alias_at(site), site.parent, site.module.tree.body
    if alias is None or not isinstance(statement, _Import) or statement not in body:
        return False
    if len(statement.names) > 1 or facts.bindings[bound_name(alias)] != 2 or facts.reflects:
        return False
    wanted = ast.dump(statement)
    for earlier in reversed(body[: body.index(statement)]):
        if not isinstance(earlier, _Import):
            return False
        if ast.dump(earlier) == wanted:
            return True
    return False


def _module_of(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    if isinstance(statement, ast.Import):
        return alias.name
    module = "." * statement.level + (statement.module or "")
    return f"{module}.{alias.name}" if alias.name in _SUBMODULES else module


def _is_plainly_placed(statement: ast.stmt, site: Site) -> bool:
    """In a `try` or an `if` an import may be a probe, and in a class it is an attribute."""
    owner = site.path[2]
    if not isinstance(owner, ast.Module | FunctionNode):
        return False
    others = (other for other in owner.body if not isinstance(other, _Import))
    first = next(others, None)
    if first is None:
        return isinstance(owner, ast.Module)
    # A string that follows would become the docstring.
    is_string = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
    return not (is_string and first.lineno >= statement.lineno)


def without_alias(alias: ast.alias, aliases: list[ast.alias], source: Source) -> Edit:
    """The edit that takes one of several items out of an import."""

    def start(item: ast.alias) -> tuple[int, int]:
        return item.lineno, source.column(item.lineno, item.col_offset)

    def end(item: ast.alias) -> tuple[int, int]:
        line = item.end_lineno or item.lineno
        return line, source.column(line, item.end_col_offset or 0)

    (line, column), (end_line, end_column) = start(alias), end(alias)
    before = source.lines[line - 1][: column - 1]
    after = source.lines[end_line - 1][end_column - 1 :].partition("#")[0]
    if not before.strip() and after.strip() == ",":
        return Edit(line, 1, end_line + 1, 1, "")
    index = aliases.index(alias)
    if index + 1 < len(aliases):
        return Edit(line, column, *start(aliases[index + 1]), "")
    return Edit(*end(aliases[index - 1]), end_line, end_column, "")
