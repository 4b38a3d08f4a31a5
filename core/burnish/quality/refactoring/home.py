"""Where an extracted block goes: a method beside its own, or a function above it."""

import ast
from dataclasses import dataclass

from burnish.quality.refactoring.blocks import Block
from burnish.quality.refactoring.draft import Draft, bottom_of, top_of
from burnish.quality.refactoring.variables import Names, Variables
from burnish.quality.semantic.tree import FUNCTIONS, Function, label_of
from burnish.quality.syntax.parsing import ParsedModule
from burnish.quality.syntax.source import NAME, indentation

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_WEB_FRAMEWORKS = ("django", "flask", "werkzeug", "starlette", "fastapi", "rest_framework")
_RESPONSES = ("redirect", "render", "render_template", "jsonify", "make_response")


@dataclass(frozen=True)
class Home:
    """The new function goes before `line`. A method is called on its `receiver`."""

    line: int
    margin: str
    receiver: str = ""
    leaves_class: bool = False


def responses_of(module: ParsedModule) -> Names:
    """The imported names that make a web response, and so never give None."""
    imports = [it for it in module.tree.body if isinstance(it, ast.ImportFrom) and not it.level]
    web = [it for it in imports if (it.module or "").partition(".")[0] in _WEB_FRAMEWORKS]
    aliases = (alias for it in web for alias in it.names)
    known = (it for it in aliases if it.name in _RESPONSES or "Response" in it.name)
    return frozenset(it.asname or it.name for it in known)


def home_for(module: ParsedModule, function: Function, draft: Draft, block: Block) -> Home | None:
    """None if the block would mean something else there."""
    *owners, _ = path = _path_to(module.tree, function)
    names = {name for it in block.run for name in NAME.findall(draft.text(it))}
    generics = {it.name for node in path for it in getattr(node, "type_params", ())}
    classes = _classes_around(owners)
    if names & generics:
        return None
    if classes and (receiver := _receiver(draft, classes[0])):
        namesakes = [it for it in classes[0].body if getattr(it, "name", "") == function.name]
        margin = draft.margin(draft.function)
        if function in namesakes:
            below = max(bottom_of(module.source, namesakes[-1], margin + blank) for blank in " \t")
            return Home(below + 1, margin, receiver)
    is_mangled = any(name.startswith("__") and not name.endswith("__") for name in names)
    if names & {"super", "__class__"} or (classes and is_mangled):
        return None
    anchor = classes[-1] if classes else function
    siblings = next(it for it in _blocks(path[path.index(anchor) - 1]) if anchor in it)
    first = next(it for it in siblings if getattr(it, "name", "") == getattr(anchor, "name", ""))
    top = top_of(module.source, first)
    margin = indentation(module.source.lines[first.lineno - 1])
    # At the very top, a comment may be the shebang, the encoding or the licence.
    is_first = top == 1 and module.source.lines[0].startswith("#")
    return None if is_first else Home(top, margin, leaves_class=bool(classes))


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
    decorators = {label_of(it) for it in function.decorator_list}
    is_rebound = first in variables.shared or any(
        first in it.writes for it in variables.own.values()
    )
    is_hooked = any(getattr(it, "name", "") == "__getattribute__" for it in owner.body)
    is_implicit = function.name in ("__new__", "__init_subclass__", "__class_getitem__")
    is_unbound = is_implicit or any("class" in it or "static" in it for it in decorators)
    expected = "cls" if "classmethod" in decorators else "" if is_unbound else "self"
    return first if first == expected and not (is_rebound or is_hooked) else ""
