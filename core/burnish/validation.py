"""A user's data, checked by pydantic, with each fault as a sentence."""

import json
import reprlib
from collections.abc import Iterator
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from burnish.spelling import nearest

Model = TypeVar("Model", bound=BaseModel)
# An id, which other programs may write as a number.
NumberOrText = Annotated[str | None, BeforeValidator(lambda it: str(it) if type(it) is int else it)]

_LIKENESS_OF_A_SLIP = 0.82
_PLAINER = {
    "model_type": "should have keys and values",
    "string_pattern_mismatch": "should be a path",
}


def from_json_line(model: type[Model], line: str) -> Model:
    """One line of JSON Lines. Raises ValueError, with the cause in a user's words.

    Another program's fields are ignored, unless one looks like a slip for one that is absent.
    """
    try:
        fields = json.loads(line.strip())
    except json.JSONDecodeError as error:
        where = f"{error.msg}: column {error.colno}"
        raise ValueError(f"it is not one whole JSON object ({where})") from error
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    if not isinstance(fields, dict):
        raise ValueError("it must be one JSON object, in braces")
    absent = sorted(model.model_fields.keys() - fields.keys())
    for name in sorted(fields.keys() - model.model_fields.keys()) if absent else ():
        if meant := nearest(name, absent, _LIKENESS_OF_A_SLIP):
            raise ValueError(f"the field {name[:40]!r} should be spelled {meant!r}")
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise ValueError("; ".join(faults(error))) from error


def faults(error: ValidationError) -> Iterator[str]:
    """What is wrong with each key that is missing or has a bad value."""
    found = [(".".join(map(str, fault["loc"])), fault) for fault in error.errors()]
    if missing := [repr(key) for key, fault in found if fault["type"] == "missing"]:
        yield f"it lacks {', '.join(missing)}"
    for key, fault in found:
        if fault["type"] == "value_error":
            yield str(fault["ctx"]["error"])
        elif fault["type"] not in ("extra_forbidden", "missing"):
            wanted = _PLAINER.get(fault["type"], fault["msg"]).removeprefix("Input ")
            yield f"{key!r} {wanted}, not {reprlib.repr(fault['input'])}"
