"""Whether a mutable default value can carry anything from one call to the next."""

import ast
import re
from functools import lru_cache

from burnish.quality.semantic.site import Site, last_name
from burnish.quality.syntax.parsing import FunctionNode

_READING = frozenset({"__class__", "copy", "count", "get", "index", "items", "keys", "values"})
_ADDING_NOTHING = frozenset({"clear", "discard", "pop", "popitem", "remove", "reverse", "sort"})
_COPYING = frozenset({"copy", "deepcopy", "dict", "list", "set", "sorted", "tuple"})
_CHANGE = (
    r"\.(?:append|add|extend|insert|update|setdefault|pop|remove)\(|\[.*\] *[-+]?=[^=]| *[+|]="
)
_KEPT_ON_PURPOSE = re.compile(r"_\w*|\w*cache")


def default_may_change(site: Site) -> bool:
    """Whether the function changes the default, or lets it out for others to change."""
    if not (function := site.function):
        return True
    if sum(isinstance(node, FunctionNode) for node in site.path) > 1:
        return False  # The default is made anew each time that the outer function runs.
    signature = function.args
    at = site.path.index(function)
    default = site.path[at - 2] if at > 1 else None
    parameter = _parameters_by_default(signature).get(default)
    if parameter is None or _KEPT_ON_PURPOSE.fullmatch(parameter):
        return False
    return _is_exposed(function, parameter, _is_empty(default)) and not _is_only_kept(
        site, parameter
    )


def _is_only_kept(site: Site, name: str) -> bool:
    """Whether it is just put under a key, or in an attribute that this file never changes."""
    nodes = ast.walk(site.function or site.node)
    uses = [it for it in nodes if _exposed_name(it, is_empty=False) == name]
    targets = [it.targets[0] for it in uses if isinstance(it, ast.Assign)]
    attributes = "|".join(it.attr for it in targets if isinstance(it, ast.Attribute)) or "(?!)"
    is_changed = site.file_has(rf"\.(?:{attributes})(?:{_CHANGE})")
    return (
        len(targets) == len(uses)
        and not is_changed
        and not any(isinstance(it, ast.Name) for it in targets)
    )


@lru_cache(maxsize=1)
def _parameters_by_default(signature: ast.arguments) -> dict[ast.AST | None, str]:
    positional = [*signature.posonlyargs, *signature.args]
    pairs = [
        *zip(reversed(positional), reversed(signature.defaults), strict=False),
        *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
    ]
    return {default: parameter.arg for parameter, default in pairs if default}


def _is_empty(default: ast.AST | None) -> bool:
    match default:
        case ast.List([]) | ast.Dict([]) | ast.Call(ast.Name("list" | "dict" | "set"), [], []):
            return True
    return False


def _is_exposed(function: FunctionNode, name: str, is_empty: bool) -> bool:
    for statement in function.body:
        if any(_exposed_name(node, is_empty) == name for node in ast.walk(statement)):
            return True
        if _takes_a_copy(statement, name):
            break
    return False


def _exposed_name(node: ast.AST, is_empty: bool) -> str:
    """The variable that a node changes, stores or hands out. Nothing can leave an empty one."""
    match node:
        case ast.Attribute(ast.Name(name), method):
            return "" if method in _READING or (is_empty and method in _ADDING_NOTHING) else name
        case ast.Subscript(ast.Name(name), ctx=ast.Del()):
            return "" if is_empty else name
        case (
            ast.Subscript(ast.Name(name), ctx=ast.Store())
            | ast.AugAssign(ast.Name(name))
            | ast.Assign(value=ast.Name(name))
            | ast.AnnAssign(value=ast.Name(name))
            | ast.Return(ast.Name(name))
            | ast.Yield(ast.Name(name))
        ):
            return name
    return ""


def _takes_a_copy(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.Assign([ast.Name(target)], ast.Call(callee)):
            return target == name and last_name(callee) in _COPYING
        case ast.Assign(
            [ast.Name(target)], ast.List() | ast.Dict() | ast.ListComp() | ast.DictComp()
        ):
            return target == name
    return False
