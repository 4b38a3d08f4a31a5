"""Text cut at points that its content chooses, so that versions of a file share most chunks."""

from zlib import crc32

_MIN_LINES = 6
_MAX_LINES = 120
_ONE_LINE_IN = 16


def split_chunks(text: str) -> list[str]:
    """Runs of whole lines that join to give the text. An edit changes only the chunks near it."""
    lines = text.splitlines(keepends=True)
    chunks = []
    start = 0
    for end, line in enumerate(lines, 1):
        length = end - start
        # The remainder is not 0, which is the checksum of nothing, nor that of a blank line.
        if length >= _MIN_LINES and (
            crc32(line.encode(errors="replace")) % _ONE_LINE_IN == 1 or length >= _MAX_LINES
        ):
            chunks.append("".join(lines[start:end]))
            start = end
    if start < len(lines):
        chunks.append("".join(lines[start:]))
    return chunks
