"""Tables of names, and the words that an identifier is made of."""

import re
from functools import lru_cache
from itertools import product

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def table(names: str) -> frozenset[str]:
    """The names in a text, which separates them by white space."""
    return frozenset(names.split())


def members(owners: str, names: str) -> frozenset[str]:
    """Every `owner.name`."""
    return frozenset(map(".".join, product(owners.split(), names.split())))


@lru_cache(maxsize=4096)
def words_of(identifier: str) -> tuple[str, ...]:
    """`apiKey`, `API_KEY` and `api-key` all give ("api", "key")."""
    return tuple(word.lower() for word in _WORD.findall(identifier))


def mentions(identifier: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(words_of(identifier))
