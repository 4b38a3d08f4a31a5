"""A repository's Python files at one moment, scored with no checkout."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project import git
from burnish.project.batches import Effort
from burnish.project.content import MAX_NOTEBOOK, read_bytes
from burnish.project.discovery import with_settings
from burnish.project.indexing import Reader
from burnish.project.roots import Project
from burnish.project.scored import Scored
from burnish.project.scoring import ScoringJob, score_jobs
from burnish.reading import MEGABYTE


@dataclass(frozen=True)
class Revision:
    """`files` has a reader for each path from `top`. Today's settings apply at every moment."""

    top: Path
    files: Mapping[str, Reader]

    def score(self, names: Iterable[str], effort: Effort) -> dict[str, Scored]:
        """Some of the files, each as a part of the whole."""
        names = list(names)
        project, files = Project(self.top), with_settings(self.top / name for name in names)
        jobs = [
            ScoringJob(path, settings, self.files[name], project)
            for name, (path, settings) in zip(names, files, strict=True)
        ]
        return dict(zip(names, score_jobs(jobs, effort, self.files), strict=True))


def disk_readers(top: Path, names: Iterable[str]) -> dict[str, Reader]:
    """For the files of the work tree."""
    return {name: partial(read_bytes, top / name) for name in names}


def blob_readers(top: Path, blobs: Mapping[str, str]) -> dict[str, Reader]:
    """For files in git, given the id of each one's content."""
    contents = git.read_blobs(top, blobs.values())
    return {name: partial(_content, contents.get(blob)) for name, blob in blobs.items()}


def _content(data: bytes | None) -> bytes:
    if data is None:
        raise BurnishError(f"it is over the limit of {MAX_NOTEBOOK // MEGABYTE} MB. Exclude it.")
    return data
