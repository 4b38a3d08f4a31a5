"""Expressions resolved to qualified names and to constants, however they are spelled.

`()` in a name stands for a call's result: after `s = requests.Session()`, `s.get` is
"requests.Session().get". Builtins have no prefix. "" means unknown.
"""

import ast
import builtins
import operator
import re
import sys
from collections.abc import Callable
from typing import Any

from burnish.index.summary import LOCAL, PACKAGE
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.scope import UNKNOWN, Scope, Symbol
from burnish.quality.semantic.tree import is_none, label_of
from burnish.quality.semantic.words import table

BUILTINS = frozenset(dir(builtins))
_SAME_AS = {
    "__builtins__": "builtins",
    "io.open": "open",
    "posix": "os",
    "nt": "os",
    "posixpath": "os.path",
    "_pickle": "pickle",
    "cPickle": "pickle",
    "np": "numpy",
    "pd": "pandas",
    "requests.api": "requests",
    "requests.session": "requests.Session",
    "requests.sessions": "requests",
    "xml.etree.cElementTree": "xml.etree.ElementTree",
    "Cryptodome": "Crypto",
}
_IMPORTERS = table("__import__ importlib.import_module importlib.__import__")
_WRAPPERS = table("functools.partial staticmethod contextlib.closing")
_OPERATORS: dict[type[ast.operator], Callable[[Any, Any], object]] = {
    ast.Add: operator.add,
    ast.BitOr: operator.or_,
    ast.Mult: operator.mul,
}
_MAX_SIZE = 200
_CLASS = re.compile(r"(?:^|\.)[A-Z]\w*[a-z]\w*$")
_TAKING_A_MODEL = frameworks.ROWS_OF | frameworks.ROW_OR_404 | {"get"}
# A model's manager, and any steps after it that still give rows of that model.
_ROWS = re.compile(
    rf"([^()]+)\.(?:{'|'.join(frameworks.MANAGERS)})(?:\.(?:{'|'.join(frameworks.QUERY_STEPS)})\(\))*"
)


def name_of(scope: Scope, node: ast.AST | None) -> str:
    return scope.ask(_name, node, "") if node else ""


def _name(scope: Scope, node: ast.AST) -> str:
    match node:
        case ast.Name():
            return _variable(scope, node)
        case ast.Attribute():
            return _member(scope, name_of(scope, node.value), node.attr)
        case ast.Call():
            return _result(scope, node)
        case ast.Subscript(holder, ast.Tuple([first, *_])) if label_of(holder) == "Annotated":
            return name_of(scope, first)
        case ast.Subscript():
            return _element(scope, node.value, node.slice)
        case ast.NamedExpr(value=value) | ast.Await(value=value):
            return name_of(scope, value)
        case ast.IfExp():
            return name_of(scope, node.body) or name_of(scope, node.orelse)
        case ast.BoolOp():
            return next(filter(None, (name_of(scope, value) for value in node.values)), "")
    return ""


def _variable(scope: Scope, node: ast.Name) -> str:
    home, found = scope.definitions(node)
    if found:
        return next(filter(None, (bound_name(home, binding) for binding in found)), "")
    if symbol := scope.facts.symbol(node.id):
        return symbol.name
    # A fragment of a file may use `os.system` without its import.
    starred = "" if node.id in BUILTINS else scope.facts.starred(node.id)
    return starred or _SAME_AS.get(node.id, node.id)


def bound_name(scope: Scope, binding: Binding) -> str:
    """The qualified name of what a binding gives its variable."""
    if binding.kind == "import":
        return imported_name(scope, binding.imported)
    if binding.kind == "define":
        return "" if scope.function else LOCAL + binding.name
    if binding.kind == "parameter" and scope.owner and binding.name in {"self", "cls"}:
        return LOCAL + scope.owner + ("()" if binding.name == "self" else "")
    if binding.kind == "item":
        return _item_name(scope, binding.value)
    if binding.kind not in {"assign", "with", "parameter"}:
        return ""
    return name_of(scope, binding.value) or instance_name(scope, binding.annotation)


def _item_name(scope: Scope, source: ast.expr | None) -> str:
    if isinstance(source, ast.List | ast.Tuple):
        return name_of(scope, next(iter(source.elts), None))
    rows = _ROWS.fullmatch(name_of(scope, source))
    return f"{rows[1]}()" if rows else ""


def imported_name(scope: Scope, dotted: str) -> str:
    within = dotted.lstrip(".")
    first, *rest = [PACKAGE] * (len(dotted) - len(within)) + (within.split(".") if within else [])
    name = _SAME_AS.get(first, first)
    for part in rest:
        name = _member(scope, name, part)
    return name


