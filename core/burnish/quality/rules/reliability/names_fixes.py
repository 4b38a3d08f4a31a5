"""Fixes for a shared default, and for a name that is not imported."""

import ast
import sys
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from posixpath import dirname

from burnish.index.modules import stem_of
from burnish.index.project import IndexView
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.names import MUTABLE_DEFAULT, UNDEFINED_NAME
from burnish.quality.semantic.names import is_optional
from burnish.quality.semantic.scope import captured_names
from burnish.quality.semantic.tree import is_filler, label_of
from burnish.quality.semantic.words import mentions, table

# Importing these changes nothing, so they can be asked what they have.
_USUAL = (
    "collections collections.abc typing pathlib dataclasses datetime functools itertools enum "
    "decimal fractions contextlib abc io urllib.parse uuid concurrent.futures math"
)
_MAX_TRIED = 4


@fixes(MUTABLE_DEFAULT)
def _none_by_default(site: FixSite) -> Fixes:
    function = need(site.scope.function)
    bindings = (it for found in site.scope.bindings.local.values() for it in found)
    parameter = need(
        next((it for it in bindings if it.kind == "parameter" and it.value in site.path), None)
    )
    default, name = need(parameter.value), parameter.name
    # A framework reads a decorated function's defaults, and a cache is meant to be shared.
    need(all(label_of(it) in ("staticmethod", "classmethod") for it in function.decorator_list))
    need(not mentions(name, table("cache memo")) and default.lineno == default.end_lineno)
    need(not any(it.id in site.scope.bindings.local for it in site.tree.find(default, ast.Name)))
    edits = [site.replace(default, "None")]
    if (annotation := parameter.annotation) and not is_optional(annotation):
        edits.append(site.replace(annotation, _optional(site, annotation)))
    if name in site.scope.bindings.reads or name in site.tree.get(captured_names):
        first = need(next((it for it in function.body if not is_filler(it)), None))
        edits.append(site.above(first, f"if {name} is None:", f"\t{name} = {site.text(default)}"))
    yield site.fix("Make a new one in each call", *edits)


def _optional(site: FixSite, annotation: ast.expr) -> str:
    text = site.text(annotation)
    is_lazy = "from __future__ import annotations" in site.file.source.text
    is_usual = not site.file.uses.imports["Optional"] and not isinstance(annotation, ast.Constant)
    if is_usual and (is_lazy or site.file.has_python(10)):
        return f"{text} | None"
    return f"{site.imported('typing.Optional', by_name=True)}[{text}]"


@fixes(UNDEFINED_NAME)
def _import_it(site: FixSite) -> Fixes:
    node = site.node(ast.Name)
    parent = site.tree.parent(node)
    member = parent.attr if isinstance(parent, ast.Attribute) else ""
    view = site.file.view
    own = [*_as_the_project_does(view, node.id), *_defined_in(view, node.id)] if view else []
    candidates = (it for it in dict.fromkeys((*own, *_standard(node.id))) if _may_have(it, member))
    for dotted in list(candidates)[:_MAX_TRIED]:
        need(site.imported(dotted, by_name="." in dotted) == node.id)
        yield site.fix(f"Import `{dotted}`")


def _as_the_project_does(view: IndexView, name: str) -> list[str]:
    imports = (it for module in view.index.modules.values() for it in module.imports)
    counts = Counter(it for it in imports if it.rpartition(".")[2] == name)
    return [it for it, _ in counts.most_common() if not _is_circular(view, it)]


def _defined_in(view: IndexView, name: str) -> list[str]:
    """Only where one module has it."""
    modules = view.index.modules
    homes = [path for path, it in modules.items() if name in it.classes or name in it.functions]
    if len(homes) != 1 or homes == [view.path]:
        return []
    stem = top = stem_of(homes[0])
    while dirname(top) and f"{dirname(top)}/__init__.py" in modules:
        top = dirname(top)
    dotted = f"{stem.removeprefix(dirname(top)).strip('/').replace('/', '.')}.{name}"
    return [dotted] if view.knows(dotted) and not _is_circular(view, dotted) else []


def _is_circular(view: IndexView, dotted: str) -> bool:
    """Whether the module that has a name mentions this one in its own imports."""
    module = dotted.rpartition(".")[0].replace(".", "/")
    homes = (
        it for path, it in view.index.modules.items() if f"/{stem_of(path)}".endswith(f"/{module}")
    )
    own = stem_of(view.path).rpartition("/")[2]
    used = (name for it in homes for name in (*it.imports, *it.names.values()))
    return bool(module) and any(own in name.split(".") for name in used)


def _standard(name: str) -> Iterator[str]:
    if name in sys.stdlib_module_names and name not in ("this", "antigravity"):
        yield name
    for module in _USUAL.split():
        if (
            name in getattr(import_module(module), "__all__", dir(import_module(module)))
            and len(name) > 2
        ):
            yield f"{module}.{name}"


def _may_have(dotted: str, member: str) -> bool:
    """`datetime` is a module and a class. And a bare `code` or `queue` is seldom the module."""
    if dotted.partition(".")[0] != "datetime":
        return bool(member) or dotted not in sys.stdlib_module_names
    module = import_module("datetime")
    found = getattr(module, dotted.partition(".")[2], module)
    return hasattr(found, member) if member else found is not module
