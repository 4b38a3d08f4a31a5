"""Hashes, ciphers and random numbers that are too weak for their use."""

import ast

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call, on_node
from burnish.quality.semantic.calls import Call, call_at, calls_in
from burnish.quality.semantic.names import constant_of, name_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.secrets import (
    PASSWORDS,
    about_authentication,
    secret_kind,
    secret_label,
)
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import members, mentions, table

_HASHES = members("hashlib", "md5 sha1 sha224 sha256 sha384 sha512 sha3_256 blake2b new")
_SENSITIVE = PASSWORDS | table("token secret signature sign otp nonce salt csrf pin credential")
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
        sensitive = mentions(scope.name, _SENSITIVE)
        yield Flag(
            call.node, f"`{name}` is broken.", "medium" if sensitive else "low", waived=excused
        )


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


@on_call(PASSWORD, _HASHES, "base64.b64encode")
def _fast_hash(scope: Scope, call: Call) -> Flags:
    is_encoding = call.method == "b64encode"
    if is_encoding and not mentions(scope.name, table("store save hash encrypt protect register")):
        return
    if _hashes_password(scope, call):
        yield Flag(call.node, f"`{call.method}` does not protect a password from guessing.")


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
)
_DRAWS = members(
    "random random.Random()", "random randint randrange choice choices sample getrandbits randbytes"
)
_CODES = table(
    "reset verification session api auth invite recovery confirmation activation login access "
    "encryption"
)
_KINDS = table("code id key link")
# Among these, a token is a piece of text.
_LANGUAGE_MODELLING = table("logits probs probabilities vocab vocabulary temperature tokenizer")


def _names_a_secret(label: str) -> bool:
    return mentions(label, _SENSITIVE) or (mentions(label, _CODES) and mentions(label, _KINDS))


@on_call(RANDOM, _DRAWS, "uuid.uuid1")
def _drawn(scope: Scope, call: Call) -> Flags:
    statement = scope.tree.statement(call.node)
    if isinstance(statement, ast.If | ast.While) or "sleep" in scope.tree.lines[call.node.lineno]:
        return
    if any(mentions(name, _LANGUAGE_MODELLING) for name in scope.bindings.local):
        return
    targets = getattr(statement, "targets", [getattr(statement, "target", None)])
    if any(map(_names_a_secret, [scope.name, scope.owner, *map(label_of, targets)])):
        sure = _names_a_secret(scope.name) or scope.get(about_authentication)
        yield Flag(
            call.node, f"`{call.name}` is predictable; use `secrets`.", None if sure else "low"
        )
    elif call.method in {"choice", "choices"} and any(
        c.method == "join" for c in calls_in(scope, statement)
    ):
        yield Flag(call.node, "Anyone who sees some of these strings can predict the next.", "low")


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
