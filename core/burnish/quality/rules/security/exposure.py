"""Secrets that others can see or guess, and data that can break out of its format."""

import ast
import re

from burnish.index.summary import Danger, Trust
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_scope
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.effects import SUBPROCESS
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.secrets import secret_kind, secret_label
from burnish.quality.semantic.taint.trust import trust_of
from burnish.quality.semantic.templates import templates_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import members

ARGUMENT = Rule(
    "secret-in-command",
    "security",
    "low",
    214,
    what="secret on a command line",
    why="Every user of the machine can list it. Pass it on stdin, or in the environment.",
    bad="""\
import subprocess


def log_in(password):
    subprocess.run(["registry", "--password", password], check=True, timeout=60)
""",
    good="""\
import subprocess


def log_in(password):
    subprocess.run(["registry", "--password-stdin"], input=password, check=True, timeout=60)
""",
)


@on_call(ARGUMENT, SUBPROCESS)
def _on_command_line(scope: Scope, call: Call) -> Flags:
    command = call.argument(0, "args")
    label = secret_label(scope, command) if command else ""
    if secret_kind(label) in {"password", "secret"}:
        yield Flag(call.node, f"`{label}` shows in the list of processes.")


SHORT = Rule(
    "short-token",
    "security",
    "low",
    331,
    what="secret that is short enough to guess",
    why="A few random bytes can be tried one by one. Draw at least 16.",
    bad="import secrets\n\n\ndef reset_token():\n    return secrets.token_hex(3)\n",
    good="import secrets\n\n\ndef reset_token():\n    return secrets.token_hex(32)\n",
)
_MIN_BYTES = 8


@on_call(SHORT, members("secrets", "token_hex token_bytes token_urlsafe"), "os.urandom")
def _too_short(scope: Scope, call: Call) -> Flags:
    size = constant_of(scope, call.argument(0, "nbytes"))
    targets = getattr(scope.tree.statement(call.node), "targets", [])
    is_secret = (
        any(map(secret_kind, map(label_of, targets))) if targets else secret_kind(scope.name)
    )
    if is_secret and isinstance(size, int) and size < _MIN_BYTES:
        yield Flag(call.node, f"{size} bytes are few enough to guess.")


UNENCODED = Rule(
    "unencoded-value",
    "security",
    "low",
    116,
    what="JSON or a URL's query put together by hand",
    why="A quote or an `&` in the data adds fields of its own. Use `json.dumps` or `urlencode`.",
    bad="""\
def payload(name):
    return '{"name": "' + name + '"}'
""",
    good='import json\n\n\ndef payload(name):\n    return json.dumps({"name": name})\n',
    in_tests=False,
)
_IN_JSON = re.compile(r'[{,]\s*"\w+":\s*"$')
_IN_A_QUERY = re.compile(r"[?&](?:q|query|search|term|name|text|email|user\w*|\w*url|next)=$")


@on_scope(UNENCODED)
def _by_hand(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        for before, placeholder in template.contexts():
            is_open = _IN_JSON.search(before[-60:]) or _IN_A_QUERY.search(before[-60:])
            if is_open and _is_free_text(scope, placeholder):
                yield Flag(template.node, f"{scope.tree.quote(placeholder)} goes in unencoded.")
                break


def _is_free_text(scope: Scope, value: ast.expr) -> bool:
    is_number = type_of(scope, value) in {"int", "float"} or label_of(value).endswith("id")
    return not is_number and trust_of(scope, value, Danger.HTML | Danger.LINE) >= Trust.CALLER


HIDDEN_CHARACTER = Rule(
    "hidden-character",
    "security",
    "high",
    1007,
    what="character that reorders the text around it",
    why="An editor shows the code in another order than Python reads it, which can hide "
    "logic from a reviewer.",
    bad='ROLE = "user\u202e"\n',
    good='ROLE = "user"\n',
    codes=("PLE2502", "B613"),
)

EXPOSED_MODEL_FIELDS = Rule(
    "exposed-model-fields",
    "security",
    "medium",
    915,
    what="Django form or view that exposes everything",
    why="A field that is added later, such as `is_staff`, can be set or seen by any visitor.",
    bad="""\
from django.forms import ModelForm


class ProfileForm(ModelForm):
    class Meta:
        fields = "__all__"
""",
    good="""\
from django.forms import ModelForm


class ProfileForm(ModelForm):
    class Meta:
        fields = ("name", "city")
""",
    codes=("DJ003", "DJ006", "DJ007"),
)
