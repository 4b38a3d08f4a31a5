"""Objects that are shared, or changed, where the code does not expect it."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, UnitFlags, on_call, on_module, on_node
from burnish.quality.semantic.calls import Call, call_at, methods_called
from burnish.quality.semantic.changes import GROWING, SHRINKING, changes_in, changes_of
from burnish.quality.semantic.loops import FORS, LEAVING
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import mentions, table

_MUTABLE = frozenset({"list", "dict", "set", "deque"})

ITERATED = Rule(
    "changed-while-iterated",
    "reliability",
    "medium",
    664,
    codes=("B909", "PLE4703"),
    what="collection changed while a loop goes through it",
    why="A list then skips items, and a dict or set raises. Loop over a copy, or build a new one.",
    bad="""\
def prune(jobs):
    for job in jobs:
        if job.done:
            jobs.remove(job)
""",
    good="def prune(jobs):\n    return [job for job in jobs if not job.done]\n",
)


def _iterated(scope: Scope, source: ast.expr) -> tuple[str, frozenset[str]]:
    """The collection that a loop goes through, and the changes that upset the loop."""
    view = call_at(scope, source)
    if view and view.name == "range":
        size = call_at(scope, view.argument(0)) if len(view.args) == 1 else None
        return path_of(size.argument(0)) if size and size.name == "len" else "", SHRINKING
    if view and view.method in {"items", "keys", "values"}:
        return path_of(view.receiver), SHRINKING | GROWING - {"update", "setdefault"}
    inner = view.argument(0) if view and view.name == "enumerate" else source
    return path_of(inner), SHRINKING | {"insert", "add"}


@on_node(ITERATED, *FORS)
def _changed(scope: Scope, node: ast.For) -> Flags:
    tree = scope.tree
    path, upsetting = _iterated(scope, node.iter)
    is_counting = (
        label_of(node.iter) == "range" and label_of(node.target) not in scope.bindings.reads
    )
    changes = changes_in(tree, node, path) if path not in {"", "self"} and not is_counting else []
    for change in changes if all(c.how != "rebind" for c in changes) else []:
        statement = tree.statement(change.node)
        is_last = isinstance(tree.block(statement)[-1], LEAVING) or tree.position[
            statement
        ] >= tree.end(node.body[-1])
        if change.how in upsetting and not change.deep and not is_last:
            yield Flag(change.node, f"`{path}` changes size while the loop goes through it.")


ROWS = Rule(
    "shared-rows",
    "reliability",
    "medium",
    665,
    codes=("RUF024",),
    what="one mutable object in many places",
    why="Every place holds the same object, so a change to one shows in all. Use a comprehension.",
    bad="def grid(size):\n    return [[0] * size] * size\n",
    good="def grid(size):\n    return [[0] * size for _ in range(size)]\n",
)


@on_node(ROWS, ast.BinOp)
def _multiplied(scope: Scope, node: ast.BinOp) -> Flags:
    for side in (node.left, node.right) if isinstance(node.op, ast.Mult) else ():
        match side:
            case ast.List(elts=[item]) if (
                type_of(scope, item) in _MUTABLE and scope.tree.field(node) != "args"
            ):
                is_padding = isinstance(scope.tree.parent(node), ast.BinOp)
                yield Flag(node, "Each row is the same object.", "low" if is_padding else None)


@on_call(ROWS, "dict.fromkeys")
def _from_keys(scope: Scope, call: Call) -> Flags:
    if type_of(scope, call.argument(1)) in _MUTABLE:
        yield Flag(call.node, "Each key gets the same object.")


@on_node(ROWS, ast.Assign)
def _default_changed(scope: Scope, node: ast.Assign) -> Flags:
    name, value = node.targets[0], node.value
    if not scope.function or not isinstance(name, ast.Name) or not isinstance(value, ast.Name):
        return
    if (
        value.id.isupper()
        and type_of(scope, value) in _MUTABLE
        and len(scope.bindings.local.get(name.id, [])) == 1
    ):
        changes = changes_in(scope.tree, scope.function, name.id)
        if "default" in value.id.lower() and any(change.how != "rebind" for change in changes):
            yield Flag(node, f"Changing `{name.id}` changes `{value.id}` for every caller.")


CLASS_STATE = Rule(
    "shared-class-state",
    "reliability",
    "medium",
    665,
    codes=("RUF012",),
    what="class attribute that instances change",
    why="All instances share the one object. Create it in `__init__`.",
    bad="""\
