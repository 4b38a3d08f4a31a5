"""Scores many files: from the cache where it can, and in parallel where it cannot."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.project.cache import Cache, open_cache
from burnish.project.content import Content, read_bytes
from burnish.project.discovery import python_files, with_settings
from burnish.project.paths import is_regular_file
from burnish.project.scored import Scored
from burnish.project.settings import Settings
from burnish.quality.model.report import Report
from burnish.reading import MAX_CODE

# Enough to share the analyzers' start-up, and little enough to keep every core busy to the end.
_BATCH_BYTES = 100_000
_BATCH_FILES = 64
_BYTES_A_SHORT_LINE = 15


@dataclass(frozen=True)
class ScoringJob:
    """A file to score. `read` is called when the bytes are needed, so that few are held at once."""

    path: Path
    settings: Settings
    read: Callable[[], bytes]
    unused: frozenset[str] = frozenset()

    def content(self) -> Content:
        """Raises BurnishError if the file cannot be read."""
        name, options = self.settings.name_of(self.path), self.settings.options_for(self.path)
        return Content(name, self.read(), options, self.unused)


@dataclass(frozen=True)
class Effort:
    """How to go about a run. `progress` is told the files done and to do, of those not cached."""

    processes: int | None = None
    cache: bool = True
    progress: Callable[[int, int], None] = lambda done, total: None


def score_paths(paths: Iterable[Path], effort: Effort | None = None) -> list[Scored]:
    """Score the files under some paths. Only bad settings raise; a bad file has an error."""
    return score_jobs(jobs_for(python_files(paths)), effort or Effort())


def jobs_for(files: Iterable[Path]) -> list[ScoringJob]:
    """A job for each file on disk."""
    return [
        ScoringJob(file, known, partial(read_bytes, file)) for file, known in with_settings(files)
    ]


def score_jobs(jobs: Sequence[ScoringJob], effort: Effort) -> list[Scored]:
    """A result for each job, in order."""
    results: dict[int, Scored] = {}
    sizes: dict[int, int] = {}
    with open_cache() if effort.cache else nullcontext(Cache()) as cache:
        for index, job in enumerate(jobs):
            content = _content_of(job)
            if isinstance(content, BurnishError):
                results[index] = _failed(content, job)
            elif cached := cache.get(cache.key(content)):
                results[index] = cached
            else:
                sizes[index] = len(content.data)
        for batch in run_batches("burnish.project.judging:judge", jobs, sizes, effort):
            cache.put({cache.key(c): r for _, c, r in batch if c and isinstance(r, Scored)})
            results |= {i: r if isinstance(r, Scored) else _failed(r, jobs[i]) for i, _, r in batch}
    return [_under(job, results[index]) for index, job in enumerate(jobs)]


def run_batches(
    function: str, jobs: Sequence[ScoringJob], sizes: dict[int, int], effort: Effort
) -> Iterator[list[tuple[int, Content | None, Any]]]:
    """Run `function` on the contents of the jobs that `sizes` has the index of.

    Gives each job's index, what was read, and its result or a BurnishError.
    """
    if not sizes:
        return
    from burnish.project.workers import default_workers, map_batches

    groups = list(_grouped(sizes))
    read = ({index: _content_of(jobs[index]) for index in group} for group in groups)
    batches = ((batch, [c for c in batch.values() if isinstance(c, Content)]) for batch in read)
    processes = min(effort.processes or default_workers(), len(groups))
    done = 0
    effort.progress(done, len(sizes))
    for batch, results in map_batches(function, batches, processes):
        answers = iter(results)
        yield [
            (index, content, next(answers))
            if isinstance(content, Content)
            else (index, None, content)
            for index, content in batch.items()
        ]
        done += len(batch)
        effort.progress(done, len(sizes))


def _grouped(sizes: dict[int, int]) -> Iterator[list[int]]:
    """Largest first, so that no core is left with a long file at the end."""
    group: list[int] = []
    held = 0
    for index in sorted(sizes, key=lambda index: -sizes[index]):
        if group and (held + sizes[index] > _BATCH_BYTES or len(group) == _BATCH_FILES):
            yield group
            group, held = [], 0
        group.append(index)
        held += sizes[index]
    yield group


def _content_of(job: ScoringJob) -> Content | BurnishError:
    try:
        return job.content()
    except BurnishError as error:
        return error


def _failed(error: BurnishError, job: ScoringJob) -> Scored:
    """Its lines cannot be counted, but it must weigh in a project's score as it would have."""
    size = job.path.stat().st_size if is_regular_file(job.path) else 0
    lines = min(size, MAX_CODE) // _BYTES_A_SHORT_LINE
    return Scored(Report("", error=str(error)), lines, repeatable=False)


def _under(job: ScoringJob, scored: Scored) -> Scored:
    report = replace(scored.report, path=job.path.as_posix())
    return replace(scored, report=report, name=job.settings.name_of(job.path))
