"""Trips to a database or a server that could be fewer or smaller."""

import ast

from burnish.index import api
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import (
    Call,
    calls_of,
    method_on,
    methods_called,
    only_use,
    summary_of,
    taker_of,
)
from burnish.quality.semantic.conditions import tests_over
from burnish.quality.semantic.effects import CLIENTS, effect_of
from burnish.quality.semantic.loops import (
    hot_loop,
    is_invariant,
    item_loop,
)
from burnish.quality.semantic.names import name_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import effective, label_of, path_of
from burnish.quality.semantic.words import table

QUERY = Rule(
    "query-in-loop",
    "performance",
    "medium",
    1073,
    what="one query for each item",
    why="Each one is a round trip. Use a join, `IN` or `executemany`.",
    bad="""\
def add(db, names):
    for name in names:
        db.execute("INSERT INTO tags VALUES (?)", (name,))
""",
    good="""\
def add(db, names):
    db.executemany("INSERT INTO tags VALUES (?)", [(name,) for name in names])
""",
)

# Django answers these from the rows that were prefetched.
FROM_PREFETCHED = table("all count exists")


@on_call(QUERY, "*")
def _query(scope: Scope, call: Call) -> Flags:
    relation = call.receiver.attr if isinstance(call.receiver, ast.Attribute) else None
    if call.method in FROM_PREFETCHED and relation in scope.get(_loaded):
        return
    effect = effect_of(scope, call)
    if (
        effect in {"query", "write"}
        and call.method != "executemany"
        and item_loop(scope, call.node)
    ):
        # A statement that differs for each item, as for each table, cannot be made one.
        sure = effect == "query" and call.method == "execute" and len(call.arguments) > 1
        yield Flag(call.node, "The database is called once for each item.", None if sure else "low")


@on_node(QUERY, ast.Attribute)
def _related(scope: Scope, node: ast.Attribute) -> Flags:
    """A row's related rows are fetched when they are first read."""
    found = scope.bindings.reaching(node.value) if isinstance(node.value, ast.Name) else []
    if len(found) != 1 or found[0].kind != "item" or not name_of(scope, found[0].value):
        return
    if _is_fetched(scope, node) and hot_loop(scope, node) and _is_first(scope, node):
        message = f"`{node.attr}` is fetched for each row. Load it with the rows."
        # The rows of one owner are mostly few. A whole table's are not.
        is_narrowed = not name_of(scope, node.value) or scope.get(methods_called) & _NARROWING
        yield Flag(node, message, "low" if is_narrowed or _is_conditional(scope, node) else None)


def _is_fetched(scope: Scope, node: ast.Attribute) -> bool:
    model, step = name_of(scope, node.value), method_on(scope, node)
    method = step.method if step and (model or node.attr.endswith("_set")) else ""
    if method in {"filter", "exclude"}:
        return True  # What was loaded with the rows is of no use to these.
    if not scope.get(_loaded).isdisjoint((node.attr, "*")) or not isinstance(node.ctx, ast.Load):
        return False
    relations = scope.facts.flow(api.members_made_by, model, frameworks.RELATIONS) if model else ()
    return method in {"all", "count", "exists", "first"} or node.attr in (relations or ())


def _loaded(scope: Scope) -> set[str]:
    """The relations that a function loads with its rows. `*` is any."""
    names = set()
    for call in scope.get(calls_of).values():
        if call.method in frameworks.EAGER_LOADING:
            parts = [it for arg in call.args for it in scope.tree.walk(arg)]
            names |= {label_of(it).partition("__")[0] for it in parts}
            if not parts or any(isinstance(it, ast.Starred | ast.Name) for it in call.args):
                names.add("*")
    return names


def _is_conditional(scope: Scope, node: ast.AST) -> bool:
    loop = hot_loop(scope, node)
    return any(loop and scope.tree.inside(test, loop) for test in tests_over(scope.tree, node))


def _is_first(scope: Scope, node: ast.Attribute) -> bool:
    uses = (scope.tree.parent(it) for it in scope.bindings.reads[path_of(node.value)][:64])
    return next((it for it in uses if label_of(it) == node.attr), node) is node


SETUP = Rule(
    "setup-in-loop",
    "performance",
    "low",
    1072,
    what="connection or commit for each item",
    why="The handshake or the flush to disk costs more than the work. Do it once, around the loop.",
    bad="""\
def save(session, rows):
    for row in rows:
        session.add(row)
        session.commit()
""",
    good="def save(session, rows):\n    session.add_all(rows)\n    session.commit()\n",
)
_MAX_USES = 400
_NARROWING = table("where filter filter_by")
_POOLS = table("ThreadPoolExecutor ProcessPoolExecutor Pool")


