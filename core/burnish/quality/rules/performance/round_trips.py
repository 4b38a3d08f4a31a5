"""Trips to a database or a server that could be fewer or smaller."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call
from burnish.quality.semantic.calls import (
    Call,
    calls_of,
    only_use,
    summary_of,
    taker_of,
)
from burnish.quality.semantic.conditions import tests_over
from burnish.quality.semantic.effects import CLIENTS, effect_of
from burnish.quality.semantic.loops import (
    is_invariant,
    item_loop,
)
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import effective, label_of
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


@on_call(QUERY, "*")
def _query(scope: Scope, call: Call) -> Flags:
    effect = effect_of(scope, call)
    if (
        effect in {"query", "write"}
        and call.method != "executemany"
        and item_loop(scope, call.node)
    ):
        sure = effect == "query" and call.method == "execute"
        yield Flag(call.node, "The database is called once for each item.", None if sure else "low")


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
    if loop and not any(scope.tree.inside(t, loop) for t in tests_over(scope.tree, call.node)):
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
    elif call.method == "all" or scope.get(_selects_all):
        body = effective(parent.body) if isinstance(parent, ast.For) else []
        tests = (
            parent.ifs
            if isinstance(parent, ast.comprehension)
            else [s.test for s in body[:1] if isinstance(s, ast.If) and not s.orelse]
        )
        if any(scope.tree.find(test, ast.Compare) for test in tests):
            yield Flag(call.node, "All rows are fetched, then filtered in Python.")
