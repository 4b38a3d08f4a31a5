"""The literals that are bound, passed, compared or defaulted under a secret's name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, repeat

from burnish.secrets.calls import Parameters, argument_label
from burnish.secrets.embedded import left_open
from burnish.secrets.names import label_for
from burnish.secrets.secret import Label
from burnish.secrets.tokens import Brackets, Item, Token


def _table(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BINDING = _table("= := += :")
_COMPARING = _table("== != in is")
_JOINING = _COMPARING | _table("and or not if else for elif while assert return lambda yield")
_BLOCKS = _table("if elif else while for with try except finally def class async match case lambda")
# These give the same secret in another form.
_SAME_VALUE = _table(
    "value data text strip lower upper encode decode get get_secret_value hexdigest casefold"
)
_WRAPPERS = re.compile(r"Secret\w*|str|bytes|bytearray|b64\w+|fromhex|dedent|quote\w*|force_\w+")
_LOOKUPS = re.compile(r"(?i)get\w*|\w*env\w*|config|pop|setdefault|read\w*|load\w*|open|input|path")
_NO_VALUES = _table("encode decode split strip replace getpass compile prompt _ gettext")
_VALUE_KEYS = _table("default fallback value initial const Value defaultValue default_value")
_OTHER_KEYS = _table("user username name email host port url type region database db label")

_GLUED_OPTION = re.compile(r"-p(?=\S*\d)(?=\S*[A-Za-z])\S{6,}")

Labelled = Iterator[tuple[Token, Label]]


class Literals:
    """Gives the strings, numbers and variables that stand under a label."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._matched: Label | None = None
        self._function: Label | None = None

    def in_statement(self, statement: Brackets) -> Labelled:
        """Those of one statement. Statements must come in order, for the sake of `return`."""
        first = statement.elements[0]
        words = [item.text for item in first[:3] if item.kind == "name"]
        if "def" in words[:2]:
            self._function = _indirect(label_for(words[-1]))
        elif words[:1] == ["match"]:
            self._matched = _subject(first[1:-1])
        elif words[:1] == ["case"]:
            yield from self._value(_split(first, _table(":"))[0][0], self._matched)
        for returned in _split(first, _table("return"))[0][1:]:
            yield from self._value(returned, self._function)
        if _kinds(first[:2]) in (["(", "="], ["[", "="]) and isinstance(first[0], Brackets):
            *others, last = first[0].elements
            statement = Brackets("", [*others, last + first[1:], *statement.elements[1:]])
        if _assigning(statement.elements):
            yield from self._unpacked(statement.elements)
        else:
            yield from self._elements(statement, None, ())

    def _unpacked(self, elements: list[list[Item]]) -> Labelled:
        """As in `user, password = "admin", "..."`."""
        at = _assigning(elements)
        left, *_, right = _split(elements[at], _table("="))[0]
        targets, values = [*elements[:at], left], [right, *elements[at + 1 :]]
        if _kinds(right) == ["("] and len(values) == 1 and isinstance(right[0], Brackets):
            values = right[0].elements
        labels = [_subject(target) for target in targets]
        if len(values) != len(labels):
            labels = [_indirect(_stronger(*labels))] * len(values)
        for items, label in [*zip(targets, repeat(None)), *zip(values, labels, strict=True)]:
            yield from self._value(items, label)

    def _elements(self, group: Brackets, outer: Label | None, callee: Sequence[str]) -> Labelled:
        elements = [_split(items, _BINDING) for items in group.elements if items]
        # As in `add_argument("--password", default=...)` and `{"name": "TOKEN", "value": ...}`.
        mentioned = next(filter(None, (_named(parts[-1]) for parts, _ in elements)), None)
        plain = [parts[0] for parts, signs in elements if not signs]
        positional = iter(self._positional(group, plain, outer, callee))
        keys = _of_keys(group, outer)
        for parts, signs in elements:
            label = next(positional) if not signs else _bound(parts, signs, outer, mentioned)
            yield from self._targets(parts[:-1])
            if signs and keys:
                yield from self._value(parts[0], keys)
            is_annotation = signs[-1:] == [":"] and group.kind != "{"
            yield from self._value(parts[-1], _indirect(label) if is_annotation else label)

    def _targets(self, parts: list[list[Item]]) -> Labelled:
        """What stands left of a binding's last sign. Only a lambda's default is a value there."""
        for before, part in pairwise([[], *parts]):
            is_default = _kinds(before)[-2:] == ["name"] * 2 and before[-2].text == "lambda"
            yield from self._value(part, _subject(before) if is_default else None)

    def _positional(
        self,
        group: Brackets,
        arguments: list[list[Item]],
        outer: Label | None,
        callee: Sequence[str],
    ) -> Iterator[Label | None]:
        name, count, looks_up = "".join(callee[-1:]), len(arguments), _looks_up(callee)
        inherited = outer if looks_up or _WRAPPERS.fullmatch(name) else _indirect(outer)
        # `text.encode("utf-8")` takes no secret, as `jwt.encode(claims, ...)` does.
        takes_none = name in _NO_VALUES and min(count, len(callee)) < 2
        for position, (before, items) in enumerate(pairwise([[], *arguments])):
            is_name = looks_up and _named(items)
            is_key = (looks_up, position) == (True, 0) or (is_name and position < count - 1)
            if takes_none or is_key:
                yield None
                continue
            paired = _after(before, items, is_call=bool(callee), looks_up=looks_up)
            if callee:
                own = argument_label(list(callee), position, count, self._parameters)
                yield paired if is_name else _stronger(paired, own, inherited)
            else:
                yield _in_a_collection(group, position, count, outer, paired)

    def _value(self, items: list[Item], label: Label | None) -> Labelled:
        operands, signs = _split(items, _JOINING)
        for at, operand in enumerate(operands):
            before, after = signs[at - 1] if at else "", "".join(signs[at : at + 1])
            own = None if before in ("if", "for") else label
            if before in _COMPARING:
                own = _compared(operands[at - 1] or operands[max(at - 2, 0)], before)
            elif after in _COMPARING:
                own = _compared(operands[at + 1], after) if after != "in" else None
            yield from self._operand(operand, own)

    def _operand(self, items: list[Item], label: Label | None) -> Labelled:
        is_part = "+" in _kinds(items) and "name" in _kinds(items)
        for at, item in enumerate(items):
            if isinstance(item, Brackets):
                yield from self._brackets(item, items, at, label)
            elif label and (item.kind == "string" or len(items) == 1):
                yield item, replace(label, direct=False) if is_part else label
            elif item.kind == "string" and _GLUED_OPTION.fullmatch(item.text):
                yield item, Label("-p", weak=True, direct=False)
            if item.kind == "string" and len(items) > 1:
                label = label or left_open(item.text)

    def _brackets(self, it: Brackets, items: list[Item], at: int, label: Label | None) -> Labelled:
        applies = at > 0 and (items[at - 1].kind in ("name", "string", "(", "["))
        callee = _callee(items, at) if applies and it.kind == "(" else []
        return self._elements(it, None if applies and not callee else label, callee)


