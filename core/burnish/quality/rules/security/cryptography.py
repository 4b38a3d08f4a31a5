"""Hashes and ciphers that are too weak for their use."""

import ast

from burnish.index.tracing import worst
from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call
from burnish.quality.semantic.calls import Call, call_at, calls_of, methods_called
from burnish.quality.semantic.names import constant_of, name_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.secrets import (
    SENSITIVE,
    secret_kind,
    secret_label,
)
from burnish.quality.semantic.taint.sources import is_handler
from burnish.quality.semantic.taint.trust import evidence_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import members, mentions, table

_HASHES = members("hashlib", "md5 sha1 sha224 sha256 sha384 sha512 sha3_256 blake2b new")
_KEEPING = table("store save hash encrypt protect register")
_SERVING = table("set verify check authenticate validate create execute commit save query")
_NAMING = table("cache etag key gravatar avatar id filename checksum")
# Steps from the request. What is hashed further from it is mostly for such a name.
_NEAR = 2
_ROUNDS = 100_000

HASH = Rule(
    "weak-hash",
    "security",
    "low",
    328,
    codes=("S324", "S303", "B324", "B303"),
    what="broken hash function",
    why="MD5 and SHA-1 collisions can be made at will. Use SHA-256, or say "
    "`usedforsecurity=False`.",
    bad="import hashlib\n\n\ndef digest(data):\n    return hashlib.md5(data).hexdigest()\n",
    good="import hashlib\n\n\ndef digest(data):\n    return hashlib.sha256(data).hexdigest()\n",
)


def _hashes_password(scope: Scope, call: Call) -> bool:
    names = [n for arg in call.arguments for n in scope.tree.find(arg, ast.Name, ast.Attribute)]
    labels = [secret_label(scope, name) for name in names] if names else scope.bindings.local
    return any(secret_kind(label) == "password" for label in labels)


@on_call(HASH, _HASHES, "Crypto.Hash.MD5.new Crypto.Hash.SHA1.new .MD5 .SHA1")
def _broken_hash(scope: Scope, call: Call) -> Flags:
    name = text_of(scope, call.argument(0, "name")) if call.name == "hashlib.new" else call.name
    if not {"md4", "md5", "sha1"}.intersection(name.lower().split(".")):
        return
    excused = constant_of(scope, call.keywords.get("usedforsecurity")) is False
    if not _hashes_password(scope, call):
        flow = worst(evidence_of(scope, it) for it in _hashed(scope, call)).steps
        is_grave = mentions(scope.name, SENSITIVE) or (
            0 < len(flow) <= _NEAR and not _is_a_key(scope, call)
        )
        severity: Severity = "medium" if is_grave else "low"
        yield Flag(call.node, f"`{name}` is broken.", severity, waived=excused, flow=flow)


def _is_a_key(scope: Scope, call: Call) -> bool:
    """Whether a hash only names something, so that a collision costs nothing."""
    targets = getattr(scope.tree.statement(call.node), "targets", [])
    return any(mentions(label, _NAMING) for label in (scope.name, *map(label_of, targets)))


def _hashed(scope: Scope, call: Call) -> list[ast.expr]:
    """What a hash is given, at once or by `update`."""
    updates = (it for it in scope.get(calls_of).values() if it.method == "update" and it.receiver)
    later = (it for it in updates if it.receiver and scope.follow(it.receiver) is call.node)
    return [argument for it in (call, *later) for argument in it.args]


@on_call(HASH, "hmac.new hmac.digest")
def _broken_digest(scope: Scope, call: Call) -> Flags:
    digest = call.argument(2, "digestmod", "digest")
    if name_of(scope, digest) == "hashlib.md5" or text_of(scope, digest).lower() == "md5":
        yield Flag(call.node, "MD5 is too weak for new signatures.")


PASSWORD = Rule(
    "weak-password-hash",
    "security",
    "high",
    916,
    what="password under a fast hash",
    why="A stolen table can be guessed at billions of tries a second. Use scrypt, Argon2, "
    "bcrypt, or PBKDF2 with many rounds.",
    bad="""\
import hashlib


def protect(password, salt):
    return hashlib.sha256(salt + password).digest()
""",
    good="""\
import hashlib


def protect(password, salt):
    return hashlib.scrypt(password, salt=salt, n=2**14, r=8, p=1)
""",
)


