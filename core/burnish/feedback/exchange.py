"""Records as JSON Lines, for export and import."""

import json
import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Any, cast, get_args

from burnish.errors import BurnishError
from burnish.feedback.record import Outcome, Record
from burnish.prompt.context import Piece, Window, with_lf
from burnish.spelling import nearest

_FIELDS = frozenset(Record.__dataclass_fields__)
_LIKENESS_OF_A_SLIP = 0.82
_REQUIRED = ("path", "prefix", "suffix", "kept")
_YEAR_3000 = 32_503_680_000


def to_line(record: Record) -> str:
    """One line of ASCII, which no terminal or line splitter can misread."""
    return json.dumps(asdict(record))


def from_lines(lines: Iterable[bytes], name: str) -> Iterator[Record]:
    """The records of a file. One with no id has an empty one, for the store to fill in."""
    now = time.time()
    for number, line in enumerate(lines, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield _record(json.loads(text), now)
        except (ValueError, RecursionError, OverflowError) as error:
            raise BurnishError(
                f"{name}, line {number}: {_cause(error)}. Fix that line; nothing was imported."
            ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8 text (save the file as UTF-8)"
    if isinstance(error, json.JSONDecodeError):
        return f"it is not one whole JSON object ({error.msg}: column {error.colno})"
    return str(error)


def _record(fields: Any, now: float) -> Record:
    if not isinstance(fields, dict):
        raise ValueError("it must be one JSON object, in braces")
    _check_spelling(fields)
    if missing := [name for name in _REQUIRED if name not in fields]:
        raise ValueError(f"it lacks {', '.join(map(repr, missing))}")
    path = _text(fields, "path")
    if not path:
        raise ValueError("'path' is empty")
    prefix, suffix = _text(fields, "prefix"), _text(fields, "suffix")
    suggestion = with_lf(_optional_text(fields, "suggestion") or "")
    kept = _optional_text(fields, "kept")
    kept = kept and with_lf(kept)
    outcome = _outcome(fields.get("outcome"), suggestion, kept)
    taken = _number(fields, "taken", 0, 2**31)
    pieces = _pieces(fields.get("pieces") or [])
    return Record(
        id=str(fields["id"])
        if type(fields.get("id")) is int
        else _optional_text(fields, "id") or "",
        time=_time(fields, now),
        path=path,
        prefix=with_lf(prefix),
        suffix=with_lf(suffix),
        suggestion=suggestion,
        outcome=outcome,
        kept=None if outcome == "unseen" else kept,
        model=_optional_text(fields, "model") or None,
        adapter=_optional_text(fields, "adapter") or None,
        confidence=_number(fields, "confidence", -math.inf, math.inf),
        window=_window(fields.get("window"), prefix, suffix),
        pieces=pieces,
        taken=None if taken is None else int(taken),
        piece_sources=_sources(fields.get("piece_sources") or [], len(pieces)),
    )


def _check_spelling(fields: dict[str, Any]) -> None:
    """Another program's fields are ignored, unless one looks like a slip for one that is absent."""
    absent = _FIELDS - fields.keys()
    for name in sorted(fields.keys() - _FIELDS) if absent else ():
        if meant := nearest(name, absent, _LIKENESS_OF_A_SLIP):
            raise ValueError(f"the field {name[:40]!r} should be spelled {meant!r}")


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str):
        raise ValueError(f"{name!r} must be a string, not {_shown(value)}")
    return value


def _optional_text(fields: dict[str, Any], name: str) -> str | None:
    return None if fields.get(name) is None else _text(fields, name)


def _number(fields: dict[str, Any], name: str, least: float, below: float) -> float | None:
    value = fields.get(name)
    if value is None:
        return None
    if type(value) not in (int, float) or not math.isfinite(value):
        raise ValueError(f"{name!r} must be a number, not {_shown(value)}")
    if not least <= value < below:
        raise ValueError(f"{name!r} must be from {least} to {below}, not {_shown(value)}")
    return float(value)


def _time(fields: dict[str, Any], now: float) -> float:
    value = fields.get("time")
    try:
        if isinstance(value, str):
            fields = {"time": datetime.fromisoformat(value).timestamp()}
        seconds = _number(fields, "time", 0, _YEAR_3000)
    except ValueError as error:
        raise ValueError(
            f"'time' must be seconds since 1970 or an ISO 8601 date, not {_shown(value)}"
        ) from error
    return now if seconds is None else seconds


def _outcome(given: object, suggestion: str, kept: str | None) -> Outcome:
    if given is None:
        if kept is None:
            return "unseen"
        if not suggestion:
            return "mined"
        return "accepted" if kept == suggestion else "rejected"
    if given not in get_args(Outcome):
        known = ", ".join(get_args(Outcome))
        raise ValueError(f"'outcome' must be one of {known}, not {_shown(given)}")
    if kept is None and given != "unseen":
        raise ValueError("'kept' may be null only when 'outcome' is unseen")
    return cast(Outcome, given)


def _window(value: Any, prefix: str, suffix: str) -> Window | None:
    if value is None:
        return None
    given: dict[str, Any] = value if isinstance(value, dict) else {}
    offsets: list[Any] = [given.get(name) for name in ("start", "split", "end")]
    if [type(offset) for offset in offsets] != [int, int, int]:
        raise ValueError("'window' must have the whole numbers start, split and end")
    start, split, end = offsets
    if not (0 <= start <= split <= len(prefix) and 0 <= end <= len(suffix)):
        raise ValueError("'window' reaches outside 'prefix' or 'suffix'")
    # The offsets count the line ends as given, and the record's are LF.
    parts = prefix[:start], prefix[:split], suffix[:end]
    return Window(*(len(with_lf(part)) for part in parts))


def _pieces(value: Any) -> tuple[Piece, ...]:
    if not isinstance(value, list) or not all(isinstance(piece, dict) for piece in value):
        raise ValueError("'pieces' must be a list of objects with path and text")
    return tuple(Piece(_text(piece, "path"), with_lf(_text(piece, "text"))) for piece in value)


def _sources(value: Any, pieces: int) -> tuple[tuple[str, ...], ...]:
    if not isinstance(value, list) or not all(
        isinstance(paths, list) and all(isinstance(path, str) for path in paths) for paths in value
    ):
        raise ValueError("'piece_sources' must be a list of lists of paths")
    # A program that knows nothing of them may have added or removed pieces.
    return tuple(map(tuple, value)) if len(value) == pieces else ()


def _shown(value: object) -> str:
    return json.dumps(value)[:40]
