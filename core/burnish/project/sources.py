"""From the bytes of a file to the Python that is scored."""

import codecs
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from burnish.errors import BurnishError
from burnish.project.content import check_size, is_notebook, size_limit
from burnish.project.ipynb import Cell, code_cells
from burnish.project.notebook import Joined, join_cells
from burnish.reading import MAX_CODE


@dataclass(frozen=True)
class SourceFile:
    """`text` is the whole file, with its own line ends."""

    text: str
    encoding: str
    cells: tuple[Cell, ...] = ()
    joined: Joined | None = None

    @property
    def code(self) -> str:
        """The Python to score."""
        return self.joined.source if self.joined else self.text


def parse_source(data: bytes, path: PurePath) -> SourceFile:
    """Decode a file as Python or Jupyter would. Raises BurnishError with the cause."""
    check_size(len(data), size_limit(path))
    text, encoding = decode(data)
    if not is_notebook(path):
        return SourceFile(text, encoding)
    cells = code_cells(text)
    check_size(sum(len(cell.code) + 1 for cell in cells), MAX_CODE, "its code")
    return SourceFile(text, encoding, tuple(cells), join_cells([cell.code for cell in cells]))


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the encoding that its BOM or coding line gives: UTF-8 if it has neither."""
    try:
        encoding, _ = tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)
        return data.decode(encoding), encoding
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise BurnishError(
            f"cannot be decoded: {error}. Save it as UTF-8, or name its encoding in a coding line."
        ) from error


def recoded(data: bytes, text: str) -> bytes:
    """`text` as the new content of a file that held `data`. What did not change keeps its bytes.

    In some encodings, such as cp932, a character has two spellings, and encoding picks one.
    """
    old, encoding = decode(data)
    try:
        is_plain = old.encode(encoding) == data
        new = text.encode(encoding) if is_plain else b"".join(_spliced(data, text, encoding))
        # A comment that has moved up to the first two lines may now name another encoding.
        if decode(new)[0] == text:
            return new
    except UnicodeError:
        pass  # The message follows.
    raise BurnishError(f"the fix cannot be written in {encoding}. Save it as UTF-8.")


def _spliced(data: bytes, text: str, encoding: str) -> Iterator[bytes]:
    from rapidfuzz.distance import Levenshtein

    decoder, old, starts = codecs.getincrementaldecoder(encoding)(), [], [0]
    for offset in range(len(data)):
        for character in decoder.decode(data[offset : offset + 1]):
            old.append(character)
            starts.append(offset + 1)
    for step in Levenshtein.opcodes("".join(old), text, score_hint=64):
        if step.tag == "equal":
            yield data[starts[step.src_start] : starts[step.src_end]]
        else:
            yield text[step.dest_start : step.dest_end].encode(encoding)
