"""Secrets in source, in logs and in comparisons; errors and asserts that give access away."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call, on_node, on_scope
from burnish.quality.semantic.calls import Call, calls_in
from burnish.quality.semantic.conditions import handler_around
from burnish.quality.semantic.effects import LOG_LEVELS, is_logging
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.scope import UNKNOWN, Scope
from burnish.quality.semantic.secrets import about_authentication, secret_kind, secret_label
from burnish.quality.semantic.taint.sources import is_handler
from burnish.quality.semantic.tree import Tree, label_of
from burnish.quality.semantic.words import mentions, table, words_of
from burnish.quality.syntax.source import Source
from burnish.secrets.detector import find_secrets
from burnish.secrets.secret import Label

HARDCODED = Rule(
    "hardcoded-secret",
    "security",
    "high",
    798,
    in_tests=False,
    codes=("S105", "S106", "S107", "B105", "B106", "B107"),
    what="credential in source",
    why="Everyone who can read the code or its history has it. Read it from the environment.",
    bad='DB_PASSWORD = "tr0ub4dor-and-3"\n',  # burnish: ignore[hardcoded-secret] An example.
    good='import os\n\nDB_PASSWORD = os.environ["DB_PASSWORD"]\n',
)
_NO_SECRET = re.compile(r".*[{<\s]|[*x.]+$|[/$%]|https?:|X-|.*\.(pem|key|json|txt)$|pass(word)?$")
_SAMPLE = re.compile(
    r"(?i)\bexample\b[ :,]|\be\.g\.|@(?:localhost|127\.0\.0\.1)\b|(?:password|changeme)@"
)
_NAME_OF_WORDS = re.compile(r"[a-z]+\d{0,2}(?:[:_.][a-z]+\d{0,2}){2,}|[a-z]+(?::[\w-]+)+")
_PLACEHOLDERS = table("password secret changeme example dummy development")
_NOT_SECRET = table(
    "hash hashes digest fingerprint public publishable site captcha recaptcha hcaptcha test"
)


@on_scope(HARDCODED)
def _hardcoded(scope: Scope) -> Flags:
    tree = scope.tree
    strings = [
        node
        for node in tree.all(ast.Constant)
        if isinstance(node.value, str | bytes) and node.value[3:]
        # A docstring's secret is an example.
        if not isinstance(tree.parent(node), ast.Expr)
    ]
    if not strings:
        return
    strings.sort(key=_start)
    for place, value, label in _certain_secrets(tree):
        node = strings[bisect_right(strings, place, key=_start) - 1]
        if not _start(node) <= place < (node.end_lineno or 0, node.end_col_offset or 0):
            continue
        if (
            flag := _in_a_text(node, value)
            if label is None
            else _labelled(tree, node, value, label)
        ):
            yield flag


def _in_a_text(node: ast.Constant, value: str) -> Flag | None:
    if re.fullmatch(r"(?i)pass(word)?|[*x.]+|.*[{<$%].*", value):
        return None
    is_sample = _SAMPLE.search(str(node.value)[:2000])
    return Flag(node, "This text holds a credential.", "low" if is_sample else None)


def _labelled(tree: Tree, node: ast.Constant, value: str, label: Label) -> Flag | None:
    if _NO_SECRET.match(value) or set(words_of(value)) <= set(words_of(label.name)):
        return None
    is_sure = (
        _looks_random(value) and not mentions(label.name, _NOT_SECRET) and not _is_part(tree, node)
    )
    return Flag(node, f"`{label.name}` is written in the source.", "high" if is_sure else "low")


def _is_part(tree: Tree, node: ast.Constant) -> bool:
    """Of a longer text, or of a list of values that a setting is tested against."""
    holder = tree.parent(node)
    is_listed = isinstance(holder, ast.List | ast.Tuple | ast.Set)
    return isinstance(holder, ast.JoinedStr) or bool(
        holder and is_listed and tree.field(holder) == "comparators"
    )


def _looks_random(value: str) -> bool:
    if _NAME_OF_WORDS.fullmatch(value):
        return False
    return (
        bool(value[5:])
        and not mentions(value, _PLACEHOLDERS)
        and any(map(str.isdigit, value))
        and any(map(str.isalpha, value))
    )


def _start(node: ast.Constant) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _certain_secrets(tree: Tree) -> Iterator[tuple[tuple[int, int], str, Label | None]]:
    """Each with its place, as the tree counts it."""
    numbers, source = list(tree.lines), Source("\n".join(tree.lines.values()))
    for secret in find_secrets(source.text):
        if secret.certain:
            row, column = source.position(secret.start)
            byte = len(source.lines[row - 1][: column - 1].encode(errors="replace"))
            yield (numbers[row - 1], byte), source.text[secret.start : secret.end], secret.label


EXPOSED = Rule(
    "secret-exposed",
    "security",
    "medium",
    532,
    what="secret written to a log",
    why="Logs are copied, kept and read by many. Leave the secret out, or mask it.",
    bad="""\
