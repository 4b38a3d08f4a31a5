"""Scores many files: from the cache where it can, and in parallel where it cannot."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.index.packing import PackedIndex
from burnish.project.agreement import Agreement
from burnish.project.batches import Effort, grouped, share_out
from burnish.project.cache import Cache, open_cache
from burnish.project.content import Content, read_bytes
from burnish.project.discovery import python_files, with_settings
from burnish.project.indexing import Reader, packed_modules
from burnish.project.paths import absolute, is_regular_file
from burnish.project.roots import MODULE_SUFFIXES, Project, project_of
from burnish.project.scored import Scored
from burnish.project.settings import Settings
from burnish.project.warm import collecting_seldom, switching_often
from burnish.quality.model.finding import Finding, Step
from burnish.quality.model.report import Report
from burnish.reading import MAX_CODE

Batch = list[tuple[int, Content | None, Any]]

_BYTES_A_SHORT_LINE = 15
_FEW_FILES = 4


@dataclass(frozen=True)
class ScoringJob:
    """A file to score. `read` is called when the bytes are needed, so that few are held at once.

    With no `project`, it is scored alone.
    """

    path: Path
    settings: Settings
    read: Reader
    project: Project | None = None
    unused: frozenset[str] = frozenset()

    def content(self) -> Content:
        """Raises BurnishError if the file cannot be read."""
        name, options = self.settings.name_of(self.path), self.settings.options_for(self.path)
        place = (self.project, self.project.name_of(self.path)) if self.project else None
        return Content(name, self.read(), options, self.unused, place)


def score_paths(paths: Sequence[Path], effort: Effort | None = None) -> list[Scored]:
    """Score the files under some paths. Only bad settings raise; a bad file has an error."""
    return score_jobs(jobs_for(python_files(paths), paths), effort or Effort())


def jobs_for(files: Iterable[Path], named: Sequence[Path] = ()) -> list[ScoringJob]:
    """A job for each file on disk. `named` are the paths under which these are all the files.

    A folder among them is a project, where nothing else marks one.
    """
    whole = absolute(named[0]) if len(named) == 1 else None

    @cache
    def project(folder: Path) -> Project:
        found = project_of(folder, named)
        return replace(found, is_listed=found.root == whole and not found.packages_only)

    return [
        ScoringJob(file, known, partial(read_bytes, file), project(file.parent))
        for file, known in with_settings(files)
    ]


@collecting_seldom()
def score_jobs(
    jobs: Sequence[ScoringJob], effort: Effort, among: Mapping[str, Reader] | None = None
) -> list[Scored]:
    """A result for each job, in order. `among` are their project's files, if not those on disk."""
    with open_cache() if effort.cache else nullcontext(Cache()) as known:
        agreed = {
            project: Agreement(packed_modules(files, effort, known), known)
            for project, files in _files_by_project(jobs, among).items()
        }
        results = _Run(jobs, effort, known, agreed).results()
        for agreement in agreed.values():
            agreement.store()
    return [_under(job, results[index]) for index, job in enumerate(jobs)]


def packed_indexes(jobs: Sequence[ScoringJob], effort: Effort) -> dict[Project, PackedIndex]:
    """The index of each job's project."""
    with open_cache() if effort.cache else nullcontext(Cache()) as known:
        projects = _files_by_project(jobs, None).items()
        return {it: PackedIndex(packed_modules(files, effort, known)) for it, files in projects}


