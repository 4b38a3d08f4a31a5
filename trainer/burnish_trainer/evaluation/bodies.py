"""A function's whole body, where the editor's stop rule would end at eight lines or a blank one."""

import re
from functools import partial
from itertools import islice

from burnish.prompt.build import Prompt
from burnish.prompt.lexer import is_balanced
from burnish.prompt.place import indent_width
from burnish.prompt.sample import Sample
from burnish_server.inference.decoding import decode
from burnish_server.inference.engine import Engine
from burnish_server.suggest.choices import next_token

MAX_BODY_TOKENS = 320

_LINE_START = re.compile(r"\n([ \t]*)\S")


def write_body(engine: Engine, prompt: Prompt) -> str:
    """The likeliest body. One that is broken off at the token limit keeps its whole lines."""
    sample, pieces = Sample(prompt, engine.vocabulary), engine.vocabulary.pieces
    written = decode(engine, prompt.tokens, partial(next_token, sample, None))
    for token, _ in islice(written, MAX_BODY_TOKENS):
        if token >= len(pieces) or not pieces[token]:
            return sample.text.rstrip()
        sample.push(token)
        if (end := body_end(sample.text, sample.place.before)) is not None:
            return sample.text[:end].rstrip()
    return sample.text.rsplit("\n", 1)[0].rstrip()


def body_end(text: str, indentation: str) -> int | None:
    """Where the first line starts that is outside the body, and in no string or bracket."""
    for line in _LINE_START.finditer(text):
        above = text[: line.start()]
        is_shallow = indent_width(line[1]) < indent_width(indentation)
        if is_shallow and is_balanced(above) and not above.endswith("\\"):
            return line.start()
    return None
