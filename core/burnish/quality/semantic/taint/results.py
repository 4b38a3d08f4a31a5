"""What a call gives, and what it puts into a collection."""

import ast

from burnish.index.summary import CallSite, Danger, Trust
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.effects import ASYNC_HTTP, HTTP, OPENERS, PATH_IO, is_logging
from burnish.quality.semantic.names import name_of, text_of
from burnish.quality.semantic.taint import cleaning
from burnish.quality.semantic.taint.sources import route_variables
from burnish.quality.semantic.taint.state import State, callee_name, is_library, listed
from burnish.quality.semantic.taint.values import (
    ANYONES,
    FIXED,
    OWN,
    UNKNOWN_DATA,
    Value,
    cleaned,
    either,
    element_of,
    exposed,
    from_source,
    item_at,
    keys_of,
    mixed,
    sequence,
    with_item,
)
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import table

_TEXT_METHODS = table(
    "strip lstrip rstrip lower upper title capitalize casefold format split rsplit splitlines "
    "partition rpartition encode decode removeprefix removesuffix ljust rjust zfill "
    "startswith endswith"
)
# These give what their receiver holds. A class of the project may mean something else by them.
_ACCESSORS = table(
    "get pop getlist read readline readlines getvalue copy resolve absolute expanduser json "
    "get_json get_data form body dict model_dump to_dict group groups"
)
_ADDING = table("append appendleft add extend insert update write writelines put")
_COPYING = table("list tuple set frozenset sorted reversed iter")
_READING = OPENERS | table("os.listdir os.scandir os.walk glob.glob json.load")
_NOT_FROM_ARGUMENTS = ("os.getenv", "os.environ", "time.", "datetime.", "logging.", "tempfile.")


def result_of(state: State, call: Call) -> Value:
    """The call's receiver and arguments have been evaluated."""
    _change_receiver(state, call)
    if call.name in frameworks.URL_PATTERNS:
        _route(state, call)
    if call.name in cleaning.PARSERS and call.args:
        state.narrow([(call.args[0], Danger.EVERY)])
    value = _source(state, call) or _of_collection(state, call) or _of_text(state, call)
    return cleaned(value or _of_callee(state, call), cleaning.cleans(call.name, call.method))


def iterated(state: State, node: ast.expr) -> Value:
    """What a loop over an expression gives."""
    value = state.seen(node)
    return keys_of(value) if _is_mapping(state, node) else element_of(value)


def _is_mapping(state: State, node: ast.expr) -> bool:
    scope = state.scope
    if not isinstance(node, ast.Name):
        return False
    is_keywords = scope.function and getattr(scope.function.args.kwarg, "arg", "") == node.id
    uses = (scope.tree.parent(read) for read in scope.bindings.reads.get(node.id, [])[:16])
    is_used_so = any(label_of(it) in {"values", "items", "keys"} for it in uses)
    return bool(is_keywords) or is_used_so or type_of(scope, node) == "dict"


def _source(state: State, call: Call) -> Value | None:
    if call.method in frameworks.RECEIVING:
        return from_source(Trust.OUTSIDE, call.node.lineno, call.method)
    if call.name == "input" or call.name in HTTP or call.name in ASYNC_HTTP:
        return ANYONES
    if call.name in _READING or (call.receiver and call.method in PATH_IO):
        return UNKNOWN_DATA
    return OWN if is_logging(call) or call.name.startswith(_NOT_FROM_ARGUMENTS) else None


def _of_collection(state: State, call: Call) -> Value | None:
    holder, given = state.seen(call.receiver), [state.seen(it) for it in call.args]
    if call.name in _COPYING and given:
        is_same = call.name in {"list", "tuple"} and isinstance(given[0].items, tuple)
        return given[0] if is_same else Value(iterated(state, call.args[0]).origins)
    if call.receiver is None:
        return None
    if not given and call.method in {"keys", "values", "items"}:
        keys, values = keys_of(holder), exposed(holder, Danger.KEY)
        pairs = Value(values.origins, (), (sequence([keys, values]),))
        return {"keys": keys, "values": values, "items": pairs}[call.method]
    if call.method not in {"get", "pop"} or holder.items is None or not given:
        return None
    key = Value(choices=(tuple(it.choices for it in given),))
    if isinstance(holder.items, dict) and key.choices[0] in holder.items:
        return item_at(holder, key)
    return Value(mixed([item_at(holder, given[0]), *given[1:]]).origins)