def without_none(annotation: ast.expr | None) -> ast.expr | None:
    """`X` for the annotations `X | None` and `Optional[X]`."""
    if isinstance(annotation, ast.BinOp) and is_none(annotation.right):
        return annotation.left
    if isinstance(annotation, ast.Subscript) and label_of(annotation.value) in {
        "Optional",
        "Final",
        "ClassVar",
    }:
        return annotation.slice
    return annotation


def is_optional(annotation: ast.expr | None) -> bool:
    if isinstance(annotation, ast.BinOp):
        return is_none(annotation.right)
    return isinstance(annotation, ast.Subscript) and label_of(annotation.value) == "Optional"


def instance_name(scope: Scope, annotation: ast.expr | None) -> str:
    annotation = without_none(annotation)
    if isinstance(annotation, ast.Subscript) and label_of(annotation.value) != "Annotated":
        annotation = annotation.value
    name = name_of(scope, annotation)
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        name = (scope.facts.symbol(annotation.value) or Symbol()).name
    return name and name + "()"


def _member(scope: Scope, owner: str, attribute: object) -> str:
    if not owner or not isinstance(attribute, str) or len(owner) > _MAX_SIZE:
        return ""
    if attribute == "__call__":
        return owner
    if owner == "builtins" and attribute != "__dict__":
        return attribute
    if attribute in {"os", "_os"} and owner.partition(".")[0] in sys.stdlib_module_names:
        return "os"
    name = f"{owner}.{attribute}"
    if owner.startswith(LOCAL):
        symbol = scope.facts.attribute(local_part(name))
        return symbol.name if symbol else name
    return _SAME_AS.get(name, name)


def local_part(name: str) -> str:
    """ "Shape.area" for a member of the file's own class, or of an instance; else ""."""
    return name.removeprefix(LOCAL).replace("().", ".", 1) if name.startswith(LOCAL) else ""


def _result(scope: Scope, node: ast.Call) -> str:
    if isinstance(node.func, ast.Lambda):
        return name_of(scope, node.func.body)
    function = name_of(scope, node.func)
    first = node.args[0] if node.args else None
    if function in _WRAPPERS:
        return name_of(scope, first)
    if function in _IMPORTERS and isinstance(module := constant_of(scope, first), str):
        whole = function.endswith("module") or len(node.args) > 1 or node.keywords
        return module if whole else module.partition(".")[0]
    found = _from_a_database(scope, node, function) or _looked_up(scope, node, function)
    return function and function + "()" if found is None else found


def _from_a_database(scope: Scope, node: ast.Call, function: str) -> str | None:
    """ "Model()" for a row and "Model.query" for rows, however an ORM says it. Else None."""
    method = label_of(node.func)
    if method in frameworks.ONE_ROW and _ROWS.fullmatch(function.rpartition(".")[0]):
        return _ROWS.sub(r"\1()", function.rpartition(".")[0])
    if method in {"scalars", "execute"} and isinstance(node.func, ast.Attribute):
        rows = name_of(scope, [*node.args, node.func.value][0])
        return rows if _ROWS.fullmatch(rows) else None
    is_store = (
        method != "get" or label_of(getattr(node.func, "value", None)) in frameworks.SESSION_NAMES
    )
    given = (
        name_of(scope, node.args[0]) if node.args and is_store and method in _TAKING_A_MODEL else ""
    )
    return _of_a_model(method, given, len(node.args))


def _of_a_model(method: str, model: str, count: int) -> str | None:
    if "()" in model or not _CLASS.search(model):
        return None
    if method in frameworks.ROWS_OF:
        return f"{model}.query" if count == 1 else None
    return f"{model}()" if count > 1 or method in frameworks.ROW_OR_404 else None


def _looked_up(scope: Scope, node: ast.Call, function: str) -> str | None:
    """What a call fetches by name, or None for a call that does something else."""
    if not node.args:
        return None
    first = node.args[0]
    match function, scope.follow(node.func), node.args:
        case "getattr", _, [_, key, *_]:
            return _member(scope, name_of(scope, first), constant_of(scope, key))
        case "operator.attrgetter()", ast.Call(args=[key]), _:
            return _member(scope, name_of(scope, first), constant_of(scope, key))
        case "vars", _, _:
            return _member(scope, name_of(scope, first), "__dict__")
        case _, ast.Attribute(ast.Dict() as holder, "get" | "pop"), _:
            return _element(scope, holder, first)
    if function.endswith((".__dict__.get", ".__getattribute__")):
        owner = function.rpartition(".")[0].removesuffix(".__dict__")
        return _member(scope, owner, constant_of(scope, first))
    return None


