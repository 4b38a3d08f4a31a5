"""Ways to damage a sound file, and ways to save it that must not matter.

A longer search: `FUZZ_EXAMPLES=5000 pytest tests/fuzz`.
"""

import copy
import json
import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

briefly = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)), suppress_health_check=list(HealthCheck)
)

_NUMBERS = [0, -1, 1.5, 2**31, 2**63, 10**400, 1e308, float("nan"), float("inf")]
_TEXTS = ["", " ", "\0", "\ud800", "😀", "\r", "\u2028", "[/]", "\x1b[2J", "..", "a" * 5000]
ODD_VALUES = [None, True, [], {}, [[]], [None], ["\0"], {"": {}}, *_NUMBERS, *_TEXTS]
_ODD_BYTES = [
    *(b"", b"\0", b"\xff", b"\xef\xbb\xbf", b"\r", b"\n", b'"', b"\\", b"\\ud800", b"\\u0000"),
    *(b"{", b"}", b"[", b"]", b",", b"=", b".", b"#", b"9" * 5000, b"[" * 3000, b'{"a":' * 3000),
]
_SAVED = {
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \t\n\n"),
    "no last line end": lambda data: data.rstrip(b"\n"),
    "all": lambda data: b"\xef\xbb\xbf\r\n" + data.replace(b"\n", b"\r\n\r\n"),
}
however_saved = pytest.mark.parametrize("saved", _SAVED.values(), ids=_SAVED)


def _places(value):
    """Each container in a document, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


@st.composite
def altered(draw, document):
    """A copy with one or two values replaced, removed or put under a mistyped key."""
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        if not (places := list(_places(document))):
            break
        holder, key = places[draw(st.integers(0, len(places) - 1))]
        how = draw(st.sampled_from(["replace"] * 4 + ["remove", "mistype"]))
        if how == "replace":
            holder[key] = copy.deepcopy(draw(st.sampled_from(ODD_VALUES)))
        elif how == "mistype" and isinstance(holder, dict):
            holder[key[:-1]] = holder.pop(key)
        else:
            del holder[key]
    return document


@st.composite
def spliced(draw, data):
    """The bytes with a stretch, perhaps all the rest, replaced by something odd."""
    start = draw(st.integers(0, len(data)))
    end = start + draw(st.sampled_from([0, 0, 1, 5, len(data)]))
    return data[:start] + draw(st.sampled_from(_ODD_BYTES)) + data[end:]


def damaged(document, write):
    """A document's file, damaged in its values or in its bytes."""
    return altered(document).map(write) | spliced(write(document))


def as_json_line(document):
    return json.dumps(document).encode() + b"\n"


def as_toml(document):
    return "".join(f"{_toml(key)} = {_toml(value)}\n" for key, value in document.items()).encode()


def _toml(value):
    """Unlike a library's writer, this also writes what TOML cannot hold."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, float):
        return repr(value)
    return "1979-05-27" if value is None else json.dumps(value).replace("\\ud83d\\ude00", "😀")
