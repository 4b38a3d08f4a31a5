"""Fixes as a unified diff, for reading or for `git apply`."""

import difflib
import io
import os

_UNENDED = b"\n\\ No newline at end of file\n"


def unified(name: str, before: bytes, after: bytes) -> bytes:
    """In the file's own encoding, and with its line ends."""
    old, new = (io.BytesIO(it).readlines() for it in (before, after))
    # A tab ends a name that has a blank in it.
    path = os.fsencode(name) + (b"\t" if " " in name else b"")
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + path, b"b/" + path)
    return b"".join(line if line.endswith(b"\n") else line + _UNENDED for line in lines)
