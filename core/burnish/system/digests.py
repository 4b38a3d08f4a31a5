"""Digests: by which a stored file, or Burnish's own code, is known to be unchanged."""

import hashlib
import os
from pathlib import Path
from types import ModuleType


def sha256_of(path: Path) -> str:
    """The digest of a file's content."""
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def source_digest(*packages: ModuleType) -> bytes:
    """Changes with any code or settings in the packages, wherever in them those stand."""
    digest = hashlib.sha256()
    for package in packages:
        for folder, subfolders, names in os.walk(package.__path__[0]):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for name in sorted(names):
                if name.endswith((".py", ".toml")):
                    digest.update(Path(folder, name).read_bytes())
    return digest.digest()
