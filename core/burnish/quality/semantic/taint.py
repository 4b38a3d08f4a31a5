"""Where a value comes from, and whether anything cleaned or checked it on the way.

The flow is followed backwards, within one function. A call to unknown code ends it: what comes out
is of unknown trust.
"""

import ast
from collections.abc import Iterable
from enum import IntEnum

from burnish.quality.semantic.bindings import Binding
from burnish.quality.semantic.calls import Call, call_at
from burnish.quality.semantic.changes import changes_of
from burnish.quality.semantic.guards import checked_values, key_of
from burnish.quality.semantic.names import name_of, symbol_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import COLLECTIONS, label_of, path_of
from burnish.quality.semantic.types import annotated_type, type_of
from burnish.quality.semantic.words import members, mentions, table


class Trust(IntEnum):
    """From the most trusted to the least."""

    FIXED = 0
    OWN = 1  # The program's settings and attributes, and whatever was cleaned.
    UNKNOWN = 2
    CALLER = 3
    OUTSIDE = 4  # A web request or a socket.


_REQUESTS = table("request req flask.request bottle.request quart.request self.request")
_REQUEST_DATA = table(
    "args form values json data files cookies headers GET POST FILES COOKIES META body "
    "query_params path_params query params match_info get_json get_data query_string referrer "
    "stream forms"
)
_ROUTES = table("route get post put patch delete websocket api_route")
_RECEIVERS = table("recv recvfrom get_argument get_query_argument get_body_argument")
_HARMLESS = table("int float bool len round abs range uuid.UUID ipaddress.ip_address")
_CLEANING = table(
    "escape quote sanitize sanitise sanitized clean safe secure validate validated slugify "
    "basename urlencode hexdigest hex isoformat strftime identifier ident literal"
)
_CARRYING = (
    table("str bytes repr list tuple set dict sorted reversed enumerate zip map next iter format")
    | members("os.path", "join abspath normpath realpath expanduser")
    | members("urllib.parse", "unquote unquote_plus urljoin urlparse urlsplit parse_qs")
    | members("base64", "b64decode urlsafe_b64decode")
    | table("json.loads pathlib.Path pathlib.PurePath urllib.request.Request textwrap.dedent")
)
_LOOKUPS = table("get pop getlist")
_TEXT_METHODS = table(
    "strip lstrip rstrip lower upper title capitalize casefold replace format join split rsplit "
    "splitlines partition encode decode read readline items keys values copy resolve absolute "
    "joinpath with_suffix expanduser removeprefix removesuffix json get_json get_data form body"
)


def trust_of(scope: Scope, node: ast.AST | None, danger: str = "") -> Trust:
    """How far a value can be trusted, given the checks that guard against a `danger`.

    The dangers are path, url and text. With none, no check counts.
    """
    if node is None or isinstance(node, ast.Constant):
        return Trust.FIXED
    return scope.ask(_trust, (node, danger), Trust.OWN)


def _worst(scope: Scope, nodes: Iterable[ast.AST | None], danger: str) -> Trust:
    return max((trust_of(scope, node, danger) for node in nodes), default=Trust.FIXED)


def _trust(scope: Scope, question: tuple[ast.AST, str]) -> Trust:
    node, danger = question
    if danger and key_of(scope, node) in checked_values(scope, danger):
        return Trust.OWN
    match node:
        case ast.Name():
            return _variable(scope, node, danger)
        case ast.Attribute():
            return _attribute(scope, node, danger)
        case ast.Call() if call := call_at(scope, node):
            return _result(scope, call, danger)
        case ast.BinOp(op=ast.Mult()):
            return min(trust_of(scope, node.left, danger), trust_of(scope, node.right, danger))
        case ast.Lambda():
            return Trust.UNKNOWN
    return _worst(scope, _ingredients(node), danger)


def _ingredients(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BinOp():
            terms = []
            while isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Mult):
                terms.append(node.right)
                node = node.left
            return [*terms, node] if isinstance(node, ast.expr) else terms
        case ast.IfExp():
            return [node.body, node.orelse]
        case ast.JoinedStr() | ast.BoolOp() | ast.Dict():
            return node.values
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return [node.elt]
        case ast.DictComp():
            # In `{**row for row in rows}` there is only a key.
            return [node.value or node.key]
    if isinstance(node, COLLECTIONS):
        return node.elts
    value = getattr(node, "value", None)
    return [value] if isinstance(value, ast.expr) else []


