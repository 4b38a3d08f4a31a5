"""A class as the project's index holds it: its members, and whether it can have others."""

import ast
from collections.abc import Iterable, Iterator, Sequence

from burnish.index.summary import IndexedClass, Parameter
from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import call_at, calls_of
from burnish.quality.semantic.frameworks import EAGER_RELATIONS, MODEL_METHODS, VALIDATORS
from burnish.quality.semantic.names import (
    bound_name,
    constant_of,
    instance_name,
    is_optional,
    name_of,
)
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.sources import is_harmless
from burnish.quality.semantic.tree import is_none, label_of, path_of
from burnish.quality.semantic.words import table

_ADDING_NOTHING = table("object abc.ABC typing.Generic")
_PLAIN_DECORATORS = table("dataclasses.dataclass typing.final functools.total_ordering")
_DYNAMIC_METHODS = table("__getattr__ __getattribute__ __init_subclass__")


def agreed_name(names: Iterable[str]) -> str:
    """The one name among some, or ""."""
    distinct = set(names)
    return distinct.pop() if len(distinct) == 1 else ""


def indexed_class(top: Scope, node: ast.ClassDef, methods: Sequence[Scope]) -> IndexedClass:
    """`methods` includes the functions inside them."""
    body = top.bindings.inner.get(node, {})
    named = (it.value if isinstance(it, ast.Subscript) else it for it in node.bases)
    bases = [name for it in named if (name := name_of(top, it)) not in _ADDING_NOTHING]
    models = [name for name in bases if name in MODEL_METHODS]
    defined = {name for name, bindings in body.items() if bindings[-1].kind == "define"}
    members = {name: "" for model in models for name in sorted(MODEL_METHODS[model] - defined)}
    members |= _attributes(top, body, methods)
    indexed = IndexedClass(
        tuple(name for name in bases if name not in models),
        {name: value for name, value in members.items() if not _is_property(body.get(name))},
        "methods" if models else "all",
        tuple(_fields(top, node)) if _decorator(top, node, "dataclasses.dataclass") else None,
        frozenset(name for name, bindings in body.items() if is_harmless(bindings[0].annotation))
        | frozenset(_validated(methods)),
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


def _validated(methods: Sequence[Scope]) -> Iterator[str]:
    """The fields that a model refuses some values for."""
    for scope in methods:
        decorators = scope.function.decorator_list if scope.function else []
        for it in decorators if scope.tree.all(ast.Raise) else ():
            if isinstance(it, ast.Call) and label_of(it) in VALIDATORS:
                yield from map(label_of, it.args)


def _attributes(
    top: Scope, body: dict[str, list[Binding]], methods: Sequence[Scope]
) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for name, bindings in body.items():
        for it in bindings[:8]:
            if it.kind != "define":
                values.setdefault(name, []).extend(_declared(top, it))
    for scope in methods:
        for target in scope.tree.all(ast.Attribute):
            if isinstance(target.ctx, ast.Store) and path_of(target.value) in {"self", "cls"}:
                values.setdefault(target.attr, []).extend(_held(scope, target))
    return {name: agreed_name(names) for name, names in values.items()}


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


def _decorator(top: Scope, node: ast.ClassDef, name: str) -> ast.expr | None:
    return next(
        (it for it in node.decorator_list if name_of(top, it).removesuffix("()") == name), None
    )


def _is_dynamic(top: Scope, node: ast.ClassDef, methods: Sequence[Scope]) -> bool:
    decorators = {name_of(top, it).removesuffix("()") for it in node.decorator_list}
    metaclasses = {name_of(top, it.value) for it in node.keywords if it.arg == "metaclass"}
    if decorators - _PLAIN_DECORATORS or metaclasses - {"abc.ABCMeta"}:
        return True
    if "__slots__" in top.bindings.inner.get(node, {}):
        return True
    return any(
        scope.name in _DYNAMIC_METHODS
        or any(it.attr in {"__dict__", "__setattr__"} for it in scope.tree.all(ast.Attribute))
        or any(call.name in {"setattr", "vars"} for call in scope.get(calls_of).values())
        for scope in methods
    )


def _fields(top: Scope, node: ast.ClassDef) -> Iterator[Parameter]:
    """The index gives them their positions, after those of the base classes."""
    options = call_at(top, _decorator(top, node, "dataclasses.dataclass"))
    by_keyword = bool(options and "kw_only" in options.keywords)
    for it in node.body:
        if not isinstance(it, ast.AnnAssign) or not isinstance(it.target, ast.Name):
            continue
        kind = label_of(getattr(it.annotation, "value", it.annotation)), label_of(it.annotation)
        by_keyword |= "KW_ONLY" in kind
        made = call_at(top, it.value)
        keywords = made.keywords if made and made.method == "field" else None
        if {"ClassVar", "KW_ONLY"} & {*kind} or constant_of(
            top, (keywords or {}).get("init")
        ) is False:
            continue
        optional = it.value is not None and (
            keywords is None or any("default" in key for key in keywords)
        )
        is_keyword = by_keyword or "kw_only" in (keywords or {})
        yield Parameter(it.target.id, "keyword" if is_keyword else "either", None, optional)
