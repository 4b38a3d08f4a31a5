"""How the JSON files of the home folder are read, so that several releases can share them.

They carry no version. A release may add a key, with a default for the files that lack it, and
earlier releases pass over it. Any other change takes a new file name.
"""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_origin

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_Stored = TypeVar("_Stored", bound="DataclassInstance")


def from_known_keys(kind: type[_Stored], stored: object) -> _Stored:
    """A JSON object as a dataclass. Raises TypeError for a key that is missing or ill-typed."""
    if not isinstance(stored, dict):
        raise TypeError(f"a {kind.__name__} must be a JSON object")
    known = [field for field in fields(kind) if field.name in stored]
    if wrong := [field.name for field in known if not _fits(stored[field.name], field.type)]:
        raise TypeError(f"a {kind.__name__} has the wrong type of {wrong[0]}")
    return kind(**{field.name: stored[field.name] for field in known})


def _fits(value: object, annotation: Any) -> bool:
    in_json: dict[object, Any] = {float: int | float, Literal: str, dict: dict}
    return isinstance(value, in_json.get(get_origin(annotation) or annotation, annotation))
