"""Secrets are masked before a record is stored."""

import re
from collections.abc import Callable
from dataclasses import replace

from burnish.feedback.record import Record
from burnish.prompt.context import Piece
from burnish.secrets.detector import find_secrets
from burnish.secrets.masking import mask_of, masked
from burnish.secrets.secret import Secret
from burnish.secrets.values import is_distinctive

_MAX_REPEATS = 50


def redact(record: Record) -> Record:
    """The record with every secret masked, even one that the cursor cuts in two."""
    values: set[str] = set()

    def find(text: str) -> list[Secret]:
        secrets = find_secrets(text)
        # Prose and the company of a secret are grounds to mask a word there, but not everywhere.
        named = (it for it in secrets if it.certain or not it.label or it.label.direct)
        values.update(text[it.start : it.end] for it in named)
        return secrets

    cursor, document = len(record.prefix), record.prefix + record.suffix
    secrets = find(document)
    inside = any(secret.start < cursor < secret.end for secret in secrets)
    suggestion, beside_suggestion = _at_cursor(record, record.suggestion, find, inside=inside)
    kept, beside_kept = _at_cursor(record, record.kept or "", find, inside=inside)
    pieces = [Piece(piece.path, masked(piece.text, find(piece.text))) for piece in record.pieces]

    # The model, or the user, may copy a secret to where nothing marks it as one.
    repeats = sorted(filter(is_distinctive, values), key=lambda value: (len(value), value))
    repeats = repeats[:_MAX_REPEATS][::-1]
    document = _without(repeats, masked(document, secrets + beside_suggestion + beside_kept))
    return replace(
        record,
        prefix=document[:cursor],
        suffix=document[cursor:],
        suggestion=_without(repeats, suggestion),
        kept=record.kept and _without(repeats, kept),
        pieces=tuple(Piece(piece.path, _without(repeats, piece.text)) for piece in pieces),
    )


def _at_cursor(
    record: Record, text: str, find: Callable[[str], list[Secret]], *, inside: bool
) -> tuple[str, list[Secret]]:
    """The text masked as it would be at the cursor, and the file's secrets with it there.

    `token = "a8¦"` holds no secret until the rest is put in. With `inside`, the cursor is in one.
    """
    if not text:
        return "", []
    joined = record.prefix + text + record.suffix
    start, stop = len(record.prefix), len(record.prefix) + len(text)
    found = find(joined)
    if inside and not any(secret.start < stop and secret.end > start for secret in found):
        found.append(Secret(start, start + len(re.split(r"[\s\"']", text)[0])))

    def without_text(offset: int) -> int:
        return offset if offset <= start else max(start, offset - len(text))

    beside = [replace(it, start=without_text(it.start), end=without_text(it.end)) for it in found]
    return masked(joined, found)[start:stop], beside


def _without(values: list[str], text: str) -> str:
    for value in values:
        text = text.replace(value, mask_of(value))
    return text
