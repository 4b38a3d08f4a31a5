"""What is known of a value: its origins, and its constants or its items where those are few."""

import ast
import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from burnish.index.summary import ANY_PART, PARTS, Danger, Origin, Trust

# In a mapping's items, the key of all that is not under a known key.
REST = object()

_MAX_ORIGINS = 16
_MAX_CHOICES = 4
_MAX_ITEMS = 32
_MAX_SIZE = 200
_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, holder: item in holder,
    ast.NotIn: lambda item, holder: item not in holder,
    ast.Subscript: operator.getitem,
}


class Value(NamedTuple):
    """With no origins, it is made of literals. With `choices`, it is one of those constants."""

    origins: frozenset[Origin] = frozenset()
    choices: tuple[object, ...] = ()
    items: "tuple[Value, ...] | dict[object, Value] | None" = None


FIXED = Value()


def from_source(trust: Trust, line: int = 0, label: str = "", cleans: int = 0) -> Value:
    return Value(frozenset([Origin(trust, line, label, cleaned=cleans)]))


OWN = from_source(Trust.OWN)
UNKNOWN_DATA = from_source(Trust.UNKNOWN)
ANYONES = from_source(Trust.CALLER)


def is_own(value: Value) -> bool:
    return value.origins <= OWN.origins


def mixed(values: Iterable[Value]) -> Value:
    """A value that is made from some others."""
    origins = frozenset[Origin]().union(*(value.origins for value in values))
    if len(origins) > _MAX_ORIGINS:
        ranked = sorted(origins, key=lambda it: (it.cleaned.bit_count(), -it.trust, it))
        origins = frozenset(ranked[:_MAX_ORIGINS])
    return Value(origins) if origins else FIXED


def either(first: Value, second: Value) -> Value:
    """A value that is one of two."""
    if first is second:
        return first
    choices = first.choices + second.choices if first.choices and second.choices else ()
    items: tuple[Value, ...] | dict[object, Value] | None = None
    match first.items, second.items:
        case tuple(left), tuple(right) if len(left) == len(right):
            items = tuple(map(either, left, right))
        case dict(left), dict(right) if len(keys := left.keys() | right.keys()) <= _MAX_ITEMS:
            items = {key: either(_under(left, key), _under(right, key)) for key in keys}
    distinct = tuple({(type(it), it): it for it in choices}.values())
    few = distinct if len(distinct) <= _MAX_CHOICES else ()
    return Value(mixed((first, second)).origins, few, items)


def changed(value: Value, change: Callable[[Origin], Origin]) -> Value:
    """With a change to each origin that is not the program's own."""
    if is_own(value):
        return value
    return Value(frozenset(change(it) if it.trust > Trust.OWN else it for it in value.origins))


def cleaned(value: Value, dangers: int) -> Value:
    return (
        changed(value, lambda it: it._replace(cleaned=it.cleaned | dangers)) if dangers else value
    )


def exposed(value: Value, dangers: int) -> Value:
    """No longer clean for some dangers."""
    if not any(it.cleaned & dangers for it in value.origins):
        return Value(value.origins)
    return changed(value, lambda it: it._replace(cleaned=it.cleaned & ~dangers))


def sequence(items: list[Value]) -> Value:
    whole = exposed(mixed(items), Danger.KEY)
    return whole._replace(items=tuple(map(_shallow, items))) if len(items) <= _MAX_ITEMS else whole


def with_item(holder: Value, key: Value, item: Value) -> Value:
    """A collection after `holder[key] = item`."""
    whole = mixed((holder, key, cleaned(item, Danger.KEY)))
    if len(key.choices) != 1 or isinstance(holder.items, tuple):
        return whole
    items = holder.items if holder.items is not None else {REST: exposed(holder, Danger.KEY)}
    if len(items) >= _MAX_ITEMS:
        return whole
    return whole._replace(items=items | {key.choices[0]: _shallow(item)})


def item_at(holder: Value, key: Value) -> Value:
    """`holder[key]`. A key only picks from what is there, so its own origins do not count."""
    if (constant := folded(ast.Subscript, holder, key)).choices:
        return constant
    match holder.items, key.choices:
        case tuple(items), (int(index),) if -len(items) <= index < len(items):
            found: Value = items[index]
            return found
        case dict(items), (known,) if known in items or REST in items:
            return _under(items, known)
    return exposed(holder, Danger.KEY)


def element_of(holder: Value) -> Value:
    """What a loop over a value gives."""
    if isinstance(holder.items, dict):
        return keys_of(holder)
    if not holder.items:
        return exposed(holder, Danger.KEY)
    element = holder.items[0]
    for item in holder.items[1:]:
        element = either(element, item)
    return Value(element.origins, (), element.items)


def keys_of(mapping: Value) -> Value:
    keys = Value(frozenset(it for it in mapping.origins if not it.cleaned & Danger.KEY))
    return changed(keys, lambda it: it._replace(taken=Danger.KEY))


def as_result(value: Value) -> Value:
    """What a function returns. Each item of a tuple is marked as no part of the others."""
    if not isinstance(value.items, tuple) or not 1 < len(value.items) <= len(PARTS):
        return value
    return mixed(cleaned(it, ANY_PART - part) for it, part in zip(value.items, PARTS, strict=False))


def part_of(whole: Value, index: int) -> Value:
    """One of the values that a result is unpacked into."""
    part = PARTS[index] if index < len(PARTS) else 0
    return changed(
        exposed(whole, Danger.KEY), lambda it: it._replace(taken=part) if it.call >= 0 else it
    )


def folded(operation: type[ast.AST], left: Value, right: Value) -> Value:
    """The constant that an operation on two small constants gives. Else it is made from both."""
    if len(left.choices) == len(right.choices) == 1 and operation in _OPERATORS:
        sides = (*left.choices, *right.choices)
        grows = operation in (ast.Mult, ast.Mod) and not all(isinstance(it, int) for it in sides)
        if not grows and all(map(_is_small, sides)):
            with suppress(ArithmeticError, TypeError, IndexError, ValueError):
                return Value(choices=(_OPERATORS[operation](*sides),))
    return mixed((left, right))


def truth_of(value: Value) -> bool | None:
    """None if it can be either."""
    truths = set(map(bool, value.choices))
    return truths.pop() if len(truths) == 1 else None


def _is_small(constant: object) -> bool:
    if isinstance(constant, int):
        return constant.bit_length() < _MAX_SIZE
    return not isinstance(constant, str | bytes) or len(constant) < _MAX_SIZE


def _under(items: dict[object, Value], key: object) -> Value:
    return items.get(key) or items.get(REST) or FIXED


def _shallow(item: Value) -> Value:
    """Items are kept two levels deep, so that no value grows faster than its code."""
    inner = item.items.values() if isinstance(item.items, dict) else item.items or ()
    return Value(item.origins) if any(it.items for it in inner) else item
