"""What a condition shows of the values that it tests. Presence, length and type show nothing."""

import ast
import re
from collections.abc import Iterator

from burnish.index.summary import Danger
from burnish.quality.semantic.calls import Call, call_at, methods_called
from burnish.quality.semantic.frameworks import REQUEST_DATA
from burnish.quality.semantic.names import text_of, texts_in
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint import characters, cleaning
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import mentions, table

# A value and the dangers that it is safe from, or a value and a call that may have checked it.
Shown = Iterator[tuple[ast.expr, int | Call]]

_SHAPES = table("isalnum isalpha isdigit isdecimal isnumeric isidentifier issubset")
_CONTAINING = table("is_relative_to relative_to commonpath commonprefix")
_NORMALISING = table("realpath abspath normpath resolve")
_HOSTS = table("netloc hostname host")
_RANGES = table("is_private is_global")
_SAME_TEXT = table("lower upper casefold strip str")
_ENDS_THE_HOST = re.compile(r"(?:\w+://[^/]+)?/(?<!^/)|/[^/]")
_EQUAL = {True: ast.Eq, False: ast.NotEq}
_MAX_DEPTH = 8
_MAX_PARTS = 64


def shown_by(scope: Scope, test: ast.expr, outcome: bool, depth: int = 0) -> Shown:
    """What is known where a condition came out so."""
    match scope.follow(test) if depth < _MAX_DEPTH else None:
        case ast.UnaryOp(ast.Not(), operand):
            yield from shown_by(scope, operand, not outcome, depth + 1)
        case ast.NamedExpr(value=value) | ast.Await(value):
            yield from shown_by(scope, value, outcome, depth + 1)
        case ast.BoolOp(operation, values):
            yield from _combined(scope, values, outcome, isinstance(operation, ast.And), depth + 1)
        case ast.Compare(left, [ast.Is() | ast.IsNot() as is_], [ast.Constant(None)]):
            yield from shown_by(scope, left, outcome == isinstance(is_, ast.IsNot), depth + 1)
        case ast.Compare(left, [ast.In() | ast.NotIn() as within], [right]):
            yield from _membership(scope, left, right, outcome == isinstance(within, ast.In))
        case ast.Compare(left, [equal], [right]) if isinstance(equal, _EQUAL[outcome]):
            yield from _equal(scope, left, right)
        case ast.Attribute(attr=name) as part if name in _RANGES or (
            name in _HOSTS and not outcome
        ):
            yield from _sources(scope, part, Danger.HOST)
        case ast.Call() as node if call := call_at(scope, node):
            yield from shown_by_call(scope, call, outcome)


def shown_by_call(scope: Scope, call: Call, outcome: bool) -> Shown:
    """What is known where a call was true or false. One that did not raise counts as true."""
    if call.method in {"match", "fullmatch", "search"} and call.args:
        yield from _matched(scope, call, outcome)
    elif call.name in {"any", "all"} and call.args:
        yield from _each(scope, call.args[0], outcome) if outcome == (call.name == "all") else ()
    elif outcome != mentions(call.method, cleaning.REFUSING):
        yield from _passed(scope, call)


def _passed(scope: Scope, call: Call) -> Shown:
    if call.receiver and call.method in {"startswith", "endswith"}:
        yield from _bounded(scope, call, call.receiver)
    elif call.receiver and call.method in _SHAPES:
        yield from _alike(scope, call.receiver)
    elif call.method in _CONTAINING:
        yield from _sources(scope, call.receiver or call.node, Danger.PATH)
    elif cleaning.may_refuse(call.method) in (Danger.PATH, Danger.HOST):
        yield from ((node, call) for it in call.arguments for node, _ in _sources(scope, it, 0))
    else:
        yield from ((argument, call) for argument in call.arguments)


def checks_a_path(scope: Scope) -> bool:
    """Whether a function confines some path, by a condition or by a call that would raise."""
    tree = scope.tree
    tests = [
        it for it in tree.nodes if isinstance(it, ast.expr) and tree.field(it) in {"test", "ifs"}
    ]
    tests += [it.value for it in tree.all(ast.Expr)]
    each = (shown_by(scope, test, outcome) for test in tests for outcome in (True, False))
    named = (it for shown in each for _, it in shown)
    return any(
        (it if isinstance(it, int) else cleaning.may_refuse(it.method)) & Danger.PATH
        for it in named
    )


def _combined(
    scope: Scope, parts: list[ast.expr], outcome: bool, is_and: bool, depth: int
) -> Shown:
    each = [list(shown_by(scope, part, outcome, depth)) for part in parts[:_MAX_PARTS]]
    if outcome == is_and:
        yield from (shown for part in each for shown in part)
        yield from _refused_together(scope, parts, outcome)
        return
    # One of them decided. In `if name and not valid(name)`, the other leaves nothing to fear.
    telling = [part for part, node in zip(each, parts, strict=False) if not _is_presence(node)]
    for subject, dangers in telling[0] if telling else ():
        text = scope.tree.text(subject)
        if all(
            any((scope.tree.text(a), b) == (text, dangers) for a, b in it) for it in telling[1:]
        ):
            yield subject, dangers


def _is_presence(test: ast.expr) -> bool:
    match test:
        case ast.Name() | ast.UnaryOp(ast.Not(), ast.Name()):
            return True
        case ast.Compare(ast.Name(), [ast.Is() | ast.IsNot()]):
            return True
    return False


