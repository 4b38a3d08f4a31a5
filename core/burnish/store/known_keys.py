"""How the JSON files of the home folder are read, so that several releases can share them.

They carry no version. A release may add a key, with a default for the files that lack it, and
earlier releases pass over it. Any other change takes a new file name.
"""

from dataclasses import fields
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Stored = TypeVar("_Stored", bound="DataclassInstance")


def from_known_keys(kind: type[_Stored], stored: object) -> _Stored:
    """A JSON object as a dataclass. Raises TypeError if it is no object, or lacks a needed key."""
    if not isinstance(stored, dict):
        raise TypeError(f"a {kind.__name__} must be a JSON object")
    return kind(**{it.name: stored[it.name] for it in fields(kind) if it.name in stored})
