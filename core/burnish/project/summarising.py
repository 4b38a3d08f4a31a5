"""Indexes the bytes of files. Importing this loads the analysis, so a cached run does not."""

from collections.abc import Sequence

from burnish.errors import BurnishError
from burnish.index.packing import pack
from burnish.index.summary import UNREAD
from burnish.project.sources import decode
from burnish.quality.linter.summarising import index_text


def summarise_files(contents: Sequence[bytes]) -> list[bytes]:
    """What the index holds of each file, in order."""
    return [_packed(data) for data in contents]


def _packed(data: bytes) -> bytes:
    try:
        text, _ = decode(data)
    except BurnishError:
        return pack(UNREAD)  # The file's own report has the cause.
    return pack(index_text(text))
