"""A commit's figures. They are kept, as a commit does not change."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.cache import scorer_digest
from burnish.project.discovery import with_settings
from burnish.project.figures import summarize
from burnish.project.scored import Scored
from burnish.system.atomic import write_atomically
from burnish.system.home import home_folder
from burnish.system.known_keys import from_known_keys

MAX_KEPT = 5000


@dataclass(frozen=True)
class Standing:
    """The figures of the product's code. `tests` is the score of the tests."""

    score: int | None
    dimensions: dict[str, int]
    tests: int | None
    files: int
    lines: int
    unjudged: int


def standing_of(results: list[Scored]) -> Standing:
    """The figures of one commit's files."""
    summary = summarize(results)
    dimensions = {str(name): score for name, score in summary.dimensions.items()}
    tests = summary.tests.score if summary.tests else None
    return Standing(
        summary.score, dimensions, tests, summary.judged, summary.lines, summary.unjudged
    )


class KeptStandings:
    """By a digest of the files, their options and the scorer. A fault here only costs time."""

    def __init__(self, top: Path, way: str) -> None:
        self._top = top
        self._head = scorer_digest() + way.encode(errors="replace")
        self._terms: dict[str, str] = {}
        self._kept: dict[str, object] = {}
        with suppress(BurnishError, OSError, ValueError, TypeError):
            self._kept = dict(json.loads(_file().read_bytes()))

    def key(self, blobs: Mapping[str, str]) -> str:
        """`blobs` has the id of each file's content."""
        new = [name for name in blobs if name not in self._terms]
        paths = with_settings(self._top / name for name in new)
        for name, (path, settings) in zip(new, paths, strict=True):
            terms = [name, settings.name_of(path), settings.options_for(path).as_json()]
            self._terms[name] = json.dumps(terms)
        listing = "".join(blob + self._terms[name] for name, blob in blobs.items())
        return hashlib.sha256(self._head + listing.encode()).hexdigest()

    def get(self, key: str) -> Standing | None:
        """None if it is missing or damaged."""
        with suppress(TypeError):
            return from_known_keys(Standing, self._kept.get(key))
        return None

    def put(self, key: str, standing: Standing) -> None:
        """Written at once, so that an interrupted run keeps what it finished."""
        self._kept[key] = asdict(standing)
        with suppress(BurnishError, OSError):
            write_atomically(_file(), json.dumps(dict([*self._kept.items()][-MAX_KEPT:])))


def _file() -> Path:
    return home_folder("cache") / "trend.json"
