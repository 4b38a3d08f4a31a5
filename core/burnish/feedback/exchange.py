"""Records as JSON Lines, for export and import."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from burnish.errors import BurnishError
from burnish.feedback.record import Outcome, Record
from burnish.prompt.context import Piece, Window, with_lf
from burnish.validation import NumberOrText, from_json_line

_YEAR_3000 = 32_503_680_000
_EMPTY_IS_NONE = BeforeValidator(lambda it: it or None)


def _as_seconds(value: object) -> object:
    with suppress(ValueError, OverflowError):
        seconds = datetime.fromisoformat(value).timestamp() if isinstance(value, str) else value
        if not isinstance(seconds, int | float) or 0 <= seconds < _YEAR_3000:
            return seconds
    raise ValueError(f"'time' must be seconds since 1970 or an ISO 8601 date, not {value!r:.40}")


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _WindowFields(_Strict):
    start: int
    split: int
    end: int


class _PieceFields(_Strict):
    path: str
    text: str


class _RecordFields(_Strict):
    path: str
    prefix: str
    suffix: str
    kept: str | None
    id: NumberOrText = None
    time: Annotated[float | None, BeforeValidator(_as_seconds)] = None
    suggestion: str | None = None
    outcome: Outcome | None = None
    model: str | None = None
    adapter: str | None = None
    confidence: float | None = None
    window: _WindowFields | None = None
    pieces: Annotated[list[_PieceFields] | None, _EMPTY_IS_NONE] = None
    taken: float | None = Field(None, ge=0, lt=2**31)
    piece_sources: Annotated[list[list[str]] | None, _EMPTY_IS_NONE] = None
    edit: str | None = None


def to_line(record: Record) -> str:
    """One line of ASCII, which no terminal or line splitter can misread."""
    return json.dumps(asdict(record))


def from_lines(lines: Iterable[bytes], name: str) -> Iterator[Record]:
    """The records of a file. One with no id has an empty one, for the store to fill in."""
    now = time.time()
    for number, line in enumerate(lines, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield _record(from_json_line(_RecordFields, text), now)
        except ValueError as error:
            is_text = not isinstance(error, UnicodeError)
            cause = error if is_text else "it is not UTF-8 text (save the file as UTF-8)"
            raise BurnishError(
                f"{name}, line {number}: {cause}. Fix that line; nothing was imported."
            ) from error


def _record(given: _RecordFields, now: float) -> Record:
    if not given.path:
        raise ValueError("'path' is empty")
    suggestion, kept, outcome = _what_happened(given)
    pieces = tuple(Piece(it.path, with_lf(it.text)) for it in given.pieces or ())
    sources = tuple(map(tuple, given.piece_sources or ()))
    return Record(
        id=given.id or "",
        time=now if given.time is None else given.time,
        path=given.path,
        prefix=with_lf(given.prefix),
        suffix=with_lf(given.suffix),
        suggestion=suggestion,
        outcome=outcome,
        kept=kept,
        model=given.model or None,
        adapter=given.adapter or None,
        confidence=given.confidence,
        window=_window(given.window, given.prefix, given.suffix) if given.window else None,
        pieces=pieces,
        taken=None if given.taken is None else int(given.taken),
        # A program that knows nothing of them may have added or removed pieces.
        piece_sources=sources if len(sources) == len(pieces) else (),
        edit=given.edit or None,
    )


def _what_happened(given: _RecordFields) -> tuple[str, str | None, Outcome]:
    suggestion, kept = with_lf(given.suggestion or ""), given.kept and with_lf(given.kept)
    outcome = given.outcome or _implied_outcome(suggestion, kept)
    if kept is None and outcome != "unseen":
        raise ValueError("'kept' may be null only when 'outcome' is unseen")
    return suggestion, None if outcome == "unseen" else kept, outcome


def _implied_outcome(suggestion: str, kept: str | None) -> Outcome:
    if kept is None:
        return "unseen"
    if not suggestion:
        return "mined"
    return "accepted" if kept == suggestion else "rejected"


def _window(given: _WindowFields, prefix: str, suffix: str) -> Window:
    if not (0 <= given.start <= given.split <= len(prefix) and 0 <= given.end <= len(suffix)):
        raise ValueError("'window' reaches outside 'prefix' or 'suffix'")
    # The offsets count the line ends as given, and the record's are LF.
    parts = prefix[: given.start], prefix[: given.split], suffix[: given.end]
    return Window(*(len(with_lf(part)) for part in parts))
