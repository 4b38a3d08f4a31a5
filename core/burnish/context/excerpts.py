"""The files that pieces may be taken from, and taking one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.content import read_bytes
from burnish.project.privacy import Exclusions, may_record
from burnish.project.sources import parse_source
from burnish.prompt.context import Piece, with_lf
from burnish.secrets.detector import find_secrets

# A piece, and the file that it is from. That is None for the file being edited.
Excerpt = tuple[Piece, Path | None]
# Larger files are mostly generated, and slow to compare.
MAX_CHARACTERS = 300_000
_MAX_LINE = 200


@dataclass(frozen=True)
class Neighbours:
    """The other files of the workspace. `buffers` stand in for theirs, the last used first."""

    exclusions: Exclusions
    buffers: Mapping[Path, str]

    def in_workspace(self, file: Path) -> bool:
        """Whether a file lies where the exclusions reach."""
        return any(map(file.is_relative_to, self.exclusions.roots))

    def text(self, file: Path) -> str:
        """Empty for a file that the model may not read."""
        if not (self.in_workspace(file) and may_record(file, self.exclusions)):
            return ""
        return with_lf(self.buffers[file]) if file in self.buffers else _saved_text(file)


def _saved_text(file: Path) -> str:
    """Empty for a file that is too large, or cannot be read."""
    try:
        text = parse_source(read_bytes(file), file).code
    except BurnishError:
        return ""
    return with_lf(text) if len(text) <= MAX_CHARACTERS else ""


def piece_of(title: str, text: str, lines: range) -> Piece | None:
    """Some lines of a file, unless they hold a secret, which the model would go on to suggest."""
    every = text.split("\n")
    taken = every[lines.start : lines.stop]
    start = sum(len(line) + 1 for line in every[: lines.start])
    end = start + len(joined := "\n".join(taken))
    if not joined.strip() or max(map(len, taken)) > _MAX_LINE:
        return None
    if any(secret.start < end and start < secret.end for secret in find_secrets(text)):
        return None
    return Piece(title, joined.strip("\n"))
