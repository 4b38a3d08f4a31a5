"""The fix for data that is written into SQL: parameters, in the driver's style."""

import ast
import re

from burnish.quality.fixes.arguments import with_arguments
from burnish.quality.fixes.formats import Quoted, literals_of, slots_of, written
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.fixes.sql import NAMED, SqlBinder
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.injection import SQL
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call, only_use, taker_of
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.words import table

_STYLES = {
    **dict.fromkeys(("sqlite3", "aiosqlite", "pyodbc", "duckdb"), "?"),
    **dict.fromkeys(("psycopg", "psycopg2", "pymysql", "MySQLdb", "mysql", "django"), "%s"),
    **dict.fromkeys(("oracledb", "cx_Oracle"), ":{}"),
    "asyncpg": "${}",
}
_RUNNING = table("execute raw fetch fetchrow fetchval read_sql read_sql_query RawSQL")


@fixes(SQL)
def _parameters(site: FixSite) -> Fixes:
    template = site.whole()
    use = only_use(site.scope, template)
    call = need(taker_of(site.scope, use))
    need(call.args[:1] == [use] and not call.open_ended)
    is_text = call.name in frameworks.SQL_TEXT
    need(is_text or call.method in _RUNNING)
    given = _given(site, call)
    style = NAMED if is_text else _style(site, call)
    literals = literals_of(site, template)
    need(use is template or _keep_their_values(site, literals, use))
    values = SqlBinder(site, style, given).bound(literals)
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


def _passed(site: FixSite, call: Call, style: str, values: list[str]) -> Edit:
    if style == NAMED:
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