def _of_keys(group: Brackets, outer: Label | None) -> Label | None:
    if group.kind == "{" and outer and not outer.weak:
        return Label(outer.name, weak=True, direct=False)
    return None


def _in_a_collection(
    group: Brackets, position: int, count: int, outer: Label | None, paired: Label | None
) -> Label | None:
    if outer and count == 2 and group.kind == "(" and _is_login(outer):
        return Label(outer.name, weak=not position, direct=bool(position))
    return _stronger(paired, outer if count == 1 else _indirect(outer))


def _assigning(elements: list[list[Item]]) -> int:
    """The place of the first element with an `=`, or 0."""
    return next((at for at, items in enumerate(elements) if "=" in _kinds(items)), 0)


def _looks_up(callee: Sequence[str]) -> bool:
    return bool(callee) and bool(_LOOKUPS.fullmatch(callee[-1]) or callee[0] == "env")


def _kinds(items: list[Item]) -> list[str]:
    return [item.kind for item in items]


def _split(items: list[Item], at: frozenset[str]) -> tuple[list[list[Item]], list[str]]:
    """The stretches between some signs or keywords, and those."""
    parts: list[list[Item]] = [[]]
    signs = []
    for item in items:
        if item.text in at and item.kind != "string":
            signs.append(item.text)
            parts.append([])
        else:
            parts[-1].append(item)
    return parts, signs


