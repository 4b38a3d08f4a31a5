"""Functions, classes and files that hold more than a reader can."""

import ast

from burnish.quality.model.degree import degree_of
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, UnitFlags, on_module, on_scope
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import (
    Tree,
    is_filler,
    label_of,
    own_members,
    path_of,
)


def _numbered(line: str, count: int) -> str:
    return "".join(line.format(n=n) for n in range(count))


PARAMETERS = Rule(
    "too-many-parameters",
    "maintainability",
    "low",
    1064,
    codes=("PLR0913",),
    what="long parameter list",
    why="Callers mix the arguments up. Group those that belong together in an object.",
    bad="""\
def label(name, street, number, city, region, code, country, phone):
    return [name, street, number, city, region, code, country, phone]
""",
    good="def label(name, address):\n    return [name, *address]\n",
)
_MAX_FLAGS = 2


@on_scope(PARAMETERS)
def _parameters(scope: Scope) -> Flags:
    function = scope.function
    if not function or any(
        label_of(d) in {"overload", "override"} for d in function.decorator_list
    ):
        return
    arguments, limit = function.args, scope.thresholds.parameters
    positional = [
        a for a in (*arguments.posonlyargs, *arguments.args) if a.arg not in {"self", "cls"}
    ]
    count = len(positional) + sum(default is None for default in arguments.kw_defaults)
    flags = sum(
        isinstance(d, ast.Constant) and isinstance(d.value, bool) for d in arguments.defaults
    )
    if count > limit:
        message = f"`{scope.name}` takes {count} parameters; the limit is {limit}."
        yield Flag(function, message, degree=degree_of(count, limit + 1))
    elif flags > _MAX_FLAGS:
        yield Flag(function, f"`{scope.name}` takes {flags} switches by position.", "info")


FUNCTION = Rule(
    "long-function",
    "maintainability",
    "low",
    1080,
    codes=("PLR0915",),
    what="long function",
    why="It does several jobs, and none can be read or tested alone. Split it.",
    bad="def draw(pen):\n" + _numbered("    pen.step{n}()\n", 90),
    good="def draw(pen):\n    for step in pen.steps:\n        step()\n",
    overlaps="complex-function",
)


def _code_lines(tree: Tree) -> int:
    return code_lines(tree.nodes[1:])


def code_lines(nodes: list[ast.AST]) -> int:
    """The lines on which code starts. Comments, docstrings and tables of literals do not count."""
    starts = (n for n in nodes if isinstance(n, ast.stmt | ast.Call | ast.ExceptHandler))
    return len({node.lineno for node in starts if not is_filler(node)})


@on_scope(FUNCTION)
def _long_function(scope: Scope) -> Flags:
    function, limit = scope.function, scope.thresholds.function_lines
    if not function:
        return
    if (lines := scope.tree.get(_code_lines)) > limit:
        message = f"`{scope.name}` has {lines} lines of code; the limit is {limit}."
        yield Flag(function, message, degree=degree_of(lines, limit + 1))


VARIABLES = Rule(
    "many-variables",
    "maintainability",
    "info",
    1120,
    what="function with many variables",
    why="The reader must follow them all. Extract the steps that use only a few.",
    bad="def total(row):\n"
    + _numbered("    part{n} = row.part{n}\n", 16)
    + "    return locals()\n",
    good="def total(row):\n    return vars(row)\n",
)
MAX_VARIABLES = 15


@on_scope(VARIABLES)
def _variables(scope: Scope) -> Flags:
    count = sum(bindings[0].kind != "parameter" for bindings in scope.bindings.local.values())
    if scope.function and count > MAX_VARIABLES:
        yield Flag(scope.function, f"`{scope.name}` has {count} variables.")


CLASS = Rule(
    "large-class",
    "maintainability",
    "low",
    1093,
    codes=("PLR0904",),
    what="class with too many jobs",
    why="Every change touches it. Split it along the attributes that its methods use.",
    bad="class Shop:\n    def __init__(self):\n" + _numbered("        self.part{n} = None\n", 20),
    good="""\
class Shop:
    def __init__(self, stock, till):
        self.stock = stock
        self.till = till
""",
)
_MAX_ATTRIBUTES = 15
_MAX_GROUPS = 2
_FEW_METHODS = 8


def _groups(module: SemanticModel, owner: str) -> int:
    """How many sets of a class's methods share no attribute with the others."""
    groups: list[tuple[set[str], int]] = []
    for unit in module.methods[owner]:
        if not unit.name.startswith("__") and (used := {*unit.tree.get(own_members)}):
            used.add(unit.name)
            joined = [group for group in groups if group[0] & used]
            groups = [group for group in groups if not group[0] & used]
            groups.append((used.union(*(g[0] for g in joined)), 1 + sum(g[1] for g in joined)))
    return sum(size > 1 for _, size in groups)


@on_module(CLASS)
def _large_class(module: SemanticModel) -> UnitFlags:
    limit = module.thresholds.class_methods
    for owner, node in module.classes.items():
        methods = {
            unit.name for unit in module.methods.get(owner, []) if not unit.name.startswith("__")
        }
        first = module.functions.get(f"{owner}.__init__", [])[:1]
        attributes = sum(p.startswith("self.") for unit in first for p in unit.tree.get(changes_of))
        if any(label_of(base).endswith(("TestCase", "Visitor")) for base in node.bases):
            continue
        if len(methods) > limit or attributes > _MAX_ATTRIBUTES:
            message = f"`{node.name}` has {len(methods)} methods and {attributes} attributes."
            degree = max(
                degree_of(len(methods), limit + 1), degree_of(attributes, _MAX_ATTRIBUTES + 1)
            )
            yield module.top, Flag(node, message, degree=degree)
        elif (
            len(methods) > _FEW_METHODS
            and not node.bases
            and (groups := _groups(module, owner)) > _MAX_GROUPS
        ):
            yield (
                module.top,
                Flag(node, f"`{node.name}` has {groups} parts that share nothing.", "info"),
            )


FILE = Rule(
    "long-file",
    "maintainability",
    "low",
    1080,
    what="long file",
    why="It holds several subjects. Give each a module.",
    bad=_numbered("LIMIT_{n} = {n}\n", 1001),
    good="LIMITS = range(1001)\n",
    in_cells=False,
)


@on_module(FILE)
def _long_file(module: SemanticModel) -> UnitFlags:
    lines, limit = (
        sum(unit.tree.get(_code_lines) for unit in module.units),
        module.thresholds.file_lines,
    )
    if lines > limit:
        message = f"The file has {lines} lines of code; the limit is {limit}."
        yield (
            module.top,
            Flag(module.top.tree.root, message, degree=degree_of(lines, limit + 1, steps=2)),
        )


INHERITANCE = Rule(
    "deep-inheritance",
    "maintainability",
    "low",
    1074,
    what="long chain of base classes",
    why="Finding what a method does takes a tour of them all. Compose objects instead.",
    bad="""\
class A: ...
class B(A): ...
class C(B): ...
class D(C): ...
class E(D): ...
class F(E): ...
""",
    good="class A: ...\nclass B(A): ...\n",
)
_DEEPEST = 4


@on_module(INHERITANCE)
def _inherited(module: SemanticModel) -> UnitFlags:
    depths: dict[str, int] = {}
    for owner, node in module.classes.items():
        depths[owner] = 1 + max((depths.get(path_of(base), 0) for base in node.bases), default=0)
        if depths[owner] == _DEEPEST + 1 and not owner.endswith(("Error", "Exception")):
            yield (
                module.top,
                Flag(node, f"`{node.name}` has {_DEEPEST} levels of classes above it."),
            )