class _Run:
    """A stored result counts while the other files still say what they said when it was stored."""

    def __init__(
        self,
        jobs: Sequence[ScoringJob],
        effort: Effort,
        known: Cache,
        agreed: Mapping[Project, Agreement],
    ) -> None:
        self._jobs, self._effort, self._known, self._agreed = jobs, effort, known, agreed
        self._results: dict[int, Scored] = {}
        self._sizes: dict[int, int] = {}

    def results(self) -> dict[int, Scored]:
        missing = [index for index, job in enumerate(self._jobs) if not self._look_up(index, job)]
        if self._results and 0 < len(missing) <= _FEW_FILES and not self._effort.warm:
            # After an edit, a worker scores that file while this process asks about the others.
            with ThreadPoolExecutor(1) as thread, switching_often():
                early = thread.submit(list, self._judged(missing))
                missing = self._outdated()
                self._keep(early.result())
        else:
            missing += self._outdated()
        self._keep(self._judged(missing))
        return self._results

    def _look_up(self, index: int, job: ScoringJob) -> bool:
        content = _content_of(job)
        if isinstance(content, BurnishError):
            self._results[index] = _failed(content, job)
            return True
        self._sizes[index] = len(content.data)
        if cached := self._known.get(self._known.key(content)):
            self._results[index] = cached
        return cached is not None

    def _outdated(self) -> list[int]:
        return [
            index
            for index, scored in self._results.items()
            if scored.answers
            and (project := (job := self._jobs[index]).project)
            and not self._agreed[project].holds(project.name_of(job.path), scored.answers)
        ]

    def _judged(self, indexes: list[int]) -> Iterator[Batch]:
        packed = {project: it.packed for project, it in self._agreed.items()}
        sizes = {index: self._sizes[index] for index in indexes}
        judge, effort = "burnish.project.judging:judge", self._effort
        return run_batches(judge, self._jobs, sizes, effort, packed, effort.warm)

    def _keep(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            judged = [(it, result) for _, it, result in batch if it and isinstance(result, Scored)]
            self._known.put({self._known.key(content): scored for content, scored in judged})
            for content, scored in judged:
                if content.place:
                    self._agreed[content.place[0]].note(content.place[1], scored.answers)
            for index, _, result in batch:
                is_judged = isinstance(result, Scored)
                self._results[index] = result if is_judged else _failed(result, self._jobs[index])


def _files_by_project(
    jobs: Sequence[ScoringJob], among: Mapping[str, Reader] | None
) -> dict[Project, dict[str, Reader]]:
    """A job's text stands in for its file's."""
    found: dict[Project, dict[str, Reader]] = {}
    for job in jobs:
        if job.project is None:
            continue
        if job.project not in found:
            found[job.project] = _files_of(job.project, among)
        name = job.project.name_of(job.path)
        if name in found[job.project] or (job.project.is_listed and name.endswith(MODULE_SUFFIXES)):
            found[job.project][name] = job.read
    return found


def _files_of(project: Project, among: Mapping[str, Reader] | None) -> dict[str, Reader]:
    if project.is_listed:
        return {}
    if among is None:
        return {name: partial(read_bytes, file) for name, file in project.modules().items()}
    return {name: read for name, read in among.items() if name.endswith(MODULE_SUFFIXES)}


def run_batches(
    function: str,
    jobs: Sequence[ScoringJob],
    sizes: dict[int, int],
    effort: Effort,
    *shared: object,
) -> Iterator[Batch]:
    """Run `function` on the contents of the jobs that `sizes` has the index of, and on `shared`.

    Gives each job's index, what was read, and its result or a BurnishError.
    """
    if not sizes:
        return
    groups = list(grouped(sizes))
    read = ({index: _content_of(jobs[index]) for index in group} for group in groups)
    batches = ((batch, [c for c in batch.values() if isinstance(c, Content)]) for batch in read)
    done = 0
    effort.progress(done, len(sizes))
    for batch, results in share_out(function, batches, len(groups), effort, shared):
        answers = iter(results)
        yield [
            (index, content, next(answers))
            if isinstance(content, Content)
            else (index, None, content)
            for index, content in batch.items()
        ]
        done += len(batch)
        effort.progress(done, len(sizes))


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
    findings = [_with_flow(job, it) if it.flow else it for it in scored.report.findings]
    report = replace(scored.report, path=job.path.as_posix(), findings=findings)
    return replace(scored, report=report, name=job.settings.name_of(job.path), answers=b"")


def _with_flow(job: ScoringJob, finding: Finding) -> Finding:
    """From the index's paths to paths from the settings' folder."""

    def placed(step: Step) -> Step:
        if not step.path or job.project is None or step.path == job.project.name_of(job.path):
            return replace(step, path="")
        way = os.path.relpath(job.project.root / step.path, job.settings.root)
        return replace(step, path=Path(way).as_posix())

    return replace(finding, flow=tuple(map(placed, finding.flow)))
