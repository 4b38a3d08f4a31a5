"""The digest by which a stored file is known to be unchanged."""

import hashlib
from pathlib import Path


def sha256_of(path: Path) -> str:
    """The digest of a file's content."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
