"""Code that says a plain thing in a roundabout way, or hides what it holds."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, UnitFlags, on_module, on_node, on_scope
from burnish.quality.semantic.calls import call_at
from burnish.quality.semantic.changes import changes_in, changes_of
from burnish.quality.semantic.loops import own_jumps
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.summaries import attributes_of
from burnish.quality.semantic.tree import effective, own_members, path_of
from burnish.quality.semantic.types import annotated_type, type_of

INDEX = Rule(
    "manual-index",
    "maintainability",
    "info",
    1076,
    what="index kept only to fetch each item",
    why="The index is one more thing to get wrong. Loop over the items, with `zip` or `enumerate`.",
    bad="def start(jobs):\n    for i in range(len(jobs)):\n        jobs[i].start()\n",
    good="def start(jobs):\n    for job in jobs:\n        job.start()\n",
)


def _only_fetches(scope: Scope, loop: ast.AST, index: str) -> bool:
    """Whether each subscript that mentions an index reads just `items[index]`."""
    tree = scope.tree
    subscripts = [
        node
        for node in tree.find(loop, ast.Subscript)
        if any(name.id == index for name in tree.find(node.slice, ast.Name))
    ]
    plain = all(path_of(s.slice) and isinstance(s.ctx, ast.Load) for s in subscripts)
    return bool(subscripts) and plain and not tree.find(loop, ast.For, ast.While)[1:]


@on_node(INDEX, ast.For)
def _by_index(scope: Scope, node: ast.For) -> Flags:
    counted = call_at(scope, node.iter)
    length = call_at(scope, counted.args[0]) if counted and len(counted.args) == 1 else None
    if (
        counted
        and counted.name == "range"
        and length
        and length.name == "len"
        and _only_fetches(scope, node, path_of(node.target))
    ):
        yield Flag(node, "Loop over the items themselves.")


@on_node(INDEX, ast.While)
def _by_hand(scope: Scope, node: ast.While) -> Flags:
    match node.test, node.body[-1]:
        case ast.Compare(
            left=ast.Name(id=index), ops=[ast.Lt()], comparators=[ast.Call(func=ast.Name(id="len"))]
        ), ast.AugAssign(value=ast.Constant(value=1)):
            steps = changes_in(scope.tree, node, index)
            if (
                len(steps) == 1
                and len(node.body) > 1
                and not own_jumps(scope.tree, node, ast.Continue)
                and _only_fetches(scope, node, index)
            ):
                yield Flag(node, "This is a `for` loop written by hand.")


LATE = Rule(
    "late-attribute",
    "maintainability",
    "info",
    908,
    what="attribute that `__init__` does not set",
    why="It exists only after some other call, and reading it sooner raises. Set it in `__init__`.",
    bad="""\
class Report:
    def __init__(self, source):
        self.source = source

    def load(self):
        self.rows = self.source.read()

    def size(self):
        return len(self.rows)
""",
    good="""\
class Report:
    def __init__(self, source):
        self.rows = source.read()

    def size(self):
        return len(self.rows)
""",
    in_tests=False,
)


@on_module(LATE)
def _late(module: SemanticModel) -> UnitFlags:
    for owner, node in module.classes.items():
        first = module.functions.get(f"{owner}.__init__")
        if not first or node.bases or node.decorator_list:
            continue
        early = {
            "__enter__",
            *first[0].tree.get(own_members),
            *module.scope(module.top).bindings.inner.get(node, ()),
        }
        setters = module.each(attributes_of, owner)
        early.update(
            name
            for unit, names in setters.items()
            if unit.name in first[0].tree.get(own_members) | {"__enter__", "__aenter__"}
            for name in names
        )
        late = [
            (unit, name) for unit, names in setters.items() for name in names if name not in early
        ]
        for unit, name in late[:1]:
            for change in unit.tree.get(changes_of).get(f"self.{name}", [])[:1]:
                yield (
                    unit,
                    Flag(change.node, f"`{name}` does not exist until `{unit.name}` has run."),
                )


SWITCH = Rule(
    "flag-parameter",
    "maintainability",
    "info",
    1120,
    what="parameter that picks between two functions",
    why="The two halves share nothing, and `True` at a call says nothing. Make them two functions.",
    bad="""\
def close(job, failed=False):
    if failed:
        job.undo()
        job.report()
    else:
        job.save()
        job.archive()
""",
    good="""\
def abandon(job):
    job.undo()
    job.report()


def finish(job):
    job.save()
    job.archive()
""",
)


@on_scope(SWITCH)
def _switched(scope: Scope) -> Flags:
    match effective(scope.tree.root.body):
        case [ast.If(test=test, body=[_, _, *_], orelse=[_, _, *_])] if flag := scope.parameter(
            test
        ):
            if "bool" in {annotated_type(flag.annotation), type_of(scope, flag.value)}:
                yield Flag(flag.node, f"`{flag.name}` chooses all that `{scope.name}` does.")


WIDE = Rule(
    "wide-tuple",
    "maintainability",
    "info",
    1076,
    what="many values returned by position",
    why="Callers must count to know which is which. Return a dataclass or a named tuple.",
    bad="def parts(row):\n    return row.name, row.street, row.city, row.code, row.country\n",
    good="def parts(row):\n    return row.name, row.address\n",
)
_MAX_VALUES = 4


@on_scope(WIDE)
def _wide(scope: Scope) -> Flags:
    tuples = [
        node.value for node in scope.tree.all(ast.Return) if isinstance(node.value, ast.Tuple)
    ]
    wide = [node for node in tuples if len(node.elts) > _MAX_VALUES]
    if wide and not scope.name.startswith("_"):
        yield Flag(wide[0], f"{len(wide[0].elts)} values are returned by position.")


STAR_IMPORT = Rule(
    "star-import",
    "maintainability",
    "low",
    None,
    what="import of every name in a module",
    why="Neither readers nor tools can tell where a name comes from, and a misspelt name "
    "goes unnoticed.",
    bad="""\
from math import *

print(sqrt(2))
""",
    good="""\
from math import sqrt

print(sqrt(2))
""",
    codes=("F403",),
    in_reexports=False,
)

SHADOWED_BUILTIN = Rule(
    "shadowed-builtin",
    "maintainability",
    "info",
    1109,
    what="name that hides a common builtin",
    why="Further down, a call of the builtin finds the variable and fails.",
    bad="""\
def total(prices):
    sum = prices.net + prices.tax
    return round(sum, 2)
""",
    good="""\
def total(prices):
    gross = prices.net + prices.tax
    return round(gross, 2)
""",
    codes=("A001", "A002"),
    in_tests=False,
)

ROUNDABOUT_LOGIC = Rule(
    "roundabout-logic",
    "maintainability",
    "low",
    None,
    what="condition that takes the long way round",
    why="The reader must undo a negation or a comparison to see the simple test behind it.",
    bad="def is_adult(age):\n    return True if age >= 18 else False\n",
    good="def is_adult(age):\n    return age >= 18\n",
    codes=("SIM101", "SIM103", "SIM118", "PIE810", "SIM208", "SIM210", "SIM211", "E712"),
    in_tests=False,
)
