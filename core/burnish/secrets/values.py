"""What a secret's value looks like, and the formats that need no name to give them away."""

import re
from collections.abc import Iterator
from itertools import pairwise

from burnish.secrets.names import label_for
from burnish.secrets.secret import Label, Secret

# Lengths are below the real ones, so that a token is caught while it is still being typed.
_ISSUED = re.compile(
    r"""\b(?:
        (?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{8,}
      | (?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test|whsec|shp(?:at|ss)|dop_v1)_\w{10,}
      | (?:hf|npm|gsk)_[A-Za-z0-9]{24,}
      | (?:glpat|xox[a-z]|xapp|GOCSPX|pypi(?=-AgE)|sk(?=-[\w-]{0,80}[\dA-Z]|-[\w-]{24}))-[\w-]{10,}
      | AIza[\w-]{16,}
      | (?:ya29|SG|hvs)\.[\w-]{16,}(?:\.[\w-]+)?
      | eyJ[\w-]{10,}(?:\.[\w-]*){0,2}
      | (?:bot)?\d{8,10}:AA[\w-]{20,}
    )""",
    re.VERBOSE | re.ASCII,
)
_MIN_WHOLE_TOKEN = 18
_LONG_RUN = re.compile(r"[A-Za-z0-9+/_-]{32,}={0,2}")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.{0,16000}?(?=-----END)|(?:\\n|[\w+/=\s])*)",
    re.DOTALL,
)
_KEY_MATERIAL = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{2,}|(?<=\\n)[A-Za-z0-9+/=]")
# The name of a variable that holds the secret, or a place that is left for it.
_STAND_IN = re.compile(
    r"[A-Z]+(?:_[A-Z]+)+|\$?\{+[^{}]*\}+|%(?:\(\w*\))?[srd]|\$[A-Z_]+|\$\d|<[^<>]*>|[\s*?•.]*"
    r"|(?i:bearer|basic|token) ?(?:%s|\{\w*\})?|(?i:true|false|yes|no|none|null)"
)
_MIN_LENGTH = 7


def formatted_secrets(text: str) -> Iterator[Secret]:
    """Tokens of a known issuer, the material of private keys, and long random runs."""
    for match in _ISSUED.finditer(text):
        is_whole = len(match[0]) >= _MIN_WHOLE_TOKEN and is_distinctive(match[0])
        yield Secret(*match.span(), certain=is_whole)
    yield from (Secret(*run.span()) for run in _LONG_RUN.finditer(text) if _is_random(run[0]))
    for block in _PRIVATE_KEY.finditer(text):
        runs = _KEY_MATERIAL.finditer(text, *block.span(1))
        yield from (Secret(*run.span(), certain=len(run[0]) >= _MIN_LENGTH) for run in runs)


def fits(label: Label, value: str) -> bool:
    """Whether a value under this name is taken for a secret."""
    if is_stand_in(value):
        return False
    if label.weak:
        return looks_secret(value)
    return label.direct or (" " not in value and len(value) > 3)


def is_stand_in(value: str) -> bool:
    """Whether a value only says where the secret is, or will be."""
    is_bracketed = re.fullmatch(r"[{<]\w+[}>]", value) and _is_random(value[1:-1], digits=2)
    return bool(_STAND_IN.fullmatch(value)) and not is_bracketed


def is_distinctive(value: str) -> bool:
    """Whether a value is unlike a word, so that it is the same secret wherever it stands."""
    has_both = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= _MIN_LENGTH and bool(has_both)


def looks_secret(value: str) -> bool:
    """Whether a value is more than the name or the word that a `key` or a `token` often is."""
    if len(value) < _MIN_LENGTH - 1 or re.search(r"\s|://|^[/~.]|\\|\[\w-\w", value):
        return False
    if value.isdigit() or is_distinctive(value) or re.search(r"\w[!@#$%^&*+]|[^\W_]{16}", value):
        return True
    # Such as "my-dev-secret".
    label = label_for(value)
    return bool(label and not label.weak and value.islower() and "_" not in value)


def _is_random(run: str, digits: int = 3) -> bool:
    # Names and paths keep to one kind of character for a word at a time. Keys do not.
    kinds = [(c.isdigit(), c.isupper()) for c in run if c.isalnum()]
    changes = sum(left != right for left, right in pairwise(kinds))
    return changes > 0.3 * len(run) and sum(digit for digit, _ in kinds) >= digits
