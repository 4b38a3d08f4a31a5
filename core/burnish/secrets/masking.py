"""Secrets covered up. A mask is as long as what it hides, so that offsets stay true."""

import re
from collections.abc import Iterable

from burnish.secrets.detector import find_secrets
from burnish.secrets.embedded import embedded_secrets
from burnish.secrets.secret import Secret
from burnish.secrets.values import is_distinctive

MASK = "•"

_QUOTATION = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*)""")
_LITERAL_TYPE = re.compile(r"""(?<=Literal\[)(?:b?"(?:\\.|[^"\\]){4,}+"|-?\d{4,})""")
_SHARED_RUN = 5


def masked(text: str, secrets: Iterable[Secret]) -> str:
    """The text without these secrets. Code that parsed still does: a number turns to zeros."""
    parts, done = [], 0
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if secret.end > done:
            start = max(secret.start, done)
            hidden = text[start : secret.end]
            parts += [text[done:start], "0" * len(hidden) if secret.is_number else mask_of(hidden)]
            done = secret.end
    return "".join([*parts, text[done:]])


def mask_of(secret: str) -> str:
    """What stands in a secret's place. Its lines stay lines."""
    return re.sub(r"(?!\\\n).", MASK, secret)


class Quotations:
    """Takes a source's secrets out of what is said about it, however it is escaped or cut."""

    def __init__(self, source: str) -> None:
        self._values = {source[secret.start : secret.end] for secret in find_secrets(source)}
        self._runs = {run for value in self._values for run in _runs(value)}

    def masked(self, message: str) -> str:
        """The message, with each quoted text that has part of a secret masked."""
        if not self._values:
            return message
        # A type checker gives a value as it has worked it out, and not as it was written.
        message = _LITERAL_TYPE.sub(lambda found: mask_of(found[0]), message)
        message = re.sub(r"[^\s`'\"(),\[\]]+", self._word, message)
        # From every quote on, as an apostrophe may come before the one that opens a string.
        starts = (found.start() for found in re.finditer("[\"']", message))
        quoted = filter(None, (_QUOTATION.match(message, start) for start in starts))
        return masked(message, [Secret(*it.span(2)) for it in quoted if self._tells(it[2])])

    def _word(self, word: re.Match[str]) -> str:
        is_secret = word[0] in self._values and (is_distinctive(word[0]) or word[0].isdigit())
        return mask_of(word[0]) if is_secret else word[0]

    def _tells(self, text: str) -> bool:
        return text in self._values or not self._runs.isdisjoint(_runs(text))


def masked_prose(text: str) -> str:
    """Some text that may quote code, as an exception does, without the secrets in it."""
    return masked(text, [*find_secrets(text), *embedded_secrets(text)])


def _runs(text: str) -> set[str]:
    text = text.replace("\\", "")
    return {text[at : at + _SHARED_RUN] for at in range(len(text) - _SHARED_RUN + 1)}
