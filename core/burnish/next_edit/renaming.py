"""A name was changed where it is defined: its references follow."""

import ast
import keyword
import re
from collections.abc import Iterable
from itertools import takewhile

from burnish.next_edit.intent import Intent, TypedEdit
from burnish.next_edit.occurrences import Occurrence
from burnish.next_edit.referents import Referent
from burnish.next_edit.replacement import Replacement
from burnish.next_edit.resolver import Resolver, resolver_for
from burnish.quality.semantic.tree import FUNCTIONS, label_of, path_of

_WORD = re.compile(r"\w*")
_DEFINITIONS = (*FUNCTIONS, ast.ClassDef, ast.arg)


def renaming(edit: TypedEdit) -> Intent | None:
    typed = changed_word(edit)
    resolver = edit.resolver if typed else None
    if typed is None or resolver is None:
        return None
    old, new = edit.before[typed.start : typed.end], typed.text
    found = next((it for it in resolver.named(old) if it.start == typed.start), None)
    target = resolver.referent(found, old) if found else None
    if found is None or target is None or not _is_rename(resolver, found, target, new):
        return None
    here = resolver.references(target)

    def elsewhere(path: str, text: str) -> list[Replacement]:
        other = resolver_for(edit.index, path, text)
        return _renamed(other, other.references(target), old, new) if other else []

    moved = (it.after(typed) for it in _renamed(resolver, here, old, new))
    return Intent("rename", list(filter(None, moved)), _words(target), elsewhere, target)


def changed_word(edit: TypedEdit) -> Replacement | None:
    """The edit as one whole name in place of another, if it is no more than that."""
    change, text = edit.change, edit.before
    lead = _WORD.findall(text[max(change.start - 200, 0) : change.start][::-1])[0][::-1]
    rest = _WORD.findall(text[change.end : change.end + 200])[0]
    start, end = change.start - len(lead), change.end + len(rest)
    old, new = text[start:end], lead + change.text + rest
    are_names = all(it.isidentifier() and not keyword.iskeyword(it) for it in (old, new))
    return Replacement(start, end, new) if are_names and old != new else None


def _is_rename(resolver: Resolver, found: Occurrence, target: Referent, new: str) -> bool:
    is_inherited = found.role == "attribute" and target.path != resolver.path
    if new == "_" or is_inherited or not _defines(found, resolver.references(target)):
        return False
    return not _is_taken(resolver, target._replace(name=new))


def _defines(found: Occurrence, references: list[Occurrence]) -> bool:
    """A new name at a use, an import or a later assignment is no rename."""
    if found.role == "attribute":
        stores = (it for it in references if it.role == "binding" or _is_own_store(it))
        return found is next(stores, None)
    if found.role != "binding" or found is not found.home.bindings[0]:
        return False
    if isinstance(found.node, ast.alias) and not found.node.asname:
        return False
    # One of two copies of a definition is given a name of its own.
    twins = (it.node for it in found.home.bindings[1:] if isinstance(it.node, _DEFINITIONS))
    if "overload" in map(label_of, getattr(found.node, "decorator_list", ())):
        return True
    return not any(_form(it) == _form(found.node) for it in twins)


def _form(definition: ast.AST) -> tuple[object, ...]:
    """Decorators tell a getter from its setter."""
    return type(definition), *map(ast.dump, getattr(definition, "decorator_list", ()))


def _is_own_store(found: Occurrence) -> bool:
    is_store = found.role == "attribute" and isinstance(found.node.ctx, ast.Store)
    return is_store and path_of(found.node.value) in ("self", "cls")


def _is_taken(resolver: Resolver, wanted: Referent) -> bool:
    return any(it.role == "binding" or _is_own_store(it) for it in resolver.references(wanted))


def _renamed(
    resolver: Resolver, references: Iterable[Occurrence], old: str, new: str
) -> list[Replacement]:
    """Without the places where the new name would mean something else."""
    binders = {it.block.node for it in resolver.named(new) if it.role == "binding"}

    def is_captured(found: Occurrence) -> bool:
        home = found.home
        inner = takewhile(lambda it: it is not home, found.block.outwards())
        blocks = [it for it in inner if not isinstance(it.node, ast.ClassDef)] + [home]
        return found.role in ("binding", "use") and any(it.node in binders for it in blocks)

    free = (it for it in references if not is_captured(it))
    return [Replacement(it.start, it.start + len(old), new) for it in free]


def _words(target: Referent) -> tuple[str, ...]:
    """No other file can name a local variable. One that names a parameter names its function."""
    if ":" in target.owner:
        return ()
    function = target.owner.rpartition(".")[2]
    is_named = function.endswith("()") and not function.startswith("__")
    return (target.name, function[:-2]) if is_named else (target.name,)
