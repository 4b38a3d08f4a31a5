"""Every secret of a text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from burnish.secrets.calls import Parameters, parameters_in
from burnish.secrets.embedded import embedded_secrets
from burnish.secrets.literals import Literals
from burnish.secrets.secret import Label, Secret
from burnish.secrets.tokens import Token, read_tokens
from burnish.secrets.values import fits, formatted_secrets, is_distinctive

_MAX_CACHED = 20_000
_MIN_DIGITS = 4
_MIN_CERTAIN_KEY = 12
_DEFINITION_OR_STRING = re.compile(
    r"(?P<quotes>'''|\"\"\")(?:\\[\s\S]|(?!(?P=quotes))[^\\])*+(?:(?P=quotes))?"
    r"|#.*|'(?:\\.|[^'\\\n])*+'?|\"(?:\\.|[^\"\\\n])*+\"?|\n(?=[ \t]*(?:async def|def|class) )"
)
_FIELD = re.compile(r"\{\{|\}\}|(\{[^{}]*\}?)")
_MAGIC = re.compile(r"^[ \t]*[%!]\w.*", re.MULTILINE)
_CONSTANT = re.compile(r"""^[ \t]*(\w+) ?= ?[rb]?(["'])((?:(?!\2).)+)\2[ \t]*(?:#|$)""", re.M)
# The secrets of a stretch of text, and the variables that it uses as secrets.
_Found = tuple[tuple[Secret, ...], tuple[tuple[str, Label], ...]]


def find_secrets(text: str) -> list[Secret]:
    """The secrets of some Python with LF line ends, which need not parse. Spans may overlap."""
    parameters, secrets = parameters_in(text), []
    variables: dict[str, Label] = {}
    # A definition at a time, so that after an edit only that one is read again.
    cuts = (found.end() for found in _DEFINITION_OR_STRING.finditer(text) if found[0] == "\n")
    for start, end in pairwise([0, *cuts, len(text)]):
        scan = _cached_scan if end - start <= _MAX_CACHED else _scan
        found, used = scan(text[start:end], parameters)
        secrets += [_moved(secret, start) for secret in found]
        variables.update(used)
    for constant in _CONSTANT.finditer(text) if variables else ():
        if (label := variables.get(constant[1])) and fits(label, constant[3]):
            secrets.append(Secret(*constant.span(3), label))
    return secrets


def _scan(text: str, parameters: Parameters) -> _Found:
    labelled, texts = _read(text, parameters)
    secrets = [*formatted_secrets(text), *_in_literals(labelled)]
    for token in texts:
        inner = list(embedded_secrets(_without_fields(token)))
        # Code that is commented out, an example in a docstring, or JSON.
        if "'" in token.text or '"' in token.text:
            code = token.text.replace("#", " ", 1) if token.kind == "comment" else token.text
            inner += [replace(it, certain=False) for it in _in_literals(_read(code, parameters)[0])]
        secrets += _in_fields(token, parameters) if token.is_format else ()
        secrets += [part for it in inner for part in _outside_fields(it, token)]
    for line in _MAGIC.finditer(text):
        secrets += [_moved(secret, line.start()) for secret in embedded_secrets(line[0])]
    variables = ((token.text, label) for token, label in labelled if token.kind == "name")
    return tuple(secrets), tuple((name, replace(it, direct=False)) for name, it in variables)


def _in_fields(token: Token, parameters: Parameters) -> Iterator[Secret]:
    for field in _FIELD.finditer(token.text):
        if "'" in field[0] or '"' in field[0]:
            found = _in_literals(_read(field[0][1:], parameters)[0])
            yield from (_moved(it, token.start + field.start() + 1) for it in found)


_cached_scan = lru_cache(maxsize=2048)(_scan)


def _read(text: str, parameters: Parameters) -> tuple[list[tuple[Token, Label]], list[Token]]:
    statements, texts = read_tokens(text)
    literals = Literals(parameters)
    return [found for statement in statements for found in literals.in_statement(statement)], texts


def _in_literals(labelled: list[tuple[Token, Label]]) -> Iterator[Secret]:
    for token, label in labelled:
        value = _FIELD.sub("", token.text) if token.is_format else token.text
        if token.kind == "number" and label.direct and len(value) >= _MIN_DIGITS:
            if not label.weak or re.search(r"(?i)pin|otp", label.name):
                yield Secret(token.start, token.start + len(value), label, is_number=True)
        elif token.kind == "string" and fits(label, value):
            is_certain = not token.is_format and _is_certain(label, value)
            yield from _outside_fields(Secret(0, len(token.text), label, is_certain), token)


def _is_certain(label: Label, value: str) -> bool:
    if label.weak:
        is_token = label.direct and re.search(r"(?i)token|key", label.name)
        return bool(is_token) and len(value) >= _MIN_CERTAIN_KEY and is_distinctive(value)
    return label.direct or is_distinctive(value)


def _without_fields(token: Token) -> str:
    """An f-string's text, with each field blanked to a stand-in of the same length."""
    if not token.is_format:
        return token.text
    return _FIELD.sub(lambda it: f"{{{'_' * (len(it[0]) - 2)}}}"[: len(it[0])], token.text)


def _outside_fields(secret: Secret, token: Token) -> Iterator[Secret]:
    """A span of a token, as spans of the text. An f-string's fields are code, and stay."""
    fields = _FIELD.finditer(token.text) if token.is_format else ()
    edges = [0, *(at for field in fields if field[1] for at in field.span()), len(token.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        start, end = max(start, secret.start), min(end, secret.end)
        if start < end:
            is_whole = (start, end) == (secret.start, secret.end)
            part = replace(secret, start=start, end=end, certain=secret.certain and is_whole)
            yield _moved(part, token.start)


def _moved(secret: Secret, offset: int) -> Secret:
    return replace(secret, start=secret.start + offset, end=secret.end + offset)
