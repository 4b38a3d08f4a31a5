"""Which names are a secret's."""

import re
from functools import lru_cache

from burnish.secrets.secret import Label


def _table(names: str) -> frozenset[str]:
    return frozenset(names.split())


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MAX_NAME = 80
# These count inside a longer word too, as in PGPASSWORD.
_STRONG = re.compile(
    r"pass(?:word|wd|phrase|code)|passwort|secret(?!ar|ion)|(?:api|access|private|app)keys?$"
    r"|(?:api|auth|access|bot)tokens?$|^(?:db|pg|smtp|ftp|admin|root|user|require)(?:pass|pwd?)$"
    r"|^(?:pass|pwd|pw|pswd|psk|credentials?|creds|authorization|mnemonic|cvv|pepper)$"
)
_WEAK = _table(
    "token tokens key keys auth salt pin sid cookie cookies session sessionid signature jwt bearer "
    "pat iv nonce otp totp hmac seed webhook login admin root community license sas cred"
)
_KINDS = _table(
    "api secret private priv access signing sign encryption encrypt crypto cipher auth license aws "
    "hmac master aes jwt stripe fernet app client consumer subscription account shared service "
    "refresh session bearer reset csrf oauth admin bot slack github gitlab telegram discord vault "
    "verification verify invite webhook personal deploy ssh storage openai"
)
# After a secret's word, one of these names something about it: `password_file`.
_ABOUT = _table(
    "file files filename path dir folder url uri endpoint name names field fields header headers "
    "type types kind length len size regex re pattern prompt label env var variable id ids error "
    "errors message msg template form view validators hashers policy timeout ttl expiry expires "
    "age count mode format prefix suffix algorithm backend backends provider class manager mgr "
    "required column param arg flag help chars charset scheme method methods version reset change "
    "changed model engine status through rate func function handler event code codes map text "
    "placeholder sentinel state"
)
# Before it, one of these asks a question about it.
_QUESTIONS = _table("has is use show hide min max no masked redacted need needs ask")
# Before a weak word, one of these names another kind of key or token.
_OTHER_KINDS = _table(
    "cache sort primary foreign partition public pub pad eos bos unk sep cls mask first second"
)


def words_in(name: str) -> list[str]:
    """`apiKey`, `API_KEY` and `--api-key` all give `api` and `key`."""
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=8192)
def label_for(name: str) -> Label | None:
    """None if nothing in the name suggests a secret. Prose is no name."""
    words = words_in(name) if len(name) <= _MAX_NAME and name.strip().count(" ") < 3 else []
    places = [at for at, word in enumerate(words) if word in _WEAK or _STRONG.search(word)]
    if not places or words[0] in _QUESTIONS:
        return None
    last = places[-1]
    if not _ABOUT.isdisjoint(words[last + 1 :]):
        # `SECRET_ID` and `PIN_CODE` may be secrets, as `PASSWORD_FILE` is not.
        return Label(name, weak=True) if words[-1] in ("id", "code", "text") else None
    is_kind = words[last].rstrip("s") in ("key", "token") and not _KINDS.isdisjoint(words[:last])
    is_strong = is_kind or any(_STRONG.search(words[at]) for at in places)
    return Label(name, weak=not is_strong) if is_strong or words[0] not in _OTHER_KINDS else None
