"""Changes to files and databases that can be raced, lost or left half done."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node, on_scope
from burnish.quality.semantic.calls import (
    Call,
    call_at,
    calls_in,
    calls_of,
    methods_called,
)
from burnish.quality.semantic.conditions import is_caught
from burnish.quality.semantic.effects import DATABASES, effect_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import mentions, table

RACE = Rule(
    "check-then-act",
    "reliability",
    "low",
    367,
    what="file checked, then changed",
    why="Another process can act between the two. Make the one call, and handle its error.",
    bad="""\
import os


def prepare(path):
    if not os.path.exists(path):
        os.makedirs(path)
""",
    good="import os\n\n\ndef prepare(path):\n    os.makedirs(path, exist_ok=True)\n",
)
_ASKING = table("exists isfile isdir is_file is_dir access")
_ACTING = table("remove unlink mkdir makedirs rmdir rename touch open write_text read_text")


_EXPECTED = table("OSError FileNotFoundError FileExistsError")


def _acts_after(scope: Scope, node: ast.If, subject: str) -> list[Call]:
    """The calls that rely on an `if`'s answer about a path, and are not ready for another."""
    tree = scope.tree
    leaves = isinstance(node.body[-1], ast.Return | ast.Raise | ast.Continue)
    after = [*node.body[:4], *(tree.following(node, 2) if leaves else ())]
    calls = [call for statement in after for call in calls_in(scope, statement)[:8]]
    return [
        call
        for call in calls
        if call.method in _ACTING
        and subject in map(path_of, (call.argument(0), call.receiver))
        and not call.keywords.keys() & {"exist_ok", "missing_ok"}
        and not is_caught(tree, call.node, _EXPECTED)
    ]


def _only_reads(call: Call) -> bool:
    writes = set(label_of(call.argument(1, "mode"))) & {"w", "a"}
    return call.method == "read_text" or (call.method == "open" and not writes)


@on_node(RACE, ast.If)
def _raced(scope: Scope, node: ast.If) -> Flags:
    # Refusing a folder says nothing of whether a file is there.
    if label_of(node.test) in {"isdir", "is_dir"} and isinstance(node.body[-1], ast.Raise):
        return
    for asked in calls_in(scope, node.test):
        subject = path_of(asked.argument(0) or asked.receiver) if asked.method in _ASKING else ""
        for act in _acts_after(scope, node, subject)[:1] if subject else []:
            harmless = _only_reads(act) and asked.method != "access"
            yield Flag(
                asked.node,
                f"`{subject}` can change before `{act.method}` runs.",
                "info" if harmless else None,
            )


COMMIT = Rule(
    "missing-commit",
    "reliability",
    "medium",
    404,
    what="database change that is never committed",
    why="It is rolled back when the connection closes. Commit, or use the connection in `with`.",
    bad="""\
import sqlite3
from contextlib import closing


def clear(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("DELETE FROM jobs")
""",
    good="""\
import sqlite3
from contextlib import closing


def clear(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM jobs")
""",
    needs_whole="function",
)


@on_call(COMMIT, DATABASES - {"duckdb.connect"})
def _uncommitted(scope: Scope, call: Call) -> Flags:
    tree = scope.tree
    called = scope.get(methods_called)
    entered = any(
        not isinstance(i.context_expr, ast.Call) or i.context_expr is call.node
        for i in tree.all(ast.withitem)
    )
    if "commit" in called or entered or call.keywords or not called & {"close", "closing"}:
        return
    writes = [
        c for c in scope.get(calls_of).values() if c.receiver and effect_of(scope, c) == "write"
    ]
    if writes and not any(
        a.attr in {"autocommit", "isolation_level"} for a in tree.all(ast.Attribute)
    ):
        yield Flag(writes[0].node, "The connection closes without a commit.")


PARTIAL = Rule(
    "partial-update",
    "reliability",
    "info",
    460,
    what="update that a failure leaves half done",
    why="The stored data is then neither old nor new. Use one transaction, or write a new file "
    "and rename it over the old.",
    bad="""\
import json


def save(path, state):
    with open(path, "w", encoding="utf-8") as file:
        json.dump(state, file)
""",
    good="""\
import json
import os


def save(path, draft, state):
    with open(draft, "w", encoding="utf-8") as file:
        json.dump(state, file)
    os.replace(draft, path)
""",
)
_KEPT = table("state settings config checkpoint")


@on_call(PARTIAL, "json.dump pickle.dump yaml.dump yaml.safe_dump")
def _overwritten(scope: Scope, call: Call) -> Flags:
    target = call.argument(1)
    opened = call_at(scope, scope.follow(target)) if target else None
    is_kept = mentions(f"{scope.name} {scope.owner} {label_of(call.argument(0))}", _KEPT)
    if (
        opened
        and opened.name == "open"
        and is_kept
        and not scope.get(methods_called) & {"replace", "rename", "move"}
    ):
        yield Flag(opened.node, "A crash while writing destroys the old content.")


@on_scope(PARTIAL)
def _split_transaction(scope: Scope) -> Flags:
    if "commit" not in scope.get(methods_called):
        return
    steps = [
        c
        for c in scope.get(calls_of).values()
        if c.method == "commit" or effect_of(scope, c) == "write"
    ]
    for before, commit, after in zip(steps, steps[1:], steps[2:], strict=False):
        in_line = (
            len({scope.tree.parent(scope.tree.statement(c.node)) for c in (before, commit, after)})
            == 1
        )
        if in_line and commit.method == "commit" and "commit" not in {before.method, after.method}:
            yield Flag(commit.node, "If the next write fails, this one stays.", "low")