def _of_text(state: State, call: Call) -> Value | None:
    scope, holder = state.scope, state.seen(call.receiver)
    given = [state.seen(it) for it in call.arguments]
    if call.method == "sub" and call.args:
        pattern = text_of(scope, call.args[0]) if call.name == "re.sub" else ""
        return cleaned(mixed(given), cleaning.by_pattern(pattern))
    if call.name == "os.path.splitext" and given:
        return sequence([given[0], cleaned(given[0], Danger.PATH)])
    if call.receiver is None or (call.name.startswith("os.") and "()" not in call.name):
        return None
    if call.method == "join" and len(call.args) == 1:
        return mixed([holder, iterated(state, call.args[0])])
    if call.method == "replace" and call.args:
        removed = cleaning.without(text_of(scope, call.args[0]))
        return mixed([cleaned(holder, removed), *given[1:]])
    return exposed(mixed([holder, *given]), Danger.KEY) if call.method in _TEXT_METHODS else None


def _of_callee(state: State, call: Call) -> Value:
    """The standard library passes data on. What other code does, the index may know."""
    name, holder = callee_name(state.scope, call), state.seen(call.receiver)
    given = [state.seen(it) for it in call.arguments]
    if call.name == "map" and given and (dangers := _cleaned_by(state, call.args[0])):
        return cleaned(mixed(given[1:]), dangers)
    if call.name == "getattr":
        return mixed([OWN, *given[:1], *given[2:]])
    if is_library(name) or name in frameworks.ESCAPES:
        is_lookup = call.receiver and call.method in {"get", "pop"}
        # A module that is only the way to a function is not part of its result.
        made = mixed([holder if "()" in name or is_lookup else FIXED, *given[bool(is_lookup) :]])
        hidden = Danger.EVERY if name in cleaning.DECODERS else 0
        return exposed(made, hidden | Danger.KEY) if given else mixed([holder, OWN])
    carries = call.receiver is not None and call.method in _ACCESSORS
    result = state.result(call.node, _site(state, call, name)._replace(carries=carries))
    defaults = given[1:] if carries and call.method in {"get", "pop"} else []
    return mixed([result, *defaults])


def _cleaned_by(state: State, function: ast.expr) -> int:
    label = label_of(function)
    return cleaning.cleans(name_of(state.scope, function), label) | cleaning.may_clean(label)


def _site(state: State, call: Call, name: str) -> CallSite:
    first_star = next((n for n, it in enumerate(call.args) if isinstance(it, ast.Starred)), None)
    spread = [*call.args[first_star:]] if first_star is not None else []
    spread += [it.value for it in call.node.keywords if it.arg is None]
    return CallSite(
        name,
        call.node.lineno,
        listed(exposed(state.seen(call.receiver), Danger.KEY)),
        tuple(listed(state.seen(it)) for it in call.args[:first_star]),
        tuple((key, listed(state.seen(it))) for key, it in call.keywords.items() if key),
        listed(mixed(map(state.seen, spread))) if call.open_ended else None,
        cleaning.may_clean(call.method),
    )


def _route(state: State, call: Call) -> None:
    """Django calls the view of a URL pattern with that pattern's variables."""
    view = name_of(state.scope, call.argument(1, "view"))
    variables = route_variables(text_of(state.scope, call.argument(0, "route"))).items()
    line = call.node.lineno
    given = [(name, listed(from_source(Trust.OUTSIDE, line, name, it))) for name, it in variables]
    is_class = view.endswith(".as_view()")
    owner = view.removesuffix(".as_view()")
    for name in [f"{owner}().{verb}" for verb in ("get", "post")] if is_class else [view]:
        state.result((call.node, name), CallSite(name, line, (), (listed(OWN),), tuple(given)))


def _change_receiver(state: State, call: Call) -> None:
    if call.receiver is None or call.name.startswith("os."):
        return
    holder, given = state.seen(call.receiver), [state.seen(it) for it in call.args]
    items = [*holder.items] if isinstance(holder.items, tuple) else None
    if call.method in {"set", "setdefault"} and len(given) > 1:
        *keys, item = given
        is_fixed = all(len(it.choices) == 1 for it in keys)
        key = Value(choices=(tuple(it.choices for it in keys),)) if is_fixed else mixed(keys)
        key = keys[0] if len(keys) == 1 else key
        kept = either(item_at(holder, key), item) if call.method == "setdefault" else item
        state.store(call.receiver, with_item(holder, key, kept))
    elif call.method == "append" and items is not None and len(given) == 1:
        state.store(call.receiver, sequence([*items, *given]))
    elif (
        call.method == "extend"
        and items is not None
        and given
        and isinstance(given[0].items, tuple)
    ):
        state.store(call.receiver, sequence([*items, *given[0].items]))
    elif call.method in _ADDING:
        state.store(call.receiver, mixed([holder, *map(state.seen, call.arguments)]))
    elif items and call.method in {"pop", "remove", "sort", "reverse", "clear", "popleft"}:
        state.store(call.receiver, _after_removal(holder, items, call, given))


def _after_removal(holder: Value, items: list[Value], call: Call, given: list[Value]) -> Value:
    match call.method, given[0].choices if given else (-1,):
        case "pop", (int(index),) if -len(items) <= index < len(items):
            del items[index]
            return sequence(items)
    return Value(holder.origins)