def note(logger, user, password):
    logger.info("Login by %s with %s", user, password)
""",
    good='def note(logger, user):\n    logger.info("Login by %s", user)\n',
)


def _secret_among(scope: Scope, nodes: list[ast.expr]) -> str:
    for label in filter(None, (secret_label(scope, node) for node in nodes)):
        if secret_kind(label) != "token" or scope.get(about_authentication):
            return label
    return ""


@on_call(EXPOSED, any_receiver(LOG_LEVELS), "print")
def _logged(scope: Scope, call: Call) -> Flags:
    if (call.name == "print" or is_logging(call)) and (
        label := _secret_among(scope, call.arguments)
    ):
        yield Flag(call.node, f"`{label}` is written out.", "low" if call.name == "print" else None)


@on_node(EXPOSED, ast.Raise)
def _raised(scope: Scope, node: ast.Raise) -> Flags:
    if isinstance(node.exc, ast.Call) and (label := _secret_among(scope, node.exc.args)):
        yield Flag(node, f"`{label}` goes wherever this error is shown or logged.", "low")


COMPARED = Rule(
    "secret-compared",
    "security",
    "medium",
    208,
    in_tests=False,
    what="secret compared with `==`",
    why="The comparison stops at the first difference, so its time tells how much was right. Use "
    "`hmac.compare_digest`.",
    bad="def allowed(given, api_key):\n    return given == api_key\n",
    good="""\
import hmac


def allowed(given, api_key):
    return hmac.compare_digest(given, api_key)
""",
)
_RETYPED = table("confirm confirmation repeat again new old")


@on_node(COMPARED, ast.Compare)
def _compared(scope: Scope, node: ast.Compare) -> Flags:
    sides = [node.left, node.comparators[0]]
    if not isinstance(node.ops[0], ast.Eq | ast.NotEq):
        return
    if any(isinstance(s, ast.Constant) or mentions(label_of(s), _RETYPED) for s in sides):
        return
    signature = any(mentions(label_of(s), table("signature hmac")) for s in sides)
    if any(_is_keyed_digest(scope, side) for side in sides):
        yield Flag(node, "The time of this comparison gives the digest away.")
    elif (
        _secret_among(scope, sides)
        or (signature and mentions(scope.name, _DECIDING))
        or _is_verdict(scope, node)
    ):
        yield Flag(node, "The time of this comparison gives the secret away.", "low")


def _is_keyed_digest(scope: Scope, value: ast.expr) -> bool:
    makers = ("hmac.", "hashlib.pbkdf2", "hashlib.scrypt")
    return any(call.name.startswith(makers) for call in calls_in(scope, scope.follow(value)))


def _is_verdict(scope: Scope, compare: ast.Compare) -> bool:
    """Whether a comparison is the answer of a function such as `verify_token`."""
    first, _, rest = scope.name.lstrip("_").partition("_")
    is_verifier = first in {"verify", "check", "validate"} and (
        secret_kind(rest) or "signature" in rest
    )
    is_length = any(label_of(call) == "len" for call in scope.tree.find(compare, ast.Call))
    return (
        bool(is_verifier) and not is_length and isinstance(scope.tree.parent(compare), ast.Return)
    )


PLAINTEXT = Rule(
    "plaintext-password",
    "security",
    "medium",
    256,
    what="password stored as it was typed",
    why="Whoever reads the database has every account. Store a salted, slow hash.",
    bad="""\
def add(db, password):
    return db.execute("INSERT INTO logins VALUES (?)", (password,))
""",
    good="""\
