"""Simple types, from literals, annotations, constructors and assignments.

A type is one of list, tuple, set, dict, deque, sequence (a parameter that may be a list), iterator,
str, bytes, int, float, bool, path, frame, array and none; "" means unknown.
"""

import ast
from collections.abc import Iterable

from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import Call, call_at, summary_of
from burnish.quality.semantic.names import symbol_of, without_none
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import COLLECTIONS, label_of
from burnish.quality.semantic.words import table


def _by_name(**names: str) -> dict[str, str]:
    return {name: kind for kind, text in names.items() for name in table(text)}


_LITERALS: dict[type[ast.AST], str] = {
    ast.List: "list",
    ast.ListComp: "list",
    ast.Tuple: "tuple",
    ast.Set: "set",
    ast.SetComp: "set",
    ast.Dict: "dict",
    ast.DictComp: "dict",
    ast.GeneratorExp: "iterator",
    ast.JoinedStr: "str",
}
_ANNOTATIONS = _by_name(
    list="list List MutableSequence",
    tuple="tuple Tuple",
    set="set Set frozenset FrozenSet AbstractSet MutableSet",
    dict="dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict Counter",
    deque="deque Deque",
    sequence="Sequence Iterable Collection",
    iterator="Iterator Generator",
    str="str",
    bytes="bytes",
    int="int",
    float="float",
    bool="bool",
    path="Path PurePath",
    frame="DataFrame",
    array="ndarray NDArray",
)
_FUNCTIONS = _by_name(
    list="list sorted os.listdir glob.glob re.findall re.split",
    tuple="tuple",
    set="set frozenset",
    dict="dict dict.fromkeys collections.defaultdict collections.OrderedDict collections.Counter",
    deque="collections.deque",
    iterator="map filter zip enumerate reversed iter csv.reader csv.DictReader re.finditer "
    "os.walk os.scandir glob.iglob itertools.chain itertools.islice "
    "itertools.chain.from_iterable itertools.product itertools.combinations "
    "itertools.permutations itertools.groupby",
    str="str repr input chr format json.dumps os.path.join os.path.basename",
    bytes="bytes",
    int="int len ord",
    float="float time.time time.monotonic time.perf_counter math.sqrt math.sin math.cos math.log "
    "math.exp math.hypot math.fsum statistics.fmean random.random",
    bool="bool isinstance any all",
    path="pathlib.Path pathlib.PurePath pathlib.Path.home pathlib.Path.cwd",
    frame="pandas.DataFrame pandas.read_csv pandas.concat pandas.read_parquet pandas.read_sql",
    array="numpy.array numpy.zeros numpy.empty numpy.ones numpy.append numpy.asarray",
)
_METHODS = _by_name(
    list="split rsplit splitlines readlines fetchall findall tolist",
    str="strip lstrip rstrip lower upper casefold format decode read_text hexdigest title",
    bytes="encode read_bytes digest",
    iterator="iterdir rglob finditer",
)
_KEEP_TYPE = table("copy replace resolve absolute expanduser joinpath with_suffix join")


def type_of(scope: Scope, node: ast.AST | None) -> str:
    if isinstance(node, ast.Constant):
        return "none" if node.value is None else type(node.value).__name__
    if node is None:
        return ""
    return _LITERALS.get(type(node)) or scope.ask(_type, node, "")


def agreed(types: Iterable[str]) -> str:
    """The one type among some, where None does not count."""
    kinds = set(types) - {"none"}
    return kinds.pop() if len(kinds) == 1 else ""


def annotated_type(annotation: ast.expr | None) -> str:
    annotation = without_none(annotation)
    if isinstance(annotation, ast.Subscript):
        annotation = annotation.value
    return _ANNOTATIONS.get(label_of(annotation).partition("[")[0], "")


def bound_type(scope: Scope, bindings: list[Binding]) -> str:
    """The type that all of a variable's bindings give it."""
    if any(b.kind == "augment" and type_of(scope, b.value) == "float" for b in bindings):
        return "float"
    return agreed(_binding_type(scope, b) for b in bindings if not _keeps_type(b))


def _keeps_type(binding: Binding) -> bool:
    """Whether it is `x += y`, `x = x + y` or `x = x[1:]`."""
    match binding.value:
        case (
            ast.BinOp(left=ast.Name(id=name), op=ast.Add())
            | ast.BinOp(left=ast.BinOp(left=ast.Name(id=name)), op=ast.Add())
            | ast.Subscript(value=ast.Name(id=name), slice=ast.Slice())
        ) if binding.kind == "assign":
            return name == binding.name
    return binding.kind == "augment"


def _binding_type(scope: Scope, binding: Binding) -> str:
    declared = annotated_type(binding.annotation)
    if binding.kind == "assign":
        return type_of(scope, binding.value) or declared
    if binding.kind == "item" and (call := call_at(scope, binding.value)):
        return "int" if call.name == "range" else ""
    return declared


def _type(scope: Scope, node: ast.AST) -> str:
    if symbol := symbol_of(scope, node):
        return symbol.type
    match node:
        case ast.Name():
            return bound_type(*scope.definitions(node))
        case ast.Call() if call := call_at(scope, node):
            return _returned(scope, call)
        case ast.BinOp():
            return _combined(node.op, type_of(scope, node.left), type_of(scope, node.right))
        case ast.Subscript(slice=ast.Slice()) | ast.NamedExpr():
            return type_of(scope, node.value)
        case ast.IfExp():
            return agreed([type_of(scope, node.body), type_of(scope, node.orelse)])
        case ast.BoolOp():
            return agreed(type_of(scope, value) for value in node.values)
    return ""


def _returned(scope: Scope, call: Call) -> str:
    if call.name in _FUNCTIONS:
        return _FUNCTIONS[call.name]
    if summary := summary_of(scope, call):
        return summary.returns
    if call.name == "sum" and call.args:
        summed = call.args[0]
        return type_of(scope, summed.elt) if isinstance(summed, ast.GeneratorExp) else ""
    if call.method == "field":
        return annotated_type(call.keywords.get("default_factory"))
    if call.method in _KEEP_TYPE:
        return type_of(scope, call.receiver)
    return _METHODS.get(call.method, "") if call.receiver else ""


def _combined(operation: ast.operator, left: str, right: str) -> str:
    sides = {left, right}
    if isinstance(operation, ast.Div):
        return "path" if "path" in sides else "float" if sides & {"int", "float"} else ""
    if isinstance(operation, ast.Mod):
        return left
    if isinstance(operation, ast.Add | ast.Mult):
        for kind in ("array", "frame", "str", "bytes", "list", "tuple"):
            if kind in sides:
                return kind
    if "float" in sides and not isinstance(operation, ast.FloorDiv):
        return "float"
    return left if left == right else ""


def size_of(scope: Scope, node: ast.expr) -> int | None:
    """The length with which a collection was written out."""
    node = scope.follow(node)
    if isinstance(node, COLLECTIONS):
        return None if any(isinstance(e, ast.Starred) for e in node.elts[:16]) else len(node.elts)
    if isinstance(node, ast.Dict):
        return len(node.keys)
    symbol = symbol_of(scope, node)
    return symbol.size if symbol else None