@on_call(SETUP, "*")
def _connected(scope: Scope, call: Call) -> Flags:
    effect = effect_of(scope, call)
    connects = effect == "connect" or call.name in CLIENTS or call.method in _POOLS
    one_off = effect == "http" and call.name.rpartition(".")[0] in {"requests", "httpx"}
    loop = item_loop(scope, call.node) if connects or one_off else None
    if loop is None:
        return
    if one_off:
        yield Flag(call.node, "Each request opens a new connection; use a session.", "info")
    elif summary_of(scope, call) or all(
        scope.parameter(a) or is_invariant(scope, a, loop) for a in call.arguments
    ):
        yield Flag(call.node, f"`{call.method}` sets up the same thing in each round.")


@on_call(SETUP, ".commit")
def _committed(scope: Scope, call: Call) -> Flags:
    loop = item_loop(scope, call.node)
    if loop and not _is_conditional(scope, call.node):
        yield Flag(call.node, "Each item gets a transaction of its own.")


FILTER = Rule(
    "fetch-then-filter",
    "performance",
    "low",
    1049,
    what="whole table fetched to use a part",
    why="Every row crosses to Python. Let the database filter, count or limit.",
    bad='def total(db):\n    return len(db.execute("SELECT id FROM orders").fetchall())\n',
    good='def total(db):\n    return db.execute("SELECT COUNT(*) FROM orders").fetchone()[0]\n',
)


def _selects_all(scope: Scope) -> bool:
    texts = [
        label_of(call.argument(0)).upper()
        for call in scope.get(calls_of).values()
        if call.method == "execute"
    ]
    narrowed = any(word in text for text in texts for word in ("WHERE", "LIMIT", "GROUP"))
    return any(text.lstrip().startswith("SELECT") for text in texts) and not narrowed


@on_call(FILTER, ".fetchall .all .execute")
def _fetched(scope: Scope, call: Call) -> Flags:
    if call.method == "all" and not (
        call.receiver and label_of(call.receiver) in {"objects", "query"}
    ):
        return
    use = only_use(scope, call.node)
    parent, taker = scope.tree.parent(use), taker_of(scope, use)
    if call.method != "execute" and (
        (taker and taker.name in {"len", "bool"}) or isinstance(parent, ast.Subscript)
    ):
        yield Flag(call.node, "All rows are fetched for a count or a part of them.")
    elif (call.method == "all" or scope.get(_selects_all)) and any(
        scope.tree.find(test, ast.Compare) for test in _filters(parent)
    ):
        yield Flag(call.node, "All rows are fetched, then filtered in Python.")


def _filters(loop: ast.AST | None) -> list[ast.expr]:
    if isinstance(loop, ast.comprehension):
        return loop.ifs
    body = effective(loop.body) if isinstance(loop, ast.For) else []
    return [it.test for it in body[:1] if isinstance(it, ast.If) and not it.orelse]


@on_node(FILTER, ast.ListComp, ast.SetComp, ast.GeneratorExp)
def _one_column(scope: Scope, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Flags:
    match node:
        case (
            ast.ListComp(ast.Attribute(ast.Name() as row, column), [clause])
            | ast.SetComp(ast.Attribute(ast.Name() as row, column), [clause])
            | ast.GeneratorExp(ast.Attribute(ast.Name() as row, column), [clause])
        ):
            is_only_use = isinstance(clause.iter, ast.Call) and not clause.ifs
            model = (
                name_of(scope, row)
                if is_only_use and "only" not in name_of(scope, clause.iter)
                else ""
            )
            if model and (
                column in {"id", "pk"} or column.endswith("_id") or _is_column(scope, model, column)
            ):
                yield Flag(node, f"Whole rows are fetched for `{column}` alone.")


def _is_column(scope: Scope, model: str, name: str) -> bool:
    return name in (scope.facts.flow(api.members_made_by, model, frameworks.COLUMNS) or ())


@on_node(FILTER, ast.Attribute)
def _only_its_id(scope: Scope, node: ast.Attribute) -> Flags:
    """Django keeps a related row's id in the row itself."""
    related = node.value
    if node.attr not in {"id", "pk"} or not isinstance(related, ast.Attribute):
        return
    others = (it for it in scope.tree.all(ast.Attribute)[:_MAX_USES] if it.attr == related.attr)
    model = name_of(scope, related.value)
    keys = scope.facts.project(api.members_made_by, model, frameworks.DJANGO_KEYS) if model else ()
    if related.attr in (keys or ()) and all(
        label_of(scope.tree.parent(it)) == node.attr for it in others
    ):
        yield Flag(node, f"A row is fetched for its id, which `{related.attr}_id` has.", "info")


@on_call(FILTER, ".count")
def _counted(scope: Scope, call: Call) -> Flags:
    match scope.tree.parent(call.node):
        case ast.Compare(_, [ast.Gt() | ast.Eq() | ast.NotEq()], [ast.Constant(0)]) if (
            not call.args
        ):
            if ".objects." in call.name or "_set." in call.name:
                yield Flag(call.node, "All rows are counted; `exists` stops at the first.", "info")
