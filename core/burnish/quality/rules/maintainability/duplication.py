"""Code and values that are written more than once."""

import ast
import re
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, UnitFlags, on_module, on_node, on_scope
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.shapes import same, shape, spelling
from burnish.quality.semantic.tree import FUNCTIONS, Tree, effective, is_elif, is_filler, ladder
from burnish.quality.semantic.units import Unit

_REPORT = """\
    rows = source.read()
    rows = [row.strip() for row in rows if row]
    rows.sort(key=len)
    if len(rows) > limit:
        rows = rows[:limit]
    return ", ".join(rows)
"""
BLOCK = Rule(
    "duplicate-code",
    "maintainability",
    "low",
    1041,
    what="block written twice",
    why="A fix to one copy misses the other. Make it a function, with the differences as "
    "parameters.",
    bad=f"def users(source, limit):\n{_REPORT}\n\ndef groups(source, limit):\n{_REPORT}",
    good=f"def listing(source, limit):\n{_REPORT}",
    in_tests=False,
    overlaps="duplicate-branch",
)


class _Window(NamedTuple):
    shape: int
    copies: int
    start: int
    end: int
    first: ast.stmt


def _statements(tree: Tree) -> list[tuple[int, int, ast.stmt]]:
    """Each statement in order, without those inside it: its shape, its size and itself."""
    own: dict[ast.stmt, list[ast.AST]] = {}
    nodes: list[ast.AST] = []
    for node in tree.nodes[1:]:
        if isinstance(node, ast.stmt):
            nodes = own[node] = []
        if node is getattr(tree.root, "returns", None) or tree.field(node) == "decorator_list":
            nodes = []
        nodes.append(node)
    skipped = (ast.Import, ast.ImportFrom, *FUNCTIONS)
    kept = ((s, n) for s, n in own.items() if not is_filler(s) and not isinstance(s, skipped))
    return [(hash(shape(tree, nodes)), len(nodes), statement) for statement, nodes in kept]