def _bound(
    parts: list[list[Item]], signs: list[str], outer: Label | None, mentioned: Label | None
) -> Label | None:
    """The label of the value in `name = value`, `name: type = value` or `key: value`."""
    targets = [
        part
        for part, sign in zip(parts, signs, strict=False)
        if part and (sign != ":" or part[0].kind != "name" or part[0].text not in _BLOCKS)
    ]
    own = _stronger(*map(_subject, targets))
    key = targets[0][-1].text if targets else "value"
    if key in _VALUE_KEYS:
        return _stronger(own, outer, mentioned)
    in_dict = signs[0] == ":" and key.lower() not in _OTHER_KEYS
    return _stronger(own, _indirect(outer) if in_dict else None)


def _subject(items: list[Item]) -> Label | None:
    """What an expression calls its value: `user.password`, `form["password"].strip()`."""
    for at in range(len(items) - 1, -1, -1):
        item = items[at]
        if isinstance(item, Brackets):
            if label := _subject(item.elements[0]):
                return label
        elif item.kind != "." and item.text not in _SAME_VALUE:
            return label_for(item.text)
    return None


def _named(items: list[Item]) -> Label | None:
    """The label of a string that is a secret's name, such as `"DB_PASSWORD"`."""
    is_name = _kinds(items) == ["string"] and re.fullmatch(r"[-#]*[^\W\d][\w.:/-]*", items[0].text)
    return label_for(items[0].text) if is_name else None


def _after(before: list[Item], items: list[Item], *, is_call: bool, looks_up: bool) -> Label | None:
    """The label that an argument gets from the one before: `("PASSWORD", ...)`, `(token, ...)`."""
    if _kinds(before) == ["string"] and before[0].text in ("-p", "-P", "-u"):
        return Label(before[0].text, weak=True, direct=False)
    if _kinds(before) == ["string"] and _kinds(items) in (["("], ["["]):  # a query's parameters
        asked = left_open(before[0].text.replace("?", "%s"))
        return asked and replace(asked, weak=True)
    if label := _named(before):
        is_option = looks_up or before[0].text.startswith("-")
        return label if is_option else _paired(label, items, is_call=is_call)
    label = _subject(before) if is_call and _kinds(before) != ["string"] else None
    return label and Label(label.name, weak=True, direct=False)


def _paired(label: Label, items: list[Item], *, is_call: bool) -> Label:
    is_set = is_call and not _named(items)
    return replace(label, weak=label.weak or not is_set, direct=False)


def _compared(other: list[Item], sign: str) -> Label | None:
    """In `"x" in token` and `word == "password"` the literal is not the secret."""
    label = None if _kinds(other) == ["string"] else _subject(other)
    return _indirect(label) if sign == "in" else label


def _callee(items: list[Item], at: int) -> list[str]:
    """The last two names before a call's bracket. An expression in place of one is empty."""
    name = items[at - 1].text
    is_method = at > 2 and items[at - 2].kind == "."
    return (
        [items[at - 3].text if items[at - 3].kind == "name" else "", name] if is_method else [name]
    )


def _is_login(label: Label) -> bool:
    return bool(re.search(r"(?i)auth|login|cred", label.name))


def _indirect(label: Label | None) -> Label | None:
    return label and replace(label, direct=False)


def _stronger(*labels: Label | None) -> Label | None:
    return min(filter(None, labels), key=lambda it: (it.weak, not it.direct), default=None)
