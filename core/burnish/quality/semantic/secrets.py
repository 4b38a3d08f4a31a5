"""Which values are secrets, going by what the code calls them."""

import ast
from functools import lru_cache
from itertools import pairwise

from burnish.quality.semantic.calls import call_at, methods_called
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.templates import template_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import table, words_of

PASSWORDS = table("password passwd pwd pw passphrase passcode")
SENSITIVE = PASSWORDS | table("token secret signature sign otp nonce salt csrf pin credential")
_SECRETS = PASSWORDS | table("secret apikey credentials credential cvv ssn otp authorization")
_KEY_KINDS = table(
    "api secret private access signing encryption auth license aws hmac master aes jwt stripe"
)
_TOKEN_KINDS = table(
    "api access auth refresh session bearer reset csrf secret jwt oauth admin bot slack github "
    "verification invite webhook service"
)
_PAIRS = frozenset({("card", "number"), ("credit", "card"), ("db", "pass"), ("smtp", "pass")})
_TRAILING = table("value text bytes str string plain plaintext raw input b64 hex")
_NOT_THE_VALUE = table("has is use show hide min max no masked redacted hashed need needs ask")
_PASSING = table("encode decode strip lower upper str repr bytes format dumps")


@lru_cache(maxsize=4096)
def secret_kind(label: str) -> str:
    """One of password, secret and token (which may be a parser's), or "" for no secret."""
    words = list(words_of(label)) if len(label) < 60 and " " not in label else []
    while words and (words[-1] in _TRAILING or words[-1].isdigit()):
        words.pop()
    if not words or words[0] in _NOT_THE_VALUE:
        return ""
    last = words[-1]
    if last in _SECRETS:
        return "password" if last in PASSWORDS else "secret"
    if last == "token":
        return "secret" if _TOKEN_KINDS.intersection(words) else "token"
    is_key = last == "key" and _KEY_KINDS.intersection(words)
    return "secret" if is_key or _PAIRS.intersection(pairwise(words[-2:])) else ""


def secret_label(scope: Scope, node: ast.expr) -> str:
    """The name under which a value, or one that it plainly holds, is a secret; else ""."""
    return scope.ask(_secret_label, node, "")


def _secret_label(scope: Scope, node: ast.expr) -> str:
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        if secret_kind(label_of(node)) and not _is_derived(scope, node):
            return label_of(node)
    elif (call := call_at(scope, node)) and call.method in {"get", "getenv", "getpass"}:
        key = "password" if call.method == "getpass" else label_of(call.argument(0))
        return key if secret_kind(key) else ""
    return next(filter(None, (secret_label(scope, part) for part in _held(scope, node))), "")


def _is_derived(scope: Scope, node: ast.expr) -> bool:
    """Whether a variable with a secret's name was given a mask, a hash or a directory."""
    words = words_of(label_of(scope.follow(node)))
    return bool({"mask", "redact", "hash", "hashpw", "hexdigest", "getcwd"}.intersection(words))


def _held(scope: Scope, node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Name):
        origin = scope.follow(node)
        return [] if origin is node else [origin]
    if isinstance(node, ast.Dict):
        return node.values
    if isinstance(node, ast.Tuple | ast.List):
        return node.elts
    if (call := call_at(scope, node)) and call.method in _PASSING:
        return [*([call.receiver] if call.receiver else []), *call.arguments]
    if isinstance(node, ast.JoinedStr | ast.BinOp):
        return [
            placeholder
            for placeholder in template_of(scope, node).placeholders
            if placeholder is not node
        ]
    return []


_AUTHENTICATING = table(
    "auth authenticate authenticated authorize authorized authorization login verify password "
    "session credentials bearer reset csrf admin secret signature webhook api headers permission "
    "access"
)


def about_authentication(scope: Scope) -> bool:
    """Whether a function's names suggest that a `token` in it is a credential."""
    labels = {scope.name, scope.owner, *scope.bindings.local, *scope.get(methods_called)}
    labels.update(node.attr for node in scope.tree.all(ast.Attribute))
    return any(_AUTHENTICATING.intersection(words_of(label)) for label in labels)
