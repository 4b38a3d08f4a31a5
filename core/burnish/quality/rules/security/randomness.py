"""Secrets that can be predicted."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic.calls import Call, calls_in
from burnish.quality.semantic.names import constant_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.secrets import (
    SENSITIVE,
    about_authentication,
    secret_kind,
)
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import members, mentions, table

RANDOM = Rule(
    "predictable-token",
    "security",
    "high",
    338,
    codes=("S311", "B311"),
    what="secret drawn from a predictable source",
    why="`random` and the clock can be predicted from earlier values. Use `secrets`.",
    bad='import random\n\n\ndef new_token():\n    return f"{random.getrandbits(128):x}"\n',
    good="import secrets\n\n\ndef new_token():\n    return secrets.token_hex(16)\n",
    in_tests=False,
)
_DRAWS = members(
    "random random.Random()",
    "random randint randrange choice choices sample getrandbits randbytes uniform gauss "
    "normalvariate",
)
_CODES = table(
    "reset verification session api auth invite recovery confirmation activation login access "
    "encryption"
)
_MIN_RANGE = 999
_KINDS = table("code id key link")
# Among these, a token is a piece of text.
_LANGUAGE_MODELLING = table("logits probs probabilities vocab vocabulary temperature tokenizer")


def _names_a_secret(label: str) -> bool:
    return mentions(label, SENSITIVE) or (mentions(label, _CODES) and mentions(label, _KINDS))


@on_call(RANDOM, _DRAWS, "uuid.uuid1")
def _drawn(scope: Scope, call: Call) -> Flags:
    statement = scope.tree.statement(call.node)
    if _is_no_secret(scope, call, statement):
        return
    targets = getattr(statement, "targets", [getattr(statement, "target", None)])
    if any(map(_names_a_secret, [scope.name, scope.owner, *map(label_of, targets)])):
        sure = _is_surely_secret(scope, call, [scope.name, *map(label_of, targets)])
        yield Flag(
            call.node, f"`{call.name}` is predictable; use `secrets`.", None if sure else "low"
        )
    elif _makes_much(scope, call) and any(
        _is_kept_for_a_visitor(scope, it) for it in _statements_using(scope, statement)
    ):
        yield Flag(
            call.node, f"`{call.name}` is predictable, and this goes into a session.", "medium"
        )
    elif call.method in {"choice", "choices"} and any(
        c.method == "join" for c in calls_in(scope, statement)
    ):
        yield Flag(call.node, "Anyone who sees some of these strings can predict the next.", "low")


def _is_no_secret(scope: Scope, call: Call, statement: ast.AST) -> bool:
    if isinstance(statement, ast.If | ast.While) or "sleep" in scope.tree.lines[call.node.lineno]:
        return True
    return any(mentions(name, _LANGUAGE_MODELLING) for name in scope.bindings.local)


def _is_surely_secret(scope: Scope, call: Call, labels: list[str]) -> bool:
    is_about_secrets = _names_a_secret(scope.name) or scope.get(about_authentication)
    return is_about_secrets and _makes_much(scope, call) and not _is_public(labels)


def _makes_much(scope: Scope, call: Call) -> bool:
    """To pick one of some keys, or a small number, makes no secret."""
    if call.method == "choice":
        statement = scope.tree.statement(call.node)
        return isinstance(statement, ast.AugAssign) or bool(
            scope.tree.find(statement, ast.comprehension)
        )
    bound = (
        constant_of(scope, call.args[-1]) if call.method.startswith("rand") and call.args else None
    )
    return call.method == "randbytes" or not isinstance(bound, int) or not 0 < bound < _MIN_RANGE


def _is_public(labels: list[str]) -> bool:
    """A salt or a nonce must differ each time, but is no secret."""
    return any(mentions(label, table("salt nonce")) for label in labels)


def _statements_using(scope: Scope, statement: ast.AST) -> list[ast.AST]:
    """A statement, and those that read the variable which it assigns."""
    name = getattr(getattr(statement, "targets", [None])[0], "id", "")
    reads = (
        it for it in scope.bindings.reads.get(name, [])[:16] if scope.tree.field(it) != "slice"
    )
    return [statement, *map(scope.tree.statement, reads)]


def _is_kept_for_a_visitor(scope: Scope, statement: ast.AST) -> bool:
    match statement:
        case ast.Assign([ast.Subscript(holder), *_]):
            return label_of(holder).lower().endswith(("session", "sessions"))
        case ast.Expr(ast.Call(ast.Attribute(attr="set_cookie"), [name, *_])):
            return mentions(text_of(scope, name), _CODES | SENSITIVE)
    return False


@on_node(RANDOM, ast.Assign, ast.Return)
def _from_clock(scope: Scope, node: ast.Assign | ast.Return) -> Flags:
    label = label_of(node.targets[0]) if isinstance(node, ast.Assign) else scope.name
    if not node.value or not (secret_kind(label) or label.endswith("session_id")):
        return
    parts = [scope.follow(name) for name in scope.tree.find(node.value, ast.Name)[:8]]
    called = {call.name for part in [node.value, *parts] for call in calls_in(scope, part)}
    is_keyed = any(name.startswith(("secrets", "hmac", "jwt", "os.", "uuid")) for name in called)
    is_made = (
        any(name.startswith("hashlib") for name in called) or type_of(scope, node.value) == "str"
    )
    if called & {"time.time", "time.time_ns", "datetime.datetime.now"} and is_made and not is_keyed:
        yield Flag(node, "A secret made from the clock can be guessed.", "low")