def _element(scope: Scope, container: ast.expr, index: ast.expr) -> str:
    key = constant_of(scope, index)
    if key is UNKNOWN:
        return ""
    match scope.follow(container):
        case ast.List(elts=items) | ast.Tuple(elts=items):
            fits = isinstance(key, int) and -len(items) <= key < len(items)
            return name_of(scope, items[key]) if isinstance(key, int) and fits else ""
        case ast.Dict(keys=keys, values=values):
            pairs = zip(keys[:16], values, strict=False)
            return next((name_of(scope, v) for k, v in pairs if constant_of(scope, k) == key), "")
    return _in_namespace(scope, name_of(scope, container), key)


def _in_namespace(scope: Scope, owner: str, key: object) -> str:
    """What a key names in `globals()`, `sys.modules` or a `__dict__`."""
    if owner in {"sys.modules", "globals()"} and isinstance(key, str):
        symbol = scope.facts.symbol(key)
        return symbol.name if symbol else _SAME_AS.get(key, key)
    if owner == "builtins" or owner.endswith(".__dict__"):
        return _member(scope, owner.removesuffix(".__dict__"), key)
    return ""


def symbol_of(scope: Scope, node: ast.AST | None) -> Symbol | None:
    """What is known of a module-level name or a class's attribute, if the node is one."""
    if isinstance(node, ast.Name):
        return None if scope.definitions(node)[1] else scope.facts.symbol(node.id)
    if isinstance(node, ast.Attribute) and (owner := name_of(scope, node.value)).startswith(LOCAL):
        return scope.facts.attribute(local_part(f"{owner}.{node.attr}"))
    return None


def constant_of(scope: Scope, node: ast.AST | None) -> object:
    """The value of an expression that can have only one, else `UNKNOWN`."""
    if isinstance(node, ast.Constant):
        return node.value
    unknown: object = UNKNOWN
    return scope.ask(_constant, node, unknown) if node else unknown


def _constant(scope: Scope, node: ast.AST) -> object:
    if symbol := symbol_of(scope, node):
        return symbol.constant
    match node:
        case ast.Name():
            home, found = scope.definitions(node)
            if len(found) == 1 and found[0].kind == "assign":
                return constant_of(home, found[0].value)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return _fold(node.op, constant_of(scope, node.left), constant_of(scope, node.right))
        case ast.Subscript(ast.Constant(value=str(text)), ast.Slice(None, None, step)):
            return text[::-1] if constant_of(scope, step) == -1 else UNKNOWN
        case ast.Call(
            func=ast.Attribute(value=ast.Constant(value=str(glue)), attr="join"),
            args=[ast.List(elts=items) | ast.Tuple(elts=items)],
        ):
            parts = [text_of(scope, item) for item in items]
            return glue.join(parts) if all(parts) and len(parts) < _MAX_SIZE else UNKNOWN
    return _of_literals(node)


def _of_literals(node: ast.AST) -> object:
    """The value of an operation on literals alone."""
    match node:
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.UnaryOp(op=ast.Not(), operand=ast.Constant(value=value)):
            return not value
        case ast.Call(func=ast.Name(id="bool"), args=[ast.Constant(value=value)]):
            return bool(value)
        case ast.Compare(ast.Constant(value=left), [ast.Eq()], [ast.Constant(value=right)]):
            return left == right
        case ast.JoinedStr(values=[ast.Constant(value=value)]):
            return value
    return UNKNOWN


def _fold(operation: ast.operator, left: object, right: object) -> object:
    match left, operation, right:
        case int(a), _, int(b) if max(a.bit_length(), b.bit_length()) < _MAX_SIZE:
            return _OPERATORS[type(operation)](a, b)
        case str() | bytes() as text, ast.Mult(), int(times) if abs(times) < _MAX_SIZE:
            return text * times if 0 <= len(text) * times < _MAX_SIZE else UNKNOWN
        case str(start), ast.Add(), str(end) if len(start) + len(end) < 10 * _MAX_SIZE:
            return start + end
    return UNKNOWN


def text_of(scope: Scope, node: ast.AST | None) -> str:
    """The value of a constant string, else ""."""
    value = constant_of(scope, node)
    return value if isinstance(value, str) else ""


def texts_in(scope: Scope, node: ast.expr | None) -> tuple[str, ...]:
    """A constant string, or those of a small collection, or the pattern of a compiled one."""
    if symbol := symbol_of(scope, node):
        return symbol.texts
    written = scope.follow(node) if node else None
    if isinstance(written, ast.Call) and name_of(scope, written.func) == "re.compile":
        written = next(iter(written.args), None)
    items = getattr(written, "elts", [written])[:_MAX_SIZE]
    return tuple(filter(None, (text_of(scope, it) for it in items)))
