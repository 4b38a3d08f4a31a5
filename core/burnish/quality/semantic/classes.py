"""A class as the project's index holds it: its members, and whether it can have others."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from burnish.index.summary import Danger, IndexedClass, Parameter
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import call_at, methods_called
from burnish.quality.semantic.frameworks import EAGER_RELATIONS, MODEL_METHODS, VALIDATORS
from burnish.quality.semantic.names import (
    bound_name,
    constant_of,
    instance_name,
    is_optional,
    name_of,
)
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.sources import declared_clean
from burnish.quality.semantic.tree import is_none, label_of, path_of
from burnish.quality.semantic.words import table

_DATACLASS = "dataclasses.dataclass"
_ADDING_NOTHING = table("object abc.ABC typing.Generic")
_PLAIN_DECORATORS = table(f"{_DATACLASS} typing.final functools.total_ordering")
_DYNAMIC_METHODS = table("__getattr__ __getattribute__ __init_subclass__ __new__")
_SETTING_ANY = table("setattr vars __setattr__")

Body = dict[str, list[Binding]]


def agreed_name(names: Iterable[str]) -> str:
    """The one name among some, or ""."""
    distinct = set(names)
    return distinct.pop() if len(distinct) == 1 else ""


def indexed_class(top: Scope, node: ast.ClassDef, methods: Sequence[Scope]) -> IndexedClass:
    """`methods` includes the functions inside them."""
    body = top.bindings.inner.get(node, {})
    bases = [name_of(top, it.value if isinstance(it, ast.Subscript) else it) for it in node.bases]
    inherited = frozenset[str]().union(*(MODEL_METHODS.get(name, ()) for name in bases))
    indexed = IndexedClass(
        tuple(name for name in bases if name not in _ADDING_NOTHING and name not in MODEL_METHODS),
        dict.fromkeys(sorted(inherited - body.keys()), "") | _attributes(top, body, methods),
        "methods" if inherited else "all",
        _fields(top, node),
        frozenset(_harmless(top, body, methods)),
        frozenset(name for name, bindings in body.items() if _is_nullable(top, bindings[0])),
    )
    return indexed._replace(known="none") if _is_dynamic(top, node, methods) else indexed


def _is_nullable(top: Scope, binding: Binding) -> bool:
    made, declared = call_at(top, binding.value), binding.annotation
    if made and constant_of(top, made.argument(None, "null", "nullable")) is True:
        return True
    if isinstance(declared, ast.Subscript) and label_of(declared.value) == "Mapped":
        declared = declared.slice
    return is_optional(declared)


def _harmless(top: Scope, body: Body, methods: Sequence[Scope]) -> Iterator[str]:
    """The fields that leave no room for text, or that a validator refuses some values for."""
    yield from (name for name, found in body.items() if declared_clean(top, found[0]) & Danger.CODE)
    for scope in (it for it in methods if it.tree.all(ast.Raise)):
        if scope.name.startswith(("clean_", "validate_")):
            yield scope.name.partition("_")[2]
        for it in scope.function.decorator_list if scope.function else ():
            if isinstance(it, ast.Call) and label_of(it) in VALIDATORS:
                yield from map(label_of, it.args)


def _attributes(top: Scope, body: Body, methods: Sequence[Scope]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for name, bindings in body.items():
        for it in (it for it in bindings[:8] if it.kind != "define"):
            values.setdefault(name, []).extend(_declared(top, it))
    for scope in methods:
        for target in scope.tree.all(ast.Attribute):
            if isinstance(target.ctx, ast.Store) and path_of(target.value) in {"self", "cls"}:
                values.setdefault(target.attr, []).extend(_held(scope, target))
    return {
        name: agreed_name(it) for name, it in values.items() if not _is_property(body.get(name))
    }


def _declared(top: Scope, binding: Binding) -> list[str]:
    made = call_at(top, binding.value)
    if made and label_of(made.keywords.get("lazy")) in EAGER_RELATIONS:
        return [""]  # It comes with its row, as any column does.
    if binding.value is None:
        return [instance_name(top, binding.annotation)]
    return [] if is_none(binding.value) else [bound_name(top, binding)]


def _held(scope: Scope, target: ast.Attribute) -> list[str]:
    match scope.tree.parent(target):
        case ast.AnnAssign(annotation=annotation):
            return [instance_name(scope, annotation)]
        case ast.Assign(value=value):
            return [] if is_none(value) else [name_of(scope, value)]
    return [""]


def _is_property(bindings: list[Binding] | None) -> bool:
    """Assigning to one does not replace it."""
    decorators = getattr(bindings[0].node, "decorator_list", ()) if bindings else ()
    return any(label_of(it).endswith("property") for it in decorators)


def _is_dynamic(top: Scope, node: ast.ClassDef, methods: Sequence[Scope]) -> bool:
    decorators = {name_of(top, it).removesuffix("()") for it in node.decorator_list}
    metaclasses = {name_of(top, it.value) for it in node.keywords if it.arg == "metaclass"}
    if decorators - _PLAIN_DECORATORS or metaclasses - {"abc.ABCMeta"}:
        return True
    return "__slots__" in top.bindings.inner.get(node, {}) or any(map(_sets_any, methods))


def _sets_any(method: Scope) -> bool:
    if method.name in _DYNAMIC_METHODS or _SETTING_ANY & method.get(methods_called):
        return True
    return any(it.attr == "__dict__" for it in method.tree.all(ast.Attribute))


def _fields(top: Scope, node: ast.ClassDef) -> tuple[Parameter, ...] | None:
    """The index gives them their positions, after those of the base classes."""
    marks = [it for it in node.decorator_list if name_of(top, it).removesuffix("()") == _DATACLASS]
    if not marks:
        return None
    options = call_at(top, marks[0])
    by_keyword, fields = bool(options and "kw_only" in options.keywords), []
    for it in (it for it in node.body if isinstance(it, ast.AnnAssign)):
        kind = {label_of(getattr(it.annotation, "value", None)), label_of(it.annotation)}
        by_keyword |= "KW_ONLY" in kind
        if kind.isdisjoint({"ClassVar", "KW_ONLY"}):
            fields += _field(top, it, by_keyword)
    return tuple(fields)


def _field(top: Scope, declared: ast.AnnAssign, by_keyword: bool) -> list[Parameter]:
    made = call_at(top, declared.value)
    keywords = made.keywords if made and made.method == "field" else {"default": declared.value}
    if constant_of(top, keywords.get("init")) is False:
        return []
    optional = bool(keywords.get("default") or keywords.get("default_factory"))
    is_keyword = by_keyword or "kw_only" in keywords
    return [
        Parameter(label_of(declared.target), "keyword" if is_keyword else "either", None, optional)
    ]