class Cart:
    items = []

    def add(self, item):
        self.items.append(item)
""",
    good="""\
class Cart:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)
""",
    overlaps="mutable-default",
)


_SHARED = table("cache instances registry")


@on_module(CLASS_STATE)
def _class_state(module: SemanticModel) -> UnitFlags:
    top = module.scope(module.top)
    for owner, node in module.classes.items():
        for name, (binding, *_) in top.bindings.inner.get(node, {}).items():
            if (
                binding.kind != "assign"
                or type_of(top, binding.value) not in _MUTABLE
                or label_of(binding.value) == "field"
            ):
                continue
            shared_on_purpose = binding.annotation and (
                node.bases or "ClassVar" in top.tree.text(binding.annotation)
            )
            methods = [] if shared_on_purpose else module.methods.get(owner, [])
            hows = {
                c.how for unit in methods for c in unit.tree.get(changes_of).get(f"self.{name}", [])
            }
            if hows and "rebind" not in hows:
                is_meant = mentions(name, _SHARED) or any(
                    f"{node.name}.{name}" in map(path_of, unit.tree.all(ast.Attribute))
                    for unit in methods
                )
                yield (
                    module.top,
                    Flag(
                        binding.node,
                        f"Every `{node.name}` changes the same `{name}`.",
                        "low" if is_meant else None,
                    ),
                )


HASH = Rule(
    "eq-without-hash",
    "reliability",
    "low",
    581,
    codes=("PLW1641",),
    what="`__eq__` without `__hash__`",
    why="Instances then cannot be in sets or be keys. Define `__hash__`, or set it to None.",
    bad="class Tag(str):\n    def __eq__(self, other):\n        return self.lower() == other\n",
    good="""\
class Tag(str):
    def __eq__(self, other):
        return self.lower() == other

    def __hash__(self):
        return hash(self.lower())
""",
    needs_whole="function",
)


@on_module(HASH)
def _unhashable(module: SemanticModel) -> UnitFlags:
    members = module.scope(module.top).bindings.inner
    for node in module.classes.values():
        names = members.get(node, {})
        if (
            "__eq__" in names
            and "__hash__" not in names
            and "__setitem__" not in names
            and not node.decorator_list
        ):
            yield module.top, Flag(node, f"`{node.name}` defines `__eq__` but not `__hash__`.")


SUPER = Rule(
    "missing-super-init",
    "reliability",
    "low",
    665,
    what="`__init__` that skips its base class's",
    why="What the base class sets up is then missing. Call `super().__init__()`.",
    bad="""\
import threading


class Worker(threading.Thread):
    def __init__(self, job):
        self.job = job
""",
    good="""\
import threading


class Worker(threading.Thread):
    def __init__(self, job):
        super().__init__()
        self.job = job
""",
    needs_whole="function",
)


def _attributes_set(scope: Scope) -> set[str]:
    return {path for path in scope.tree.get(changes_of) if path.startswith("self.")}


@on_module(SUPER)
def _skipped(module: SemanticModel) -> UnitFlags:
    for owner, node in module.classes.items():
        for unit in module.functions.get(f"{owner}.__init__", [])[-1:] if node.bases else []:
            scope = module.scope(unit)
            if "__init__" in scope.get(methods_called) or unit.tree.all(ast.Raise):
                continue
            for base in map(label_of, node.bases):
                inherited = module.functions.get(f"{base}.__init__", [])[-1:]
                missing = any(
                    module.scope(u).get(_attributes_set) - scope.get(_attributes_set)
                    for u in inherited
                )
                if missing or (base in {"Thread", "Process", "HTMLParser"} and not inherited):
                    yield unit, Flag(unit.tree.root, f"`{base}.__init__` is not called.")
