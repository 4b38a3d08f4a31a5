"""The fix for data that is written into SQL: parameters, in the driver's style."""

import ast
import re
from collections import deque
from keyword import iskeyword

from burnish.quality.fixes.arguments import with_arguments
from burnish.quality.fixes.formats import Quoted, Slot, literals_of, slots_of, written
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.injection import SQL
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import (
    Call,
    only_use,
    taker_of,
)
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import table

_STYLES = {
    **dict.fromkeys(("sqlite3", "aiosqlite", "pyodbc", "duckdb"), "?"),
    **dict.fromkeys(("psycopg", "psycopg2", "pymysql", "MySQLdb", "mysql", "django"), "%s"),
    **dict.fromkeys(("oracledb", "cx_Oracle"), ":{}"),
    "asyncpg": "${}",
}
_NAMED = ":name"
_RUNNING = table("execute raw fetch fetchrow fetchval read_sql read_sql_query RawSQL")
_VALUE_COMES = re.compile(
    r"(?is)(?:[=<>]|\b(?:i?like|limit|offset|between)|\bvalues\s*\((?:[^()]*,)?)\s*$"
)
_OWN_MARK = re.compile(r"\?|%s")


@fixes(SQL)
def _parameters(site: FixSite) -> Fixes:
    template = site.whole()
    use = only_use(site.scope, template)
    call = need(taker_of(site.scope, use))
    need(call.args[:1] == [use] and not call.open_ended)
    is_text = call.name in frameworks.SQL_TEXT
    need(is_text or call.method in _RUNNING)
    given = _given(site, call)
    style = _NAMED if is_text else _style(site, call)
    literals = literals_of(site, template)
    need(use is template or _keep_their_values(site, literals, use))
    values = _Binder(site, style, given).bound(literals)
    edits = [site.replace(template, written(literals)), _passed(site, call, style, values)]
    yield site.fix("Pass the values as parameters", *edits)


def _given(site: FixSite, call: Call) -> list[str]:
    """The parameters that the call has already."""
    match call.args[1:]:
        case []:
            need("params" not in call.keywords)
        case [ast.Tuple(items) | ast.List(items)]:
            need(not any(isinstance(it, ast.Starred) for it in items))
            return list(map(site.text, items))
        case _:
            need(call.method.startswith("read_sql") and len(call.args) == 2)
    return []


def _style(site: FixSite, call: Call) -> str:
    """By the connection, else by the one driver that the file imports, else by its other SQL."""
    if style := _STYLES.get(call.name.partition(".")[0]):
        return style
    if call.method in ("raw", "RawSQL"):
        return "%s"
    need(not site.file.imports("sqlalchemy") and not site.file.imports("flask_sqlalchemy"))
    marks = re.findall(r"(?i)\bWHERE [\w.]+ ?= ?(\?|%s)(?!.*['\"] *%)", site.file.source.text)
    imported = {style for package, style in _STYLES.items() if site.file.imports(package)}
    styles = (
        imported or set(marks) or {it for name, it in _STYLES.items() if site.file.depends_on(name)}
    )
    need(len(styles) == 1)
    return styles.pop()


def _keep_their_values(site: FixSite, literals: list[Quoted], use: ast.expr) -> bool:
    """Whether the values are still the same where the statement is run."""
    slots, tree = slots_of(literals), site.tree
    names = {it.id for slot in slots for it in tree.find(slot.node, ast.Name)}
    between = range(tree.position[slots[0].node], tree.position[use])
    changes = (it for name in names for it in changes_in(tree, tree.root, name))
    is_only_value = site.scope.follow(use) is not use
    return is_only_value and not any(tree.position[it.node] in between for it in changes)


class _Binder:
    """Puts a mark in place of each value. A table's or a column's name cannot be one, and stays."""

    def __init__(self, site: FixSite, style: str, given: list[str]) -> None:
        self._site, self._style, self._given = site, style, deque(given)
        self._values: list[str] = []
        self._before = ""
        self._had = len(given)

    def bound(self, literals: list[Quoted]) -> list[str]:
        """The parameters, in order. The literals are changed."""
        for literal in literals:
            pending, literal.parts = deque(literal.parts), []
            while pending:
                literal.parts.append(self._next(literal, pending))
        need(len(self._values) > self._had and not self._given)
        return self._values

    def _next(self, literal: Quoted, pending: deque[str | Slot]) -> str | Slot:
        part = pending.popleft()
        if isinstance(part, str):
            self._before += part
            if not self._given:
                return part.replace("%", "%%") if self._style == "%s" and not self._had else part
            need(self._style in ("?", "%s"))
            self._values += [need(self._given).popleft() for _ in _OWN_MARK.findall(part)]
            return part
        if self._before.count("'") % 2:
            return self._quoted(literal, part, pending)
        is_list = label_of(self._site.scope.follow(part.node)) == "join"
        is_glued = re.match(r"[\w.]", str(pending[0]))
        if (
            is_list
            or is_glued
            or part.spec not in ("", "d")
            or not _VALUE_COMES.search(self._before)
        ):
            self._before += "name"
            return part
        return self._mark(part.code)

    def _quoted(self, literal: Quoted, first: Slot, pending: deque[str | Slot]) -> str:
        """All between the quotes becomes one value, as `'%{word}%'` must."""
        need("'" in str(literal.parts[-1]))
        self._before, _, opening = self._before.rpartition("'")
        literal.parts[-1] = str(literal.parts[-1]).rpartition("'")[0].removesuffix("\\")
        need(not re.search(r"(?i)(?:\b(?:interval|date|timestamp|[exnb])\s*|')$", self._before))
        inside: list[str | Slot] = [opening, first]
        while not (isinstance(need(pending)[0], str) and "'" in str(pending[0])):
            inside.append(pending.popleft())
        closing, _, pending[0] = str(pending[0]).partition("'")
        need(not str(pending[0]).startswith("'"))
        parts = [it for it in (*inside, closing.removesuffix("\\")) if it]
        is_whole = parts == [first] and not first.spec and not first.conversion
        return self._mark(
            first.code if is_whole else written([Quoted("", "", self._site.file.quote, parts)])
        )

    def _mark(self, code: str) -> str:
        self._before += "?"
        if self._style != _NAMED:
            self._values.append(code)
            return self._style.format(len(self._values))
        word = (re.findall(r"[a-z_]\w+", code) or ["value"])[-1]
        is_free = (
            word.isidentifier() and not iskeyword(word) and f"{word}=" not in " ".join(self._values)
        )
        name = word if is_free else f"value_{len(self._values) + 1}"
        self._values.append(f"{name}={code}")
        return f":{name}"


def _passed(site: FixSite, call: Call, style: str, values: list[str]) -> Edit:
    if style == _NAMED:
        return site.after(call.node, f".bindparams({', '.join(values)})")
    if style.startswith("$"):
        return with_arguments(site, call.node, *values)
    listed = f"({values[0]},)" if len(values) == 1 else f"({', '.join(values)})"
    if call.method.startswith("read_sql"):
        return with_arguments(site, call.node, f"params={listed}")
    return (
        site.replace(call.args[1], listed)
        if call.args[1:]
        else with_arguments(site, call.node, listed)
    )