def _variable(scope: Scope, node: ast.Name, danger: str) -> Trust:
    home, bindings = scope.definitions(node)
    if not bindings:
        symbol = scope.facts.symbol(node.id)
        if symbol is None:
            return Trust.OWN if node.id.isupper() or node.id == "__file__" else Trust.UNKNOWN
        return Trust.FIXED if symbol.fixed else Trust.OWN
    trust = max(_bound(home, binding, danger) for binding in bindings)
    changes = scope.tree.get(changes_of).get(node.id, [])[:16]
    added = [v for c in changes if c.how not in {"rebind", "augment"} for v in c.values]
    return max(trust, _worst(scope, added, danger))


def _bound(scope: Scope, binding: Binding, danger: str) -> Trust:
    if binding.kind == "parameter":
        return _parameter(scope, binding)
    if binding.value is None:
        return Trust.OWN
    return trust_of(scope, binding.value, danger)


def _parameter(scope: Scope, binding: Binding) -> Trust:
    annotation = binding.annotation
    if binding.name in {"self", "cls"} or annotated_type(annotation) in {"int", "float", "bool"}:
        return Trust.OWN
    if isinstance(annotation, ast.Subscript) and label_of(annotation.value) == "Literal":
        return Trust.OWN
    routes = scope.get(routes_of)
    if label_of(binding.value) == "Depends" or f":{binding.name}>" in routes.replace("path:", ""):
        return Trust.OWN
    return Trust.OUTSIDE if routes else Trust.CALLER


def routes_of(scope: Scope) -> str:
    """The URL patterns that a function's decorators serve, or ""."""
    decorators = scope.function.decorator_list if scope.function else []
    calls = [d for d in decorators if isinstance(d, ast.Call) and label_of(d) in _ROUTES and d.args]
    patterns = [text_of(scope, call.args[0]) for call in calls]
    return " ".join(pattern for pattern in patterns if pattern.startswith("/"))


def is_handler(scope: Scope) -> bool:
    """Whether a function answers web requests."""
    parameters = scope.function.args.args if scope.function else []
    return bool(scope.get(routes_of)) or [p.arg for p in parameters[:1]] == ["request"]


def _attribute(scope: Scope, node: ast.Attribute, danger: str) -> Trust:
    owner = path_of(node.value)
    if node.attr in _REQUEST_DATA and name_of(scope, node.value) == "flask.request":
        return Trust.OUTSIDE
    if owner in _REQUESTS and not _is_client_side(scope, node.value):
        return Trust.OUTSIDE if node.attr in _REQUEST_DATA else Trust.OWN
    if owner == "self" and scope.name.startswith("do_") and node.attr in {"path", "headers"}:
        return Trust.OUTSIDE
    if symbol := symbol_of(scope, node):
        return Trust.FIXED if symbol.fixed else Trust.OWN
    if node.attr in {"name", "stem", "suffix"} and type_of(scope, node.value) == "path":
        return Trust.OWN
    return max(Trust.OWN, trust_of(scope, node.value, danger))


def _is_client_side(scope: Scope, request: ast.expr) -> bool:
    """Whether a `request` is one that this function builds, to send."""
    return isinstance(scope.follow(request), ast.Call)


def _result(scope: Scope, call: Call, danger: str) -> Trust:
    if call.name in _HARMLESS or mentions(call.method, _CLEANING):
        return Trust.OWN
    if call.name == "input":
        return Trust.CALLER
    if call.method in _RECEIVERS:
        return Trust.OUTSIDE
    if call.name in _CARRYING:
        cleaned = call.name == "map" and mentions(label_of(call.argument(0)), _CLEANING)
        return Trust.OWN if cleaned else _worst(scope, call.args, danger)
    return _method_result(scope, call, danger)


def _method_result(scope: Scope, call: Call, danger: str) -> Trust:
    """The result of a call that is known, if at all, only by the last part of its name."""
    if call.receiver and call.method in _LOOKUPS:
        return _worst(scope, [call.node.func, *call.args[1:]], danger)
    if call.method == "sub" or (call.method == "replace" and _strips(scope, call)):
        return Trust.OWN
    if call.receiver and call.method in _TEXT_METHODS:
        return _worst(scope, [call.node.func, *call.arguments], danger)
    if _worst(scope, [call.node.func if call.receiver else None, *call.arguments], "") <= Trust.OWN:
        return Trust.UNKNOWN if call.method.startswith(("fetch", "read", "load")) else Trust.OWN
    return Trust.UNKNOWN


def _strips(scope: Scope, call: Call) -> bool:
    """Whether a `replace` takes out the characters that end a line, a tag or a quoted name."""
    return text_of(scope, call.argument(0)) in {"\n", "\r", "<", ">", '"'}
