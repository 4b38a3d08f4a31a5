"""What a call says of its positional arguments."""

import re
from collections.abc import Iterator

from burnish.secrets.names import label_for, words_in
from burnish.secrets.secret import Label

# A function's name, a position, and the secret's name that its parameter there has.
Parameters = frozenset[tuple[str, int, str]]

_PASSWORD = "password"
_SIGNS_IN = re.compile(
    r"login|logon|signin|sign_in|log_in|authenticate|.*(?:Basic|Digest|Ntlm|NTLM|Proxy)Auth\w*"
    r"|basic_auth|\w*Credentials?|simple_bind(?:_s)?|bind_s"
)
_CONNECTS = re.compile(
    r"(?i).*(?:connect|client|auth|ftp|smtp|imap|ldap|session|user|api|bot|login|jwt|sign|crypt"
    r"|cipher|fernet|hmac|aes|serializer|totp|github|gitlab|jira|driver|configure).*"
)
_SETS = re.compile(r"(?i)(?!get|read|load|ask|fetch).*")
_DEFINITION = re.compile(
    r"^[ \t]*(?:class (?P<class>\w+)|(?:async )?def (?P<name>\w+)\((?P<list>[^()*]{0,2000}+))",
    re.MULTILINE,
)


def parameters_in(text: str) -> Parameters:
    """The parameters with a secret's name, of the functions and classes that a text defines."""
    return frozenset(_parameters(text))


def _parameters(text: str) -> Iterator[tuple[str, int, str]]:
    owner = ""
    for match in _DEFINITION.finditer(text):
        owner = match["class"] or owner
        listed = re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\[[^]]*\]", "", match["list"] or ""))
        names = [name for name in listed if name not in ("self", "cls")]
        callee = owner if match["name"] == "__init__" else match["name"]
        yield from ((callee, at, name) for at, name in enumerate(names) if label_for(name))


def argument_label(
    callee: list[str], position: int, count: int, parameters: Parameters
) -> Label | None:
    """The label for one of `count` positional arguments. `callee` is such as `smtp`, `login`."""
    name = callee[-1]
    for defined, at, parameter in parameters:
        if (defined, at) == (name, position):
            return label_for(parameter)
    if _SIGNS_IN.fullmatch(name):
        return _in_a_login(name, position, count)
    if callee in (["jwt", "encode"], ["jwt", "decode"]):
        return Label("key", direct=False) if position == 1 else None
    named = label_for(name) or label_for(callee[0] if len(callee) > 1 else "")
    if named and not named.weak and _SETS.fullmatch(name):
        return Label(named.name, direct=False) if position == count - 1 else None
    if named or _CONNECTS.fullmatch(".".join(callee)) or _is_about_a_secret(callee):
        return Label(name, weak=True, direct=False)
    return None


def _in_a_login(name: str, position: int, count: int) -> Label | None:
    if count > 1 and not position and name.islower():
        return None  # the user's name
    return Label(_PASSWORD, weak=not position, direct=position == 1 == count - 1)


def _is_about_a_secret(callee: list[str]) -> bool:
    """As `password_field.send_keys` is."""
    return any(label_for(word) for part in callee for word in words_in(part))