def _may_be_a_client(scope: Scope) -> bool:
    """It makes requests, or is in a project and has nothing to do with keeping or checking."""
    if any(map(scope.facts.symbol, ("requests", "httpx"))):
        return True
    words = (scope.name, *scope.get(methods_called))
    is_server = any(mentions(it, _SERVING) for it in words) or scope.get(is_handler)
    return scope.facts.has_project() and not is_server and bool(scope.owner)


@on_call(PASSWORD, _HASHES, "base64.b64encode")
def _fast_hash(scope: Scope, call: Call) -> Flags:
    is_encoding = call.method == "b64encode"
    if is_encoding and not mentions(scope.name, _KEEPING):
        return
    if _hashes_password(scope, call):
        # A client must hash as its server asks.
        is_client = _may_be_a_client(scope) and not mentions(scope.name, _KEEPING)
        message = f"`{call.method}` does not protect a password from guessing."
        yield Flag(call.node, message, "low" if is_client else None)


@on_call(PASSWORD, "hashlib.pbkdf2_hmac .PBKDF2HMAC")
def _few_rounds(scope: Scope, call: Call) -> Flags:
    rounds = constant_of(scope, call.argument(3, "iterations"))
    if isinstance(rounds, int) and rounds < _ROUNDS:
        yield Flag(call.node, f"{rounds} rounds are too few to slow guessing.", "medium")


CIPHER = Rule(
    "weak-cipher",
    "security",
    "medium",
    327,
    codes=("S304", "S305", "S505", "B304", "B305", "B505"),
    what="broken cipher, mode or key size",
    why="DES, RC4 and short keys can be broken, and ECB shows repeated blocks. Use AES-GCM.",
    bad="""\
from Crypto.Cipher import AES


def seal(key, data):
    return AES.new(key, AES.MODE_ECB).encrypt(data)
""",
    good="""\
from Crypto.Cipher import AES


def seal(key, data):
    return AES.new(key, AES.MODE_SIV).encrypt_and_digest(data)
""",
)
_CIPHERS = table("DES DES3 ARC2 ARC4 Blowfish XOR")
_MIN_KEY = 2048


@on_call(CIPHER, ".new .ECB .TripleDES .ARC4 .Blowfish .IDEA .generate .generate_private_key")
def _cipher(scope: Scope, call: Call) -> Flags:
    if not call.name.startswith(("Crypto.", "cryptography.")):
        return
    if call.method.startswith("generate"):
        bits = constant_of(
            scope, call.argument(0 if call.method == "generate" else 1, "key_size", "bits")
        )
        if isinstance(bits, int) and bits < _MIN_KEY:
            yield Flag(call.node, f"A key of {bits} bits is too short.")
    elif call.method != "new" or _CIPHERS.intersection(call.name.split(".")):
        yield Flag(call.node, "This cipher or mode does not keep data secret.")
    elif name_of(scope, call.argument(1, "mode")).endswith("ECB"):
        yield Flag(call.node, "ECB encrypts equal blocks to equal blocks.")


SALT = Rule(
    "static-salt",
    "security",
    "medium",
    1204,
    what="constant salt, nonce or initialisation vector",
    why="Equal inputs then give equal outputs, and a reused nonce gives the key stream away. "
    "Draw a new one each time with `os.urandom`.",
    bad="""\
import hashlib


def derive(password):
    return hashlib.pbkdf2_hmac("sha256", password, b"pepper", 600_000)
""",
    good="""\
import hashlib


def derive(password, salt):
    return hashlib.pbkdf2_hmac("sha256", password, salt, 600_000)
""",
)
_SALT_PLACES = {
    "pbkdf2_hmac": 2,
    "PBKDF2HMAC": 2,
    "new": 2,
    "scrypt": None,
    "Scrypt": 0,
    "CBC": 0,
    "GCM": 0,
    "CTR": 0,
    "CFB": 0,
    "encrypt": 0,
}


@on_call(SALT, any_receiver(_SALT_PLACES))
def _salt(scope: Scope, call: Call) -> Flags:
    salt = call.argument(_SALT_PLACES[call.method], "salt", "iv", "IV", "nonce")
    if not salt or not call.name.startswith(
        ("hashlib.pb", "hashlib.sc", "Crypto.Cipher", "cryptography.")
    ):
        return
    value = scope.follow(salt)
    value = value.left if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Mult) else value
    if (made := call_at(scope, value)) and made.method in {"encode", "bytes"}:
        value = made.receiver or made.argument(0) or value
    if isinstance(constant_of(scope, value), bytes | str | int):
        yield Flag(salt, "This value must differ each time, but is constant.")
