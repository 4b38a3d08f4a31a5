"""Branches and conditions that are hard to follow."""

import ast

from burnish.quality.model.degree import degree_of
from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_node, on_scope
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import (
    Tree,
    effective,
    is_elif,
    label_of,
    ladder,
    path_of,
)

NESTING = Rule(
    "deep-nesting",
    "maintainability",
    "low",
    1124,
    codes=("PLR1702",),
    what="deeply nested code",
    why="The reader must keep every open condition in mind. Return early, or extract a function.",
    bad="""\
def ship(order):
    if order.paid:
        order.pack()
        for box in order.boxes:
            with box.open():
                for item in box.items:
                    if item.fragile:
                        item.wrap()
""",
    good="""\
def protect(box):
    with box.open():
        for item in box.items:
            if item.fragile:
                item.wrap()


def ship(order):
    if order.paid:
        order.pack()
        for box in order.boxes:
            protect(box)
""",
)
_BLOCKS = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.Try, ast.With, ast.AsyncWith, ast.Match)


def _in_block(parent: ast.AST, _field: str) -> bool:
    return isinstance(parent, _BLOCKS)


def block_depths(tree: Tree) -> dict[ast.AST | None, tuple[int, int]]:
    """For each block, how many blocks and how many `if`s deep it is."""
    depths: dict[ast.AST | None, tuple[int, int]] = {None: (0, 0)}
    for node in sorted(tree.all(*_BLOCKS), key=tree.position.__getitem__):
        depth, ifs = depths[next(tree.around(node, _in_block), None)]
        step = not is_elif(tree, node)
        depths[node] = depth + step, ifs + (step and isinstance(node, ast.If))
    return depths


def nesting_gravity(depth: int, limit: int) -> tuple[Severity, float]:
    """The severity and degree of code that is deeper than the limit."""
    if depth > limit + 2:
        return "medium", degree_of(depth, limit + 3)
    return NESTING.severity, degree_of(depth, limit + 1)


@on_scope(NESTING)
def _nested(scope: Scope) -> Flags:
    depths, limit = scope.tree.get(block_depths), scope.thresholds.nesting
    deepest = max(depths, key=depths.__getitem__)
    if deepest and (depth := depths[deepest][0]) > limit:
        severity, degree = nesting_gravity(depth, limit)
        message = f"This is nested {depth} deep; the limit is {limit}."
        yield Flag(deepest, message, severity, degree=degree)


ARROW = Rule(
    "nested-conditions",
    "maintainability",
    "low",
    1124,
    what="conditions stacked inside one another",
    why="The main path is buried, and each `else` is far from its test. Return early instead.",
    bad="""\
def ship(order):
    if order.paid:
        order.pack()
        if order.boxes:
            order.label()
            if order.address:
                order.route()
                if order.due:
                    order.send()
""",
    good="""\
def ship(order):
    if not order.paid:
        return
    order.pack()
    order.send()
""",
)
MAX_IFS = 3


@on_scope(ARROW)
def _arrow(scope: Scope) -> Flags:
    depths = scope.tree.get(block_depths)
    innermost = max(depths, key=lambda node: depths[node][1])
    too_deep = max(depths.values())[0] > scope.thresholds.nesting
    if innermost and (count := depths[innermost][1]) > MAX_IFS and not too_deep:
        yield Flag(innermost, f"{count} conditions are nested here; return early.")


LADDER = Rule(
    "branch-ladder",
    "maintainability",
    "low",
    1121,
    what="long ladder of tests on one value",
    why="It is a table written as code. Use a dict, or give each type a method.",
    bad="def name(code):\n"
    + "".join(f'    if code == {n}:\n        return "level {n}"\n' for n in range(6))
    + "    return None\n",
    good="""\
NAMES = {0: "off", 1: "low", 2: "high"}


def name(code):
    return NAMES.get(code)
""",
)
_MAX_RUNGS = 4


def _subject(rung: ast.AST) -> str:
    """What an `if` compares with a constant."""
    match rung:
        case ast.If(
            test=ast.Compare(
                left=left,
                ops=[ast.Eq() | ast.In()],
                comparators=[ast.Constant() | ast.Attribute() | ast.Tuple() | ast.Name()],
            )
        ):
            return path_of(left) or label_of(left)
        case ast.If(test=ast.Call(func=ast.Name(id="isinstance"), args=[subject, _])):
            return path_of(subject)
    return ""


@on_scope(LADDER)
def _ladder(scope: Scope) -> Flags:
    tree = scope.tree
    counted: set[ast.AST] = set()
    for first in tree.all(ast.If):
        if first in counted or not (subject := _subject(first)):
            continue
        rungs: list[ast.AST] = [*ladder(first)] if first.orelse else [first, *tree.following(first)]
        alike = [rung for rung in rungs if isinstance(rung, ast.If) and _subject(rung) == subject]
        counted.update(alike)
        if len(alike) > _MAX_RUNGS:
            is_table = all(
                len(effective(r.body)) <= 2 and isinstance(r.test, ast.Compare) for r in alike
            )
            yield Flag(
                first,
                f"`{subject}` is tested {len(alike)} times in a row.",
                None if is_table else "info",
            )


CONDITION = Rule(
    "complex-condition",
    "maintainability",
    "low",
    1120,
    codes=("PLR0916",),
    what="expression with too many parts",
    why="It cannot be checked by eye. Name its parts.",
    bad="""\
def late(a):
    return a.open and (a.due or a.lost) and (a.big or a.rush) and not a.held
""",
    good="""\
def late(a):
    overdue = a.due or a.lost
    urgent = a.big or a.rush
    return a.open and overdue and urgent and not a.held
""",
)
_MAX_OPERANDS = 5
_MAX_CLAUSES = 2


@on_node(
    CONDITION, ast.BoolOp, ast.IfExp, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
)
def _complex(scope: Scope, node: ast.expr) -> Flags:
    tree = scope.tree
    if type(tree.parent(node)) is type(node):
        return
    if isinstance(node, ast.BoolOp):
        parts = tree.find(node, ast.BoolOp)
        operands = 1 + sum(len(part.values) - 1 for part in parts)
        if operands > _MAX_OPERANDS and (len(parts) > 1 or tree.field(node) == "test"):
            yield Flag(node, f"This condition has {operands} parts.")
    elif isinstance(node, ast.IfExp):
        if (choices := len(tree.find(node, ast.IfExp))) > _MAX_CLAUSES:
            yield Flag(node, f"{choices} conditional expressions are nested here.")
    elif (loops := len(tree.find(node, ast.comprehension))) > _MAX_CLAUSES:
        yield Flag(node, f"This comprehension has {loops} loops.", "info")


COMPLEX_FUNCTION = Rule(
    "complex-function",
    "maintainability",
    "medium",
    1121,
    what="function with too many paths",
    why="Each branch is another case to understand and to test. Radon counts the paths; up "
    "to half over the limit, the finding is low.",
    bad="""\
def is_ready(job):
    return (
        (job.owner and job.queue and job.image and job.command)
        and (job.cores or job.gpus or job.nodes or job.pool)
        and (job.memory or job.swap or job.disk or job.volume)
        and (job.start or job.cron or job.event or job.manual)
    )
""",
    good="""\
NEEDED = ("owner", "queue", "image", "command")


def is_ready(job):
    return all(getattr(job, name) for name in NEEDED) and job.has_resources() and job.has_trigger()
""",
    codes=("C901",),
)
