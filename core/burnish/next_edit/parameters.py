"""A function got one more parameter: its calls, and the methods that override it, follow."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile

from rapidfuzz.distance import Prefix

from burnish.next_edit.intent import Intent, TypedEdit
from burnish.next_edit.occurrences import Occurrence, end_of, start_of
from burnish.next_edit.referents import Referent
from burnish.next_edit.replacement import Replacement
from burnish.next_edit.resolver import Resolver, resolver_for
from burnish.quality.semantic.tree import FUNCTIONS, Function, label_of
from burnish.quality.syntax.parsing import parses
from burnish.quality.syntax.source import COMMENT, STRING_OR_COMMENT, Source, indentation

_SIGNATURE_END = re.compile(r":\s*\n")
_CLOSER = re.compile(rf"{COMMENT}|\)")


@dataclass(frozen=True)
class NewParameter:
    """`position` counts among a call's arguments, and is None for one that only takes a keyword.

    `earlier` and `later` are the other parameters. `text` is this one, as it was typed.
    """

    function: Referent
    name: str
    text: str
    position: int | None
    is_optional: bool
    earlier: tuple[str, ...]
    later: tuple[str, ...]


def adding_parameter(edit: TypedEdit) -> Intent | None:
    old = edit.resolver if _may_be_in_signature(edit) else None
    line = edit.before.count("\n", 0, edit.change.start) + 1
    was = _signature_on(old.tree, line) if old else None
    new = resolver_for(edit.index, edit.path, edit.after) if was else None
    now = _signature_on(new.tree, line) if new else None
    added = _added(new, was, now) if new and was and now else None
    if new is None or added is None:
        return None

    def elsewhere(path: str, text: str) -> list[Replacement]:
        other = resolver_for(edit.index, path, text)
        return _places(other, added) if other else []

    function = added.function
    words = () if ":" in function.owner else (_called_as(function),)
    subject = (function, added.is_optional and added.name)
    return Intent("parameter", _places(new, added), words, elsewhere, subject, _keeps_syntax)


def _may_be_in_signature(edit: TypedEdit) -> bool:
    """Spares most keys the parsing of their file."""
    since = edit.before.rfind("def ", 0, edit.change.start)
    code = STRING_OR_COMMENT.sub("", edit.before[since : edit.change.start]) if since >= 0 else ""
    is_open = code.count("(") > code.count(")") and not _SIGNATURE_END.search(code)
    return edit.change.growth > 0 and is_open


def _keeps_syntax(_file: str, text: str, place: Replacement, _taken: int) -> bool:
    return parses(place.applied_to(text))


def _signature_on(tree: ast.AST, line: int) -> Function | None:
    for node in ast.iter_child_nodes(tree):
        if getattr(node, "lineno", line) <= line <= getattr(node, "end_lineno", line):
            if isinstance(node, FUNCTIONS) and line < max(node.body[0].lineno, node.lineno + 1):
                return node
            if not isinstance(node, ast.expr) and (found := _signature_on(node, line)):
                return found
    return None


def _parameters(function: Function) -> list[tuple[ast.arg, ast.expr | None]]:
    """Each named parameter with its default."""
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + [*given.defaults]
    return list(zip([*positional, *given.kwonlyargs], [*defaults, *given.kw_defaults], strict=True))


def _names(function: Function) -> list[str]:
    return [arg.arg for arg, _ in _parameters(function)]


def _added(resolver: Resolver, was: Function, now: Function) -> NewParameter | None:
    before, names = _names(was), _names(now)
    at = int(Prefix.similarity(before, names))
    if at == len(names) or was.name != now.name or names[:at] + names[at + 1 :] != before:
        return None
    defined = next(it for it in resolver.named(now.name) if it.node is now)
    is_static = "staticmethod" in map(label_of, now.decorator_list)
    receivers = int(isinstance(defined.block.node, ast.ClassDef) and not is_static)
    function = resolver.referent(defined, now.name)
    if function is None or at < receivers:
        return None
    arg, default = _parameters(now)[at]
    text = resolver.source.text[
        start_of(resolver.source, arg) : end_of(resolver.source, default or arg)
    ]
    position = None if arg in now.args.kwonlyargs else at - receivers
    earlier, later = tuple(names[receivers:at]), tuple(names[at + 1 :])
    return NewParameter(function, arg.arg, text, position, default is not None, earlier, later)


def _called_as(function: Referent) -> str:
    return function.owner.rpartition(".")[2] if function.name == "__init__" else function.name


def _places(resolver: Resolver, added: NewParameter) -> list[Replacement]:
    names = {added.function.name, _called_as(added.function)}
    aliases = {
        it.node.asname for name in names for it in resolver.named(name) if it.role == "source"
    }
    places: list[Replacement] = []
    for found in (it for name in names | aliases for it in resolver.named(name)):
        if isinstance(found.node, FUNCTIONS):
            if resolver.referent(found, found.node.name) == added.function:
                places += _in_signature(resolver.source, found.node, added)
        elif _is_called(found) and resolver.callee(found.holder) == added.function:
            places += _in_call(resolver, found, added)
    return sorted(places, key=lambda it: it.start)


def _is_called(found: Occurrence) -> bool:
    return isinstance(found.holder, ast.Call) and found.holder.func is found.node


def _in_signature(source: Source, function: Function, added: NewParameter) -> Iterator[Replacement]:
    """An override with the same parameters gets it after the same one."""
    others = _parameters(function)
    at = len(others) - len(added.later)
    names = _names(function)
    if names[1:] == [*added.earlier, *added.later] and added.name not in names:
        arg, default = others[at - 1]
        is_alike = (arg in function.args.kwonlyargs) == (added.position is None)
        if is_alike:
            yield _appended(source, start_of(source, arg), arg, default or arg, added.text)


def _in_call(resolver: Resolver, found: Occurrence, added: NewParameter) -> Iterator[Replacement]:
    call: ast.Call = found.holder
    is_at_hand = _is_at_hand(resolver, found, added)
    displaces = added.position is not None and len(call.args) > added.position
    is_needed = is_at_hand or displaces or not added.is_optional
    if not is_needed or not _lacks(resolver.source, call, added):
        return
    if displaces or (len(call.args) == added.position and not added.is_optional):
        place = _inserted(resolver.source, call, [*call.args[: added.position]], added.name)
    else:
        keywords = takewhile(lambda it: it.arg not in added.later, call.keywords)
        text = f"{added.name}={added.name}"
        place = _inserted(resolver.source, call, [*call.args, *keywords], text)
    start = place.text.rindex(added.name)
    yield place if is_at_hand else replace(place, placeholder=(start, start + len(added.name)))


def _lacks(source: Source, call: ast.Call, added: NewParameter) -> bool:
    """Whether a call surely does not pass it. A lone generator has no brackets but the call's."""
    keywords = [it.arg for it in call.keywords]
    if None in keywords or added.name in keywords:
        return False
    if any(
        isinstance(it, ast.Starred) or end_of(source, it) == end_of(source, call)
        for it in call.args
    ):
        return False
    return len(call.args) + len(keywords) <= len(added.earlier) + len(added.later)