import bcrypt


def add(db, password):
    digest = bcrypt.hashpw(password, bcrypt.gensalt())
    return db.execute("INSERT INTO logins VALUES (?)", (digest,))
""",
)


@on_call(PLAINTEXT, ".execute")
def _stored(scope: Scope, call: Call) -> Flags:
    if len(call.args) > 1 and secret_kind(secret_label(scope, call.args[1])) == "password":
        # One that a function makes or changes itself may well be a hash already.
        names = scope.tree.find(call.args[1], ast.Name)
        is_given = any(scope.parameter(it) for it in names if secret_kind(it.id) == "password")
        yield Flag(
            call.node, "The password reaches the database unhashed.", None if is_given else "low"
        )


DISCLOSURE = Rule(
    "error-disclosure",
    "security",
    "medium",
    209,
    what="traceback sent to the client",
    why="It shows paths, queries and versions to an attacker. Log it, and answer in general terms.",
    bad='import traceback\n\n\ndef failed():\n    return {"error": traceback.format_exc()}, 500\n',
    good="""\
def failed(logger):
    logger.exception("Request failed")
    return {"error": "Internal error"}, 500
""",
)
_SERVER_ERROR = 500


@on_node(DISCLOSURE, ast.Return)
def _disclosed(scope: Scope, node: ast.Return) -> Flags:
    is_error = any(c.value == _SERVER_ERROR for c in scope.tree.find(node, ast.Constant))
    handler = handler_around(scope.tree, node)
    traced = any(call.name == "traceback.format_exc" for call in calls_in(scope, node))
    if traced and (is_error or handler or is_handler(scope)):
        yield Flag(node, "The traceback goes to the caller.", None if is_error else "low")
    elif is_error and any(
        n.id == getattr(handler, "name", None) for n in scope.tree.find(node, ast.Name)
    ):
        yield Flag(node, "The exception's text goes to the client.", "low")


ASSERT = Rule(
    "assert-as-guard",
    "security",
    "low",
    617,
    in_tests=False,
    codes=("S101", "B101"),
    what="`assert` that guards access or input",
    why="`python -O` removes it, and the guard with it. Raise an exception.",
    bad="def wipe(user, store):\n    assert user.is_admin\n    store.clear()\n",
    good="""\
def wipe(user, store):
    if not user.is_admin:
        raise PermissionError(user)
    store.clear()
""",
)
_ACCESS = table(
    "admin role roles permission permissions authenticated authorized superuser staff owner"
)


@on_node(ASSERT, ast.Assert)
def _asserted(scope: Scope, node: ast.Assert) -> Flags:
    if scope.name.startswith(("test", "_")):
        return
    parts = scope.tree.find(node.test, ast.Name, ast.Attribute, ast.Constant)
    if any(mentions(label_of(part), _ACCESS) for part in parts):
        yield Flag(
            node,
            "`python -O` removes this access check.",
            "low" if _only_narrows(node) else "medium",
        )
    elif any(scope.parameter(part) and label_of(part) != "self" for part in parts):
        yield Flag(node, "`python -O` removes this check of an argument.", "info")


def _only_narrows(node: ast.Assert) -> bool:
    """Under a decorator that requires a login, this is there for the type checker."""
    return label_of(node.test) in {"is_authenticated", "isinstance"}


OPEN = Rule(
    "failing-open",
    "security",
    "medium",
    636,
    what="check that passes when it fails",
    why="An attacker who can cause the error is let in. Deny when in doubt.",
    bad="""\
def is_authorized(user, policy):
    try:
        return policy.permits(user)
    except OSError:
        return True
""",
    good="""\
def is_authorized(user, policy):
    try:
        return policy.permits(user)
    except OSError:
        return False
""",
)
_DECIDING = table(
    "authorized authorize authenticate authenticated allowed permission permitted verify access "
    "admin valid"
)


@on_node(OPEN, ast.ExceptHandler)
def _failing_open(scope: Scope, node: ast.ExceptHandler) -> Flags:
    last = node.body[-1]
    value = constant_of(scope, last.value) if isinstance(last, ast.Return) else UNKNOWN
    if value is True and mentions(scope.name, _DECIDING):
        yield Flag(last, f"`{scope.name}` says yes when its check fails.")
