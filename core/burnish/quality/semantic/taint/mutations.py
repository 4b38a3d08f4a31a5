"""What a call puts into a collection, or takes out of it."""

import ast

from burnish.index.summary import CHANGED
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.taint.state import State
from burnish.quality.semantic.taint.values import (
    Value,
    changed,
    either,
    item_at,
    mixed,
    sequence,
    with_item,
)
from burnish.quality.semantic.words import table

_ADDING = table("append appendleft add extend insert update write writelines put")
_REORDERING = table("pop remove sort reverse clear popleft")


def change_collections(state: State, call: Call) -> None:
    """The call's receiver and arguments have been evaluated."""
    holder = call.keywords.get("file") if call.name == "print" else call.receiver
    if holder is None or call.name.startswith("os."):
        return
    before, given = state.seen(holder), [state.seen(it) for it in call.args]
    after = _with_key(before, call.method, given) or _in_order(before, call.method, given)
    if after is None and (call.method in _ADDING or call.name == "print"):
        after = mixed([before, *map(state.seen, call.arguments)])
    if after is not None:
        state.change(holder, after)


def lend_collections(state: State, call: Call, result: Value) -> None:
    """A function of the project may fill a collection that it is given."""
    filling = changed(result, lambda it: it._replace(taken=CHANGED))
    for argument in call.arguments:
        if isinstance(argument, ast.Name) and (lent := state.seen(argument)).items is not None:
            state.change(argument, mixed((lent, filling)))


def key_of(parts: list[Value]) -> Value:
    """The key that `set(section, name, value)` stores under."""
    if len(parts) == 1:
        return parts[0]
    is_fixed = all(len(it.choices) == 1 for it in parts)
    return Value(choices=(tuple(it.choices for it in parts),)) if is_fixed else mixed(parts)


def _with_key(holder: Value, method: str, given: list[Value]) -> Value | None:
    if method not in {"set", "setdefault"} or not given[1:]:
        return None
    key, item = key_of(given[:-1]), given[-1]
    return with_item(holder, key, item if method == "set" else either(item_at(holder, key), item))


def _in_order(holder: Value, method: str, given: list[Value]) -> Value | None:
    """A list whose items are known one by one."""
    if not isinstance(holder.items, tuple):
        return None
    items = [*holder.items]
    match method, given:
        case "append", [item]:
            return sequence([*items, item])
        case "extend", [Value(items=tuple(more))]:
            return sequence([*items, *more])
        case "pop", []:
            return sequence(items[:-1])
        case "pop", [Value(choices=(int(index),))] if 0 <= index < len(items):
            return sequence(items[:index] + items[index + 1 :])
    return Value(holder.origins) if method in _REORDERING else None
