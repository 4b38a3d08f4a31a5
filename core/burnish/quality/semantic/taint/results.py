"""What a call gives."""

import ast

from burnish.index.summary import CallSite, Danger, Trust
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.changes import MUTATING
from burnish.quality.semantic.effects import ASYNC_HTTP, HTTP, OPENERS, PATH_IO, is_logging
from burnish.quality.semantic.names import name_of, text_of
from burnish.quality.semantic.taint import characters, cleaning
from burnish.quality.semantic.taint.guards import pattern_of
from burnish.quality.semantic.taint.inputs import is_keywords
from burnish.quality.semantic.taint.mutations import change_collections, key_of, lend_collections
from burnish.quality.semantic.taint.sources import route_variables
from burnish.quality.semantic.taint.state import State, callee_name, is_library, listed
from burnish.quality.semantic.taint.values import (
    ANYONES,
    FIXED,
    OWN,
    UNKNOWN_DATA,
    Value,
    cleaned,
    element_of,
    exposed,
    from_source,
    item_at,
    keys_of,
    mixed,
    sequence,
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
_NO_METHODS = table("os.path.join os.path.split os.replace shlex.join")
_COPYING = table("list tuple set frozenset sorted reversed iter")
_READING = OPENERS | table("os.listdir os.scandir os.walk glob.glob json.load")
_NOT_FROM_ARGUMENTS = ("os.getenv", "os.environ", "time.", "datetime.", "logging.", "tempfile.")


def result_of(state: State, call: Call) -> Value:
    """The call's receiver and arguments have been evaluated."""
    change_collections(state, call)
    if call.name in frameworks.URL_PATTERNS:
        _route(state, call)
    if call.method in frameworks.RUNNING_LATER:
        _run_later(state, call)
    if name_of(state.scope, call.keywords.get("type")) in cleaning.PARSERS:
        return cleaned(
            state.seen(call.receiver), Danger.EVERY
        )  # As in `args.get("page", type=int)`.
    if call.name in cleaning.PARSERS and call.args:
        state.narrow([(call.args[0], Danger.EVERY)])
    given = [state.seen(it) for it in call.arguments]
    value = _source(call) or _of_builtin(state, call, given) or _of_text(state, call, given)
    value = value or _of_collection(state.seen(call.receiver), call, given)
    return cleaned(value or _of_callee(state, call, given), cleaning.cleans(call.name, call.method))


def iterated(state: State, node: ast.expr) -> Value:
    """What a loop over an expression gives."""
    value = state.seen(node)
    return keys_of(value) if _is_mapping(state, node) else element_of(value)


def _is_mapping(state: State, node: ast.expr) -> bool:
    scope = state.scope
    if not isinstance(node, ast.Name):
        return False
    uses = (scope.tree.parent(read) for read in scope.bindings.reads.get(node.id, [])[:16])
    is_used_so = any(label_of(it) in {"values", "items", "keys"} for it in uses)
    return is_keywords(scope, node) or is_used_so or type_of(scope, node) == "dict"


def _source(call: Call) -> Value | None:
    if call.method in frameworks.RECEIVING:
        return from_source(Trust.OUTSIDE, call.node.lineno, call.method)
    if call.name == "input" or call.name in HTTP or call.name in ASYNC_HTTP:
        return ANYONES
    if call.name in _READING or (call.receiver and call.method in PATH_IO):
        return UNKNOWN_DATA
    return OWN if is_logging(call) or call.name.startswith(_NOT_FROM_ARGUMENTS) else None


def _of_builtin(state: State, call: Call, given: list[Value]) -> Value | None:
    if not call.args:
        return None
    if call.name in _COPYING:
        is_same = call.name in {"list", "tuple"} and isinstance(given[0].items, tuple)
        return given[0] if is_same else Value(iterated(state, call.args[0]).origins)
    if call.name == "map" and (dangers := _cleaned_by(state, call.args[0])):
        return cleaned(mixed(given[1:]), dangers)
    if call.name == "os.path.splitext":
        return sequence([given[0], cleaned(given[0], Danger.PATH)])
    return mixed([OWN, given[0], *given[2:]]) if call.name == "getattr" else None


def _of_collection(holder: Value, call: Call, given: list[Value]) -> Value | None:
    if call.receiver and not given and call.method in {"keys", "values", "items"}:
        keys, values = keys_of(holder), exposed(holder, Danger.KEY)
        pairs = Value(values.origins, (), (sequence([keys, values]),))
        return {"keys": keys, "values": values, "items": pairs}[call.method]
    if call.method not in {"get", "pop"} or holder.items is None or not given:
        return None
    key = key_of(given)
    if isinstance(holder.items, dict) and any(it in holder.items for it in key.choices):
        return item_at(holder, key)
    return mixed([item_at(holder, given[0]), *given[1:]])


def _of_text(state: State, call: Call, given: list[Value]) -> Value | None:
    scope, holder = state.scope, state.seen(call.receiver)
    if call.receiver is None or call.name in _NO_METHODS:
        return None
    match call.method, call.args:
        case "sub", [_, _, *_]:
            return cleaned(
                mixed(given), characters.without_matches(pattern_of(scope, call) or r"\W")
            )
        case "join", [parts]:
            return mixed([holder, iterated(state, parts)])
        case "replace", [old, *_]:
            return mixed([cleaned(holder, characters.without([text_of(scope, old)])), *given[1:]])
    return exposed(mixed([holder, *given]), Danger.KEY) if call.method in _TEXT_METHODS else None


def _of_library(holder: Value, call: Call, given: list[Value]) -> Value:
    """The standard library passes data on."""
    is_lookup = call.receiver is not None and call.method in {"get", "pop"}
    # A module that is only the way to a function is not part of its result.
    made = mixed([holder if "()" in call.name or is_lookup else FIXED, *given[is_lookup:]])
    hidden = Danger.EVERY if call.name in cleaning.DECODERS else 0
    return exposed(made, hidden | Danger.KEY) if given else mixed([holder, OWN])


def _of_callee(state: State, call: Call, given: list[Value]) -> Value:
    """What other code does, the index may know."""
    name = callee_name(state.scope, call)
    if is_library(name) or name in frameworks.ESCAPES:
        return _of_library(state.seen(call.receiver), call, given)
    carries = call.receiver is not None and call.method in _ACCESSORS
    result = state.result(call.node, _site(state, call, name)._replace(carries=carries))
    if call.method in frameworks.MODEL_DUMPS:
        return cleaned(result, Danger.KEY)
    if isinstance(state.scope.tree.parent(call.node), ast.Expr) and not (
        call.receiver and call.method in MUTATING
    ):
        lend_collections(state, call, result)
    return mixed([result, *(given[1:] if carries and call.method in {"get", "pop"} else [])])


def _cleaned_by(state: State, function: ast.expr) -> int:
    label = label_of(function)
    return cleaning.cleans(name_of(state.scope, function), label) or cleaning.may_clean(label)


def _site(state: State, call: Call, name: str) -> CallSite:
    first_star = next((n for n, it in enumerate(call.args) if isinstance(it, ast.Starred)), None)
    spread = [state.seen(it) for it in call.args[first_star:]] if first_star is not None else []
    spread += [_spread(state, it.value) for it in call.node.keywords if it.arg is None]
    return CallSite(
        name,
        call.node.lineno,
        listed(exposed(state.seen(call.receiver), Danger.KEY)),
        tuple(listed(state.seen(it)) for it in call.args[:first_star]),
        tuple((key, listed(state.seen(it))) for key, it in call.keywords.items() if key),
        listed(mixed(spread)) if call.open_ended else None,
        cleaning.may_clean(call.method),
        refuses=cleaning.may_refuse(call.method),
    )


def _spread(state: State, mapping: ast.expr) -> Value:
    """What `**` may give to any one parameter. Values under other keys do not reach it."""
    keys = keys_of(state.seen(mapping))
    return mixed((keys, ANYONES)) if is_keywords(state.scope, mapping) else keys


def _run_later(state: State, call: Call) -> None:
    """`tasks.add_task(work, name)` and `work.delay(name)` both call `work(name)`."""
    is_method = call.method == "delay"
    work = call.receiver if is_method else call.argument(0)
    site = _site(state, call, name_of(state.scope, work))
    state.result((call.node, work), site._replace(args=site.args[not is_method :], receiver=()))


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
