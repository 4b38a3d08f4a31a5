"""The fix for a form that takes any field which its model may gain: today's fields, by name."""

import ast
from collections.abc import Iterator

from burnish.index.lookup import DEPTH, Definition, ancestors, class_at, value_of
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.exposure import EXPOSED_MODEL_FIELDS
from burnish.quality.semantic.names import name_of
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import table
from burnish.quality.syntax.parsing import parse
from burnish.quality.syntax.source import normalize

_DJANGO = "django.db.models."
_NEVER_IN_A_FORM = table("AutoField BigAutoField SmallAutoField BinaryField GeneratedField")


@fixes(EXPOSED_MODEL_FIELDS)
def _by_name(site: FixSite) -> Fixes:
    setting, meta = site.node(ast.Assign), site.node(ast.ClassDef)
    said = {path_of(it.targets[0]): it.value for it in meta.body if isinstance(it, ast.Assign)}
    need(len(said.keys() & {"fields", "exclude"}) == 1)
    listed = getattr(said["exclude"], "elts", None) if "exclude" in said else []
    need(listed is not None and all(isinstance(it, ast.Constant) for it in listed))
    left_out = set(map(label_of, listed or ()))
    names = [it for it in _fields(site, need(said.get("model"))) if it not in left_out]
    text = f"fields = [{', '.join(map(site.string, need(names)))}]"
    yield site.fix("List the fields that it takes now", site.replace(setting, text))


def _fields(site: FixSite, model: ast.expr) -> dict[str, None]:
    """Only of a model that the project defines wholly, with Django's own kinds of field."""
    view = need(site.file.view)
    found = value_of(view.index, view.path, name_of(site.scope, model))
    need(found.kind == "class")
    names: dict[str, None] = {}
    for owner in reversed(
        ancestors(view.index, Definition("class", found.path, found.name), DEPTH)
    ):
        if owner.kind == "class":
            kinds = class_at(view.index, owner).members
            names |= dict.fromkeys(_editable(_definition(site, owner), kinds))
        else:
            need(owner.name == f"{_DJANGO}Model")
    return names


def _definition(site: FixSite, owner: Definition) -> ast.ClassDef:
    """The index keeps no keywords of a field."""
    is_here = need(site.file.view).path == owner.path
    tree = (
        site.file.module.tree if is_here else parse(normalize(need(site.file.read(owner.path))[0]))
    )
    classes = (it for it in tree.body if isinstance(it, ast.ClassDef) and it.name == owner.name)
    return need(next(classes, None))


def _editable(model: ast.ClassDef, kinds: dict[str, str]) -> Iterator[str]:
    for statement in model.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call() as made) | ast.AnnAssign(
                ast.Name(name), _, ast.Call() as made
            ):
                kind = label_of(made)
                if kind.endswith(("Field", "ForeignKey")) and kind != "GenericForeignKey":
                    need(kinds.get(name, "").startswith(_DJANGO))
                    yield from [name] * (kind not in _NEVER_IN_A_FORM and _takes_input(made))


def _takes_input(field: ast.Call) -> bool:
    said = {it.arg: getattr(it.value, "value", None) for it in field.keywords}
    need(None not in said)
    return said.get("editable") is not False and not any(
        map(said.get, ("auto_now", "auto_now_add", "parent_link"))
    )