def _is_at_hand(resolver: Resolver, call: Occurrence, added: NewParameter) -> bool:
    """Whether the caller has a variable of that name, or as an override is about to get one."""
    blocks = {it.node for it in call.block.outwards() if it.parent or not call.block.parent}
    own = (it for it in resolver.named(added.name) if it.role == "binding")
    if any(it.block.node in blocks and it.start < call.start for it in own):
        return True
    around = (it for it in resolver.named(added.function.name) if it.node in blocks)
    return any(resolver.referent(it, added.function.name) == added.function for it in around)


def _inserted(
    source: Source, call: ast.Call, earlier: list[ast.expr | ast.keyword], text: str
) -> Replacement:
    opened = source.text.index("(", end_of(source, call.func)) + 1
    if earlier:
        return _appended(source, opened, earlier[-1], earlier[-1], text)
    given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    if not given:
        return Replacement(opened, opened, text)
    if given[0].lineno > source.position(opened)[0]:
        return Replacement(
            opened, opened, f"\n{indentation(source.lines[given[0].lineno - 1])}{text},"
        )
    return Replacement(opened, opened, f"{text}, ")


def _appended(source: Source, since: int, first: ast.AST, last: ast.AST, text: str) -> Replacement:
    """After an item of a list: on a line of its own, if that item has one.

    A node leaves out the brackets around it. They are those opened `since` and not yet closed.
    """
    start, end = start_of(source, first), end_of(source, last)
    code = STRING_OR_COMMENT.sub("", source.text[since:end])
    marks = (it for it in _CLOSER.finditer(source.text, end) if it[0] == ")")
    for closer in islice(marks, code.count("(") - code.count(")")):
        end = closer.end()
    lead = source.text[source.text.rfind("\n", 0, start) + 1 : start]
    rest = source.text[end:].partition("\n")[0]
    if not lead.strip() and rest.partition("#")[0].strip() == ",":
        return Replacement(end + len(rest), end + len(rest), f"\n{lead}{text},")
    return Replacement(end, end, f", {text}")