def _refused_together(scope: Scope, parts: list[ast.expr], outcome: bool) -> Shown:
    """A shell has several dangerous characters, so no one test is enough."""
    tests = [it for it in parts if isinstance(it, ast.Compare)]
    absent = [it for it in tests if isinstance(it.ops[0], ast.NotIn if outcome else ast.In)]
    if absent and characters.refusing([text_of(scope, it.left) for it in absent]) & Danger.SHELL:
        yield absent[0].comparators[0], Danger.SHELL


def _membership(scope: Scope, left: ast.expr, right: ast.expr, is_in: bool) -> Shown:
    if text := text_of(scope, left):
        if is_in:
            return
        if (
            isinstance(right, ast.Subscript)
            and text in "'\""
            and isinstance(right.slice, ast.Slice)
        ):
            yield right.value, Danger.CODE  # With no quote inside, it can only be a string literal.
        yield from _alike(scope, right, characters.refusing([text]))
    elif is_in and label_of(right) == "parents":
        yield from _sources(scope, right, Danger.PATH)
    elif is_in and label_of(left) in _HOSTS:
        yield from _sources(scope, left, Danger.HOST)
    elif is_in and not _is_open_list(scope, right, left):
        yield from _alike(scope, left)


def _is_open_list(scope: Scope, choices: ast.expr, item: ast.expr) -> bool:
    """Whether a request or a caller can put an item of their own among some choices."""
    written = scope.follow(choices)
    is_request = any(it.id == "request" for it in scope.tree.find(written, ast.Name)[:1])
    if isinstance(item, ast.Name) and item.id in map(label_of, scope.tree.find(written, ast.Name)):
        return True
    is_data = any(it.attr in REQUEST_DATA for it in scope.tree.find(written, ast.Attribute))
    return (is_request and is_data) or any(map(scope.parameter, getattr(written, "elts", ())))


def _equal(scope: Scope, left: ast.expr, right: ast.expr) -> Shown:
    for side, other in ((left, right), (right, left)):
        label = label_of(scope.follow(side))
        if label in _HOSTS:
            yield from _sources(scope, side, Danger.HOST)
        elif label in _CONTAINING | _NORMALISING | {"basename", "parent", "dirname"}:
            yield from _sources(scope, side, Danger.PATH)
        elif isinstance(other, ast.Constant) or label_of(other).isupper():
            yield from _alike(scope, side)


def pattern_of(scope: Scope, call: Call) -> str:
    """That of a call to `re`, or to a compiled pattern. "" if it is not in this file."""
    return "".join(texts_in(scope, call.argument(0) if _is_of_re(call) else call.receiver)[:1])


def _is_of_re(call: Call) -> bool:
    return call.name == f"re.{call.method}"


def _matched(scope: Scope, call: Call, outcome: bool) -> Shown:
    pattern, subject = pattern_of(scope, call), call.argument(int(_is_of_re(call)), "string")
    if subject is None:
        return
    if outcome and (not pattern or call.method == "fullmatch" or pattern.endswith(("$", "\\Z"))):
        yield from _alike(scope, subject, characters.only_matches(pattern))
    elif not outcome and call.method == "search":
        yield from _alike(scope, subject, characters.without_matches(pattern or r"\W"))


def _each(scope: Scope, tests: ast.expr, outcome: bool) -> Shown:
    """`any(c in name for c in ";|&")` was false, or `all(c in LETTERS for c in name)` true."""
    if not isinstance(tests, ast.GeneratorExp | ast.ListComp):
        return
    source, test = tests.generators[0].iter, tests.elt
    if isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.NotIn if outcome else ast.In):
        texts = [*text_of(scope, source)] or texts_in(scope, source)
        yield test.comparators[0], characters.refusing(texts)
    elif next(shown_by(scope, test, outcome, _MAX_DEPTH - 2), None):
        yield source, Danger.EVERY


def _bounded(scope: Scope, call: Call, subject: ast.expr) -> Shown:
    """A prefix confines only a path without `..`, and an address only if it ends the host."""
    if label_of(subject) in _HOSTS:
        yield from _sources(scope, subject, Danger.HOST)
    if call.method == "endswith":
        return
    if _NORMALISING & scope.get(methods_called):
        yield from _sources(scope, subject, Danger.PATH)
    texts = texts_in(scope, call.argument(0))
    is_local = texts == ("/",) and scope.get(_mentions_two_slashes)
    if is_local or all(map(_ENDS_THE_HOST.match, texts)):
        yield subject, Danger.HOST


def _mentions_two_slashes(scope: Scope) -> bool:
    return any(it.value == "//" for it in scope.tree.all(ast.Constant))


def _alike(scope: Scope, node: ast.expr, dangers: int = Danger.EVERY) -> Shown:
    """The value, and what differs from it only in case or spacing."""
    yield node, dangers
    call = call_at(scope, node)
    if call and call.method in _SAME_TEXT and (inner := call.receiver or call.argument(0)):
        yield inner, dangers


def _sources(scope: Scope, start: ast.expr, dangers: int) -> Shown:
    """The value and all that it was made from: to test `urlparse(url).hostname` checks `url`."""
    work: list[ast.AST] = [start]
    for node in work:
        if isinstance(node, ast.expr):
            yield node, dangers
        if len(work) < _MAX_PARTS:
            work += _made_from(scope, node)


def _made_from(scope: Scope, node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Name):
        return [binding.value for binding in scope.bindings.reaching(node) if binding.value]
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        return [] if isinstance(node.slice.value, str) else [node.value]
    if isinstance(node, ast.Call) and label_of(node) == "get":
        return []
    return [child for child in ast.iter_child_nodes(node) if child in scope.tree.position]
