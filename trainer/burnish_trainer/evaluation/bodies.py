"""A function's whole body, where the editor's stop rule would end at eight lines or a blank one."""

import re
from functools import partial

from burnish.prompt.build import Prompt
from burnish.prompt.lexer import is_balanced
from burnish.prompt.place import indent_width
from burnish.prompt.sample import Sample
from burnish.prompt.vocabulary import Vocabulary
from burnish_server.inference.decoding import decode
from burnish_server.inference.engine import Engine
from burnish_server.suggest.choices import next_token

MAX_BODY_TOKENS = 320

_LINE_START = re.compile(r"\n([ \t]*)\S")


class Body(Sample):
    """A sample that ends with its function, or at the `limit`."""

    def __init__(
        self, prompt: Prompt, vocabulary: Vocabulary, limit: int = MAX_BODY_TOKENS
    ) -> None:
        super().__init__(prompt, vocabulary)
        self._limit = limit

    @property
    def ending(self) -> str:
        """The start of the next function."""
        return "\n\n\ndef"

    def _has_ended(self) -> bool:
        return body_end(self.text, self.place.before) is not None

    def fitted(self) -> str:
        """One that is broken off keeps its whole lines."""
        if self._ended:
            return self.text[: body_end(self.text, self.place.before)].rstrip()
        return self.text.rsplit("\n", 1)[0].rstrip()


def write_body(engine: Engine, prompt: Prompt) -> str:
    """The likeliest body."""
    body = Body(prompt, engine.vocabulary)
    for token, _ in decode(engine, prompt.tokens, partial(next_token, body, None)):
        body.push(token)
        if body.done:
            break
    return body.fitted()


def body_end(text: str, indentation: str) -> int | None:
    """Where the first line starts that is outside the body, and in no string or bracket."""
    for line in _LINE_START.finditer(text):
        above = text[: line.start()]
        is_shallow = indent_width(line[1]) < indent_width(indentation)
        if is_shallow and is_balanced(above) and not above.endswith("\\"):
            return line.start()
    return None
