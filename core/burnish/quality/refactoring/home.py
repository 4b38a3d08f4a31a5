"""Where an extracted block goes: a method beside its own, or a function above it."""

import ast
import re
from dataclasses import dataclass

from burnish.quality.refactoring.blocks import Block
from burnish.quality.refactoring.draft import Draft, bottom_of, top_of
from burnish.quality.refactoring.variables import Names, Variables
from burnish.quality.semantic.tree import FUNCTIONS, Function, label_of
from burnish.quality.syntax.parsing import ParsedModule
from burnish.quality.syntax.source import NAME, indentation

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_WEB_FRAMEWORKS = ("django", "flask", "werkzeug", "starlette", "fastapi", "rest_framework")
_RESPONSE = re.compile(r"redirect|render|render_template|jsonify|make_response|\w*Response\w*")
_MANGLED = re.compile(r"__\w*(?<!__)")


@dataclass(frozen=True)
class Home:
    """The new function goes before `line`, in `scope`. A method is called on its `receiver`."""

    scope: ast.AST
    line: int
    margin: str
    receiver: str = ""
    leaves_class: bool = False


def responses_of(module: ParsedModule) -> Names:
    """The imported names that make a web response, and so never give None."""
    imports = (it for it in module.tree.body if isinstance(it, ast.ImportFrom) and _is_web(it))
    known = (alias for it in imports for alias in it.names if _RESPONSE.fullmatch(alias.name))
    return frozenset(it.asname or it.name for it in known)


def _is_web(node: ast.ImportFrom) -> bool:
    return not node.level and (node.module or "").partition(".")[0] in _WEB_FRAMEWORKS


def home_for(
    module: ParsedModule, function: Function, draft: Draft, block: Block, *, as_method: bool = True
) -> Home | None:
    """None if the block would mean something else there."""
    path = _path_to(module.tree, function)
    names = {name for it in block.run for name in NAME.findall(draft.text(it))}
    if any(it.name in names for node in path for it in getattr(node, "type_params", ())):
        return None
    classes = _classes_around(path[:-1])
    if as_method and classes and (home := _below(module, classes[0], function, draft)):
        return home
    if names & {"super", "__class__"} or (classes and any(map(_MANGLED.fullmatch, names))):
        return None
    return _above(module, path, classes[-1] if classes else function)


def _namesakes(owner: ast.AST, node: Function | ast.ClassDef) -> list[ast.stmt]:
    """Overloads, and a property's getter and setter, stay together."""
    siblings = next(it for it in _blocks(owner) if node in it)
    return [it for it in siblings if getattr(it, "name", "") == node.name]


def _below(
    module: ParsedModule, owner: ast.ClassDef, method: Function, draft: Draft
) -> Home | None:
    if method not in owner.body or not (receiver := _receiver(draft, owner)):
        return None
    last, margin = _namesakes(owner, method)[-1], draft.margin(draft.function)
    below = max(bottom_of(module.source, last, margin + blank) for blank in " \t")
    return Home(owner, below + 1, margin, receiver)


def _above(
    module: ParsedModule, path: list[ast.AST], anchor: Function | ast.ClassDef
) -> Home | None:
    owner = path[path.index(anchor) - 1]
    first = _namesakes(owner, anchor)[0]
    top, lines = top_of(module.source, first), module.source.lines
    # At the very top, a comment may be the shebang, the encoding or the licence.
    if top == 1 and lines[0].startswith("#"):
        return None
    margin = indentation(lines[first.lineno - 1])
    # A definition under an `if` is there for the code beside it alone.
    scope = anchor if margin and not isinstance(owner, FUNCTIONS) else owner
    return Home(scope, top, margin, leaves_class=anchor is not path[-1])


def _blocks(node: ast.AST) -> list[list[ast.stmt]]:
    return [block for name in _BLOCKS if isinstance(block := getattr(node, name, None), list)]


def _path_to(node: ast.AST, function: Function) -> list[ast.AST]:
    """From a node down to the function, or nothing if it is not inside."""
    if node is function:
        return [node]
    for child in (it for block in _blocks(node) for it in block):
        is_near = function.lineno <= (getattr(child, "end_lineno", None) or function.lineno)
        if is_near and (path := _path_to(child, function)):
            return [node, *path]
    return []


def _classes_around(owners: list[ast.AST]) -> list[ast.ClassDef]:
    """Innermost first, as far as the next function."""
    classes = []
    for node in reversed(owners):
        if isinstance(node, FUNCTIONS):
            break
        if isinstance(node, ast.ClassDef):
            classes.append(node)
    return classes


def _receiver(draft: Draft, owner: ast.ClassDef) -> str:
    """`self` or `cls`, if that is surely the instance or the class all through the method."""
    function, variables = draft.function, draft.tree.get(Variables)
    first = next((it.arg for it in (*function.args.posonlyargs, *function.args.args)), "")
    is_rebound = any(first in it.writes for it in variables.own.values())
    is_hooked = any(getattr(it, "name", "") == "__getattribute__" for it in owner.body)
    is_sure = not (is_rebound or is_hooked or first in variables.shared)
    return first if is_sure and first == _usual_receiver(function) else ""


def _usual_receiver(function: Function) -> str:
    decorators = {label_of(it) for it in function.decorator_list}
    is_implicit = function.name in ("__new__", "__init_subclass__", "__class_getitem__")
    is_unbound = is_implicit or any("class" in it or "static" in it for it in decorators)
    return "cls" if "classmethod" in decorators else "" if is_unbound else "self"
