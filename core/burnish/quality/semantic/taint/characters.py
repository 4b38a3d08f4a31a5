"""The dangers that end where some characters are removed or refused."""

import re
from collections.abc import Collection
from functools import lru_cache

from burnish.index.summary import Danger

# For each danger, the characters that must all be absent.
_NEEDED: dict[int, str] = {
    Danger.LINE: "\n",
    Danger.HTML: "<",
    Danger.PATH | Danger.HOST: "/",
    Danger.IN_QUOTES: "'",
    Danger.IN_DOUBLE_QUOTES: '"',
    Danger.SHELL: ";|&",
    Danger.SQL | Danger.QUERY: "'\"();",
    Danger.CODE: "'\"([",
    Danger.PATTERN: "*+{(",
    Danger.OTHER: "'\"(/",
}
_DANGEROUS = frozenset("".join(_NEEDED.values()))
# What only groups, repeats or anchors; and what matches one character.
_SYNTAX = r"\(\?(?:P?<\w+>|<?[=!]|[a-zA-Z]*[:)])|\{[\d,]*\}|\\[AZbBz]|[()^$*+?|]"
_ATOM = r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\.|[^\\]"
_TOKEN = re.compile(rf"{_SYNTAX}|({_ATOM})", re.S)
_ONE_CHARACTER = re.compile(rf"(?:^|(?<=[|(:]))({_ATOM})[+*]?(?=$|[|)])", re.S)
_TAG = re.compile(r"<(?:\.|\[\^<?>\])[*+]\??>")
_MAX_PATTERN = 500


def without(texts: Collection[str]) -> int:
    """Where some texts are taken out. `../` counts for nothing: `....//` leaves one."""
    return sum(danger for danger, needed in _NEEDED.items() if set(needed).issubset(texts))


def refusing(texts: Collection[str]) -> int:
    """Where data with any of some texts is refused."""
    return without(texts) | (Danger.PATH if any(it.startswith("..") for it in texts) else 0)


def without_matches(pattern: str) -> int:
    """Where what a pattern matches is removed or refused."""
    atoms = _ONE_CHARACTER.findall(pattern[:_MAX_PATTERN])
    dangers = without({it for atom in atoms for it in _matched_by(atom)})
    dangers |= Danger.PATH if r"\.\." in pattern and "/" not in pattern else 0
    return dangers | (Danger.HTML if _TAG.fullmatch(pattern) else 0)


def only_matches(pattern: str) -> int:
    """Where data must match a pattern as a whole."""
    atoms = filter(None, _TOKEN.findall(pattern[:_MAX_PATTERN]))
    return without(_DANGEROUS.difference(*map(_matched_by, atoms)))


@lru_cache(maxsize=512)
def _matched_by(atom: str) -> frozenset[str]:
    # Python warns of these, as a later release may read them as operations on sets.
    plain = re.sub(r"(?<=[^\\])\[|([&|~-])\1", lambda it: "\\" + it[0][0], atom)
    try:
        return frozenset(filter(re.compile(plain).fullmatch, _DANGEROUS))
    except re.error:
        return frozenset()
