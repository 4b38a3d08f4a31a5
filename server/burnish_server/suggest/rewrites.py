"""Several rewrites of a piece of code.

Asked to write code again, a base model copies it, and sampling mostly makes copies with a slip in
them. So each rewrite copies up to one of the places where the model was most tempted to write
something else, takes that turn, and goes on with the likeliest tokens.
"""

import heapq
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import accumulate

from burnish.errors import BurnishError
from burnish.prompt.formats import Parts, format_for
from burnish.quality.syntax.parsing import parses
from burnish.quality.syntax.source import SHORT_STRING
from burnish_server.endpoint.model import Endpoint
from burnish_server.inference.engine import Engine
from burnish_server.inference.raw import RawOptions, write
from burnish_server.inference.sampling import Sampling, likeliest

_SUFFIX = "\n\n# Before"
_END = re.compile(r"\n\s*\n(?=\S)|\n# (?:Before|After)|\n```")
_WORD = re.compile(rb"\w")
_STRING = re.compile(SHORT_STRING.encode())
_TURNS_AT_A_PLACE = 2
_ROOM_TO_GROW = 48


def rewrites(
    model: Engine | Endpoint, prompt: str, code: str, lines: range, count: int
) -> list[str]:
    """At most `count` texts that continue the prompt and differ from `code`, likeliest first.

    `lines` are those of `code`, from 0, that hold its fault.
    """
    vocabulary = model.vocabulary
    leading, text = format_for(vocabulary).lay_out(Parts("", prompt, "", _SUFFIX), vocabulary)
    tokens, copy = leading + vocabulary.encode(text), vocabulary.encode(code + "\n")
    longest = len(copy) * 5 // 4 + _ROOM_TO_GROW
    if len(tokens) + longest > model.length:
        raise BurnishError("this code is too long for the model to read and write again.")
    if isinstance(model, Endpoint):
        texts = [_from_endpoint(model, tokens, longest, seed) for seed in (None, *range(1, count))]
    else:
        turns = heapq.nlargest(count, _turns(model, tokens, copy, lines))
        texts = [_from_engine(model, tokens, start, longest, code) for _, start in turns]
    return [it for it in dict.fromkeys(map(str.rstrip, texts)) if it and it != code]


def _turns(
    engine: Engine, prompt: list[int], copy: list[int], lines: range
) -> Iterator[tuple[float, list[int]]]:
    """Each start that leaves the copy at its last token, with that token's log-probability."""
    piece = engine.vocabulary.piece
    texts = list(accumulate(map(piece, copy), initial=b""))
    whole = texts.pop()
    for at, (token, text) in enumerate(zip(copy, texts, strict=True)):
        if text.count(b"\n") >= lines.stop:
            return
        if _may_turn(text, piece(token), is_at_fault=text.count(b"\n") in lines):
            scores = engine.predict(prompt + copy[:at], partial(tuple, copy[at:]))
            others = (int(it) for it in likeliest(scores, 4 * _TURNS_AT_A_PLACE))
            turns = [it for it in others if _is_a_turn(text, piece(it), whole)]
            yield from ((float(scores[it]), [*copy[:at], it]) for it in turns[:_TURNS_AT_A_PLACE])


def _may_turn(written: bytes, piece: bytes, *, is_at_fault: bool) -> bool:
    """Between words of code; above the fault, only where a line starts."""
    typed = written.rpartition(b"\n")[2]
    # A string's closing quote is often one token with the bracket or the comma after it.
    lines = (_STRING.sub(b"", it) for it in (typed, typed + piece[:1]))
    is_in_text = all(re.search(rb"[#\"']", line) for line in lines)
    is_in_word = _WORD.match(written[-1:]) and _WORD.match(piece)
    return not (is_in_word or is_in_text) and (is_at_fault or not typed.strip())


def _is_a_turn(written: bytes, piece: bytes, whole: bytes) -> bool:
    """Other spacing, other quotes, a longer name or string and a new comment mend nothing."""
    if (
        not piece
        or b"#" in piece
        or b"`" in piece
        or (_WORD.match(written[-1:]) and _WORD.match(piece))
    ):
        return False
    is_in_text = re.search(rb"[\"']", _STRING.sub(b"", written.rpartition(b"\n")[2]))
    if is_in_text and not piece.startswith(is_in_text[0]):
        return False
    return not _bare(whole).startswith(_bare(written + piece))


def _bare(text: bytes) -> bytes:
    return b"".join(text.split()).replace(b"'", b'"')


def _from_engine(
    engine: Engine, prompt: list[int], start: Sequence[int], longest: int, code: str
) -> str:
    """After a turn within a line, the other lines stay: the model would only make slips in them."""
    copied, turn = (b"".join(map(engine.vocabulary.piece, it)) for it in (start[:-1], start[-1:]))
    lead = (copied + turn).decode(errors="replace")
    is_within_line = bool(copied.rpartition(b"\n")[2].strip()) and b"\n" not in turn

    def ends_at(text: str) -> int | None:
        end = _END.search(lead + text)
        return None if end is None else max(0, end.start() - len(lead))

    stops = ["\n"] if is_within_line else []
    options = RawOptions(longest - len(start), Sampling(temperature=0), stops, ends_at=ends_at)
    steps = list(write(engine, [*prompt, *start], options))
    text = lead + "".join(step.text for step in steps)
    if steps[-1].ending == "limit":
        # What was cut short may well parse, but it is not what the model meant.
        return ""
    return _rejoined(text, code, len(copied.decode(errors="ignore"))) if is_within_line else text


def _rejoined(text: str, code: str, turn: int) -> str:
    """The text up to where it can take up the code again, or else to the end of its line."""
    rest = code[turn:]
    cuts = (at for at in range(turn + 1, len(text)) if text[at] == rest[:1] != " ")
    insertions = (text[:at] + rest for at in cuts if not rest[0].isalnum())
    return next(filter(parses, insertions), text + "".join(rest.partition("\n")[1:]))


def _from_endpoint(model: Endpoint, prompt: list[int], longest: int, seed: int | None) -> str:
    text = ""
    with closing(model.continued(prompt, longest, seed)) as pieces:
        for text in accumulate(pieces):
            if end := _END.search(text):
                return text[: end.start()]
    return text
