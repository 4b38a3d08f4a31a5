"""From the bytes of a file to the Python that is scored."""

import tokenize
from dataclasses import dataclass
from pathlib import PurePath

from burnish.errors import BurnishError
from burnish.project.content import check_size, is_notebook, size_limit
from burnish.project.ipynb import Cell, code_cells
from burnish.project.notebook import Joined, join_cells
from burnish.reading import MOST_CODE


@dataclass(frozen=True)
class Source:
    """`text` is the whole file, with its own line ends."""

    text: str
    encoding: str
    cells: tuple[Cell, ...] = ()
    joined: Joined | None = None

    @property
    def code(self) -> str:
        """The Python to score."""
        return self.joined.source if self.joined else self.text


def parse_source(data: bytes, path: PurePath) -> Source:
    """Decode a file as Python or Jupyter would. Raises BurnishError with the cause."""
    check_size(len(data), size_limit(path))
    text, encoding = decode(data)
    if not is_notebook(path):
        return Source(text, encoding)
    cells = code_cells(text)
    check_size(sum(len(cell.code) + 1 for cell in cells), MOST_CODE, "its code")
    return Source(text, encoding, tuple(cells), join_cells([cell.code for cell in cells]))


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the encoding that its BOM or coding line gives: UTF-8 if it has neither."""
    try:
        encoding, _ = tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)
        return data.decode(encoding), encoding
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise BurnishError(
            f"cannot be decoded: {error}. Save it as UTF-8, or name its encoding in a coding line."
        ) from error
