"""One completion as it is written, token by token."""

from burnish.prompt.build import Prompt, word_follows
from burnish.prompt.filters import fit_at
from burnish.prompt.formats import format_for
from burnish.prompt.healing import tokens_that_restore
from burnish.prompt.place import place_at
from burnish.prompt.stop import cut_at
from burnish.prompt.vocabulary import Vocabulary
from burnish.prompt.window import hidden_closers

MAX_LINE_TOKENS = 48
MAX_BLOCK_TOKENS = 96


class Sample:
    """Ask `allowed`, choose a token, `push` it, and go on until `done` or `limit` tokens."""

    def __init__(
        self, prompt: Prompt, vocabulary: Vocabulary, limit: int = MAX_BLOCK_TOKENS
    ) -> None:
        self.tokens: list[int] = []
        self.done = False
        self.place = place_at(prompt.context.prefix, prompt.context.suffix)
        self._vocabulary = vocabulary
        self._typed = prompt.typed
        self._word_follows = word_follows(prompt.context)
        self._limit = min(limit, MAX_BLOCK_TOKENS if self.place.block_header else MAX_LINE_TOKENS)
        self._written = b""
        self._ended = False

    @property
    def text(self) -> str:
        """All that the model has written past the cursor."""
        return self.text_with(b"")

    def text_with(self, piece: bytes) -> str:
        """What `text` would be after one more token."""
        return (self._written + piece)[len(self._typed) :].decode(errors="replace")

    @property
    def has_whole_line(self) -> bool:
        """Whether a line with something on it has been finished."""
        return "\n" in self.text.lstrip()

    @property
    def ending(self) -> str:
        """Text that stops it, from a model that has not read the suffix."""
        return "\n\n" if self.place.block_header else f"{self.place.after}\n"

    def allowed(self) -> list[int] | None:
        """The tokens that may come next, or None for any."""
        if owed := self._typed[len(self._written) :]:
            return tokens_that_restore(owed, self._vocabulary, word_follows=self._word_follows)
        return None

    def push(self, token: int) -> None:
        """Add the next token."""
        piece = self._vocabulary.piece(token)
        self.tokens.append(token)
        self._written += piece
        self._ended = not piece or self._has_ended()
        self.done = self._ended or len(self.tokens) >= self._limit

    def _has_ended(self) -> bool:
        return cut_at(self.place, self.text).done

    def so_far(self, more: str = "") -> str:
        """The text to insert if the sample is left in the midst of a line, with `more` after it."""
        return fit_at(self.place, (self.text + more).rstrip())

    def fitted(self) -> str:
        """The text to insert. A block that was broken off keeps its whole lines."""
        text = self.text
        if not self._ended and "\n" in text:
            text = text.rpartition("\n")[0]
        return fit_at(self.place, text if cut_at(self.place, text).done else text.rstrip())


def tokens_for(
    prompt: Prompt, vocabulary: Vocabulary, text: str, kind: type[Sample] = Sample
) -> list[int]:
    """The tokens of the sample that inserts `text`, up to the one that stops it."""
    sample = kind(prompt, vocabulary)
    ending = sample.ending
    if format_for(vocabulary).reads_suffix:
        # The model has read the suffix, so it ends with its own token where that begins.
        ending = prompt.context.suffix[: hidden_closers(prompt.context)]
    rest = prompt.typed + (text + ending).encode(errors="replace")
    while not sample.done and (allowed := sample.allowed()):
        fitting = [token for token in allowed if rest.startswith(vocabulary.pieces[token])]
        if not fitting:
            break
        usual = vocabulary.encode(rest.decode(errors="ignore"))[0]
        token = usual if usual in fitting else max(fitting, key=vocabulary.pieces.__getitem__)
        sample.push(token)
        rest = rest[len(vocabulary.pieces[token]) :]
    for token in [*vocabulary.encode(rest.decode(errors="ignore")), vocabulary.end]:
        if not sample.done:
            sample.push(token)
    return sample.tokens