def _windows(scope: Scope) -> list[_Window]:
    """Each run of statements big enough to count. A smaller one needs more copies."""
    statements = _statements(scope.tree) if scope.function else []
    most = scope.thresholds.duplicate_lines
    windows = []
    for copies, nodes, length in ((2, 5 * most, most // 2 + 1), (3, 3 * most, most // 3)):
        for start in range(len(statements)):
            if shapes := _run(statements[start : start + 2 * most], nodes, length):
                end = start + len(shapes) - 1
                windows.append(
                    _Window(hash((copies, shapes)), copies, start, end, statements[start][2])
                )
    return sorted(windows, key=lambda window: window.start)


def _run(statements: list[tuple[int, int, ast.stmt]], nodes: int, length: int) -> tuple[int, ...]:
    """The shapes of the first statements that reach a size, unless they are a mere list."""
    for count, size in enumerate(accumulate(statement[1] for statement in statements), 1):
        if size >= nodes and count >= length:
            shapes = tuple(statement[0] for statement in statements[:count])
            return shapes if 2 * len(set(shapes)) > count else ()
    return ()


@on_module(BLOCK)
def _duplicated(module: SemanticModel) -> UnitFlags:
    seen: dict[int, list[tuple[Unit, int]]] = {}
    for unit, windows in module.each(_windows).items():
        covered = -1
        for key, copies, start, end, statement in windows:
            earlier = seen.setdefault(key, [])
            if earlier and earlier[-1][0] is unit and earlier[-1][1] >= start:
                continue
            earlier.append((unit, end))
            if len(earlier) < copies:
                continue
            if start > covered:
                other = earlier[0][0]
                where = "earlier in this function" if other is unit else f"in `{other.qualified}`"
                yield (
                    unit,
                    Flag(
                        statement,
                        f"From here, the code repeats a block {where}.",
                        "info" if copies > 2 else None,
                    ),
                )
            covered = max(covered, end + 1)


BRANCH = Rule(
    "duplicate-branch",
    "maintainability",
    "low",
    1041,
    what="branches that do the same",
    why="Either one of them is wrong, or the test is not needed. Merge them.",
    bad="""\
def greet(user):
    if user.admin:
        user.send(user.name)
    else:
        user.send(user.name)
""",
    good="def greet(user):\n    user.send(user.name)\n",
    needs_whole="block",
)
_TRIVIAL = 12


def _have_twins(tree: Tree, blocks: list[list[ast.stmt]], least: int) -> bool:
    """Whether two blocks of more than `least` nodes are the same."""
    small = [b for b in blocks if b and tree.end(b[-1]) - tree.position[b[0]] < 40 * _TRIVIAL]
    bodies = Counter(spelling(tree, *block) for block in small)
    return any(count > 1 and len(body) > least for body, count in bodies.items())


def _share_an_end(tree: Tree, blocks: list[list[ast.stmt]]) -> bool:
    ends = [[block[index] for block in blocks] for index in (0, -1)] if all(blocks) else []
    return any(
        tree.size(first) > _TRIVIAL // 2 and all(same(tree, first, other) for other in rest)
        for first, *rest in ends
    )


@on_node(BRANCH, ast.If)
def _branches(scope: Scope, node: ast.If) -> Flags:
    tree = scope.tree
    if not node.orelse or is_elif(tree, node):
        return
    rungs = ladder(node)
    blocks = [*(effective(rung.body) for rung in rungs), effective(rungs[-1].orelse)]
    if len({spelling(tree, rung.test) for rung in rungs}) < len(rungs):
        yield Flag(node, "The same condition is tested twice, so one branch never runs.", "medium")
    elif _have_twins(tree, blocks, _TRIVIAL if len(rungs) > 1 else 0):
        yield Flag(node, "Two branches have the same body.")
    elif _share_an_end(tree, blocks):
        yield Flag(node, "Every branch starts or ends with the same statement.", "info")


LITERAL = Rule(
    "magic-literal",
    "maintainability",
    "low",
    1106,
    in_tests=False,
    what="unexplained value, written again and again",
    why="A reader cannot tell what it means or which copies belong together. Name it once.",
    bad="""\
def gross(net):
    return net * 1.19


def net(gross):
    return gross / 1.19


def tax(gross):
    return gross - gross / 1.19
""",
    good="""\
WITH_TAX = 1.19


def gross(net):
    return net * WITH_TAX


def net(gross):
    return gross / WITH_TAX
""",
)
_PLAIN = frozenset({0, 1, 2, 3, 4, 8, 10, 16, 32, 60, 64, 100, 255, 256, 1000, 1024, 0.5, 200, 404})
_REPEATS = 3
_MANY = 4
_LONG_TEXT = 16


def _literals(tree: Tree) -> list[ast.Constant]:
    """The numbers that a function computes or compares with, and its longer texts."""
    constants = tree.all(ast.Constant) if isinstance(tree.root, FUNCTIONS) else []
    return [node for node in constants if _wants_name(tree, node)]


def _wants_name(tree: Tree, node: ast.Constant) -> bool:
    parent, value = tree.parent(node), node.value
    if isinstance(value, str):
        is_data = not isinstance(parent, ast.Expr | ast.arg) and tree.field(node) != "returns"
        return is_data and len(value) > _LONG_TEXT and not value.isidentifier()
    is_mask = isinstance(
        getattr(parent, "op", None), ast.BitAnd | ast.BitOr | ast.LShift | ast.RShift
    )
    is_operand = isinstance(parent, ast.BinOp | ast.Compare | ast.AugAssign) and not is_mask
    return is_operand and isinstance(value, int | float) and value not in _PLAIN


@on_module(LITERAL)
def _repeated(module: SemanticModel) -> UnitFlags:
    counts: Counter[object] = Counter()
    for unit in module.units:
        literals = unit.tree.get(_literals)
        for node in literals:
            counts[node.value] += 1
            if counts[node.value] == _REPEATS:
                yield (
                    unit,
                    Flag(
                        node,
                        f"{unit.tree.quote(node)} is written several times; name it.",
                        "info" if isinstance(node.value, str) else None,
                    ),
                )
        numbers = [node for node in literals if not isinstance(node.value, str)]
        if len({node.value for node in numbers}) >= _MANY:
            yield (
                unit,
                Flag(numbers[0], f"`{unit.name}` works with several unnamed numbers.", "info"),
            )


LOCATION = Rule(
    "hardcoded-location",
    "maintainability",
    "low",
    1051,
    in_tests=False,
    what="one machine's address or folder in the code",
    why="The code then works only there. Take it from a setting.",
    bad='def data(load):\n    return load("/home/ada/data.csv")\n',
    good="def data(load, path):\n    return load(path)\n",
)
_LOCATION = re.compile(
    r"(/home|/Users|[A-Z]:\\Users)[/\\]\w+[/\\]|(\w+://)?(10\.\d+|192\.168)\.\d+\.[1-9]\d*(:\d+|/[a-z]|$)"
)


@on_scope(LOCATION)
def _location(scope: Scope) -> Flags:
    for node in scope.tree.all(ast.Constant):
        if isinstance(node.value, str) and _LOCATION.match(node.value):
            yield Flag(
                node, "This belongs to one machine or network.", None if scope.function else "info"
            )
